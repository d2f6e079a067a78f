"""The organization's side."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.views import route, tagged
from selvedge.operators.actions import visits
from selvedge.operators.serializers import ConsentInputSerializer, OperatorAccessSerializer
from selvedge.organizations.models import Organization
from selvedge.organizations.roles import roles_of
from selvedge.organizations.views.base import OrganizationScopedView

READ, WRITE = Permission.ORGANIZATION_READ, Permission.ORGANIZATION_WRITE


def _shown(organization: Organization) -> Any:
    inside = organization.memberships.filter(is_operator_visit=True, ends_on__gt=timezone.now()).order_by("email")
    access = {"consent": visits.consent_of(organization), "visitors": inside.values_list("email", flat=True)}
    return OperatorAccessSerializer(access, context={"roles": roles_of(organization.id)}).data


class OperatorAccessView(OrganizationScopedView):
    @route("get_operator_access", needs=READ, result=OperatorAccessSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        return tagged(_shown(self.organization(account_id)))

    @route(
        "give_operator_access",
        needs=WRITE,
        body=ConsentInputSerializer,
        result=OperatorAccessSerializer,
        sensitive=True,
    )
    def put(self, request: Request, account_id: UUID) -> Response:
        """Replaces any earlier consent, and ends its visits."""
        with self.locked_organization(account_id) as organization:
            self.refuse_if_stale(_shown(organization))
            body = self.body()
            visits.give_consent(organization, body["role"], timedelta(hours=body["hours"]), actor=self.actor)
        return tagged(_shown(organization))

    @route("withdraw_operator_access", needs=WRITE, result=OperatorAccessSerializer)
    def delete(self, request: Request, account_id: UUID) -> Response:
        with self.locked_organization(account_id) as organization:
            self.refuse_if_stale(_shown(organization))
            visits.withdraw_consent(organization, actor=self.actor)
        return tagged(_shown(organization))
