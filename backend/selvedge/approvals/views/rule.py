from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.models import ApiToken, Factor, User
from selvedge.accounts.permissions import Permission
from selvedge.api.views import route, tagged
from selvedge.approvals.actions.rule import edit_rule
from selvedge.approvals.exemptions import digest_of
from selvedge.approvals.models import Approver, Exemption, ProtectedZone
from selvedge.approvals.people import approver_ids, approvers_of
from selvedge.approvals.serializers import TwoPersonRuleInputSerializer, TwoPersonRuleSerializer
from selvedge.organizations.views.base import OrganizationScopedView
from selvedge.zones.names import to_unicode


class TwoPersonRuleView(OrganizationScopedView):
    @route("get_two_person_rule", needs=Permission.MEMBERS_READ, result=TwoPersonRuleSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        return tagged(self.shown(self.organization(account_id).id))

    @route(
        "edit_two_person_rule",
        needs=Permission.ORGANIZATION_WRITE,
        body=TwoPersonRuleInputSerializer,
        result=TwoPersonRuleSerializer,
        sensitive=True,
    )
    def patch(self, request: Request, account_id: UUID) -> Response:
        """While any zone is under the rule, all but adding zones and ending exemptions waits for approval."""
        with self.locked_organization(account_id) as organization:
            self.refuse_if_stale(self.shown(account_id))
            edit_rule(organization, **self.body(), actor=self.actor)
            return tagged(self.shown(account_id))

    def shown(self, account_id: UUID) -> Any:
        zones = ProtectedZone.objects.filter(organization_id=account_id).order_by("name")
        rule = {
            "zones": [{"id": zone.zone_id, "name": to_unicode(zone.name)} for zone in zones],
            "approvers": _approvers(account_id),
            "exempt_tokens": _exempt_tokens(account_id),
        }
        return TwoPersonRuleSerializer(rule).data


def _approvers(account_id: UUID) -> list[dict[str, Any]]:
    members = set(approvers_of(account_id).values_list("id", flat=True))
    users = User.objects.filter(id__in=approver_ids(account_id), strongest_factor=Factor.SECURITY_KEY)
    with_keys = set(users.values_list("id", flat=True))
    return [
        {
            "id": approver.membership_id,
            "email": approver.name,
            "is_member": approver.id in members,
            "has_security_key": approver.user_id in with_keys,
        }
        for approver in Approver.objects.filter(organization_id=account_id).order_by("name", "id")
    ]


def _exempt_tokens(account_id: UUID) -> list[dict[str, Any]]:
    exemptions = Exemption.objects.filter(organization_id=account_id).order_by("name", "id")
    tokens = ApiToken.objects.filter(id__in=exemptions.values("token_id")).select_related("user")
    digests = {token.id: digest_of(token) for token in tokens}
    return [
        {
            "id": each.token_id,
            "name": each.name,
            "reach": each.reach,
            "has_lapsed": digests.get(each.token_id) != each.token_digest,
        }
        for each in exemptions
    ]
