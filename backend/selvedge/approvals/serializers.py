from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.accounts.serializers.sessions import credential_field
from selvedge.api.fields import IdField, Input, NamedSerializer, NameField, Output, TimeField
from selvedge.api.queries import PagedQuery
from selvedge.approvals.actions.decisions import may_withdraw
from selvedge.approvals.models import Proposal, Status
from selvedge.approvals.people import approvals_needed, why_not_approver
from selvedge.zones.names import to_unicode

MAX_ZONES = 1000
MAX_APPROVERS = 100
MAX_EXEMPT_TOKENS = 100


class ApproverSerializer(Output):
    id = IdField(help_text="The member's.")
    email = serializers.CharField()
    is_member = serializers.BooleanField(help_text="If not, they no longer count.")
    has_security_key = serializers.BooleanField()


class ExemptTokenSerializer(NamedSerializer):
    reach = serializers.CharField(help_text="All that it could change when it was exempted.")
    has_lapsed = serializers.BooleanField(help_text="It has since been edited, rolled or deleted, and is not exempt.")


class TwoPersonRuleSerializer(Output):
    zones = NamedSerializer(many=True)
    approvers = ApproverSerializer(many=True)
    exempt_tokens = ExemptTokenSerializer(many=True)


def _ids(most: int, what: str) -> serializers.ListField:
    return serializers.ListField(child=IdField(), max_length=most, required=False, help_text=f"The ids of all {what}.")


class TwoPersonRuleInputSerializer(Input):
    zones = _ids(MAX_ZONES, "zones under the rule")
    approvers = _ids(MAX_APPROVERS, "members who count as one of the two")
    exempt_tokens = _ids(MAX_EXEMPT_TOKENS, "narrow tokens whose changes do not wait")


class ProposalQuery(PagedQuery):
    zone__id = IdField(required=False)
    status = serializers.ChoiceField([Status.DRAFT.value, Status.AWAITING_APPROVAL.value, "closed"], required=False)


class ProposalAuthorSerializer(Output):
    id = IdField(source="author_id", allow_null=True)
    email = serializers.CharField(source="author_email", help_text="Empty for an organization's token.")
    token_id = IdField(source="author_token_id", allow_null=True)
    token_name = serializers.CharField(source="author_token_name")


class StepSerializer(Output):
    number = serializers.IntegerField()
    summary = serializers.CharField()


class ApprovalSerializer(Output):
    email = serializers.CharField()
    approved_on = serializers.DateTimeField()


class ProposalSerializer(Output):
    """Needs the caller's `rights` and the organization's `approver_ids` in its context."""

    id = IdField()
    zone = serializers.SerializerMethodField()
    author = ProposalAuthorSerializer(source="*")
    status = serializers.ChoiceField(Status.values, source="present_status")
    summary = serializers.CharField()
    steps = StepSerializer(many=True, help_text="The requests from which a draft was made.")
    approvals = ApprovalSerializer(many=True)
    approvals_needed = serializers.SerializerMethodField()
    obstacle = serializers.SerializerMethodField(help_text="Why the caller cannot approve it. Empty if they can.")
    may_withdraw = serializers.SerializerMethodField()
    closed_by = serializers.CharField()
    reason = serializers.CharField(help_text="Given with a rejection.")
    change_id = IdField(allow_null=True, help_text="The change that applied it.")
    created_on = TimeField()
    expires_on = TimeField()

    @extend_schema_field(NamedSerializer(allow_null=True))
    def get_zone(self, proposal: Proposal) -> dict[str, Any] | None:
        return {"id": proposal.zone_id.hex, "name": to_unicode(proposal.scope_name)} if proposal.zone_id else None

    def get_approvals_needed(self, proposal: Proposal) -> int:
        return approvals_needed(proposal, self.context["approver_ids"])

    def get_obstacle(self, proposal: Proposal) -> str:
        return why_not_approver(proposal, self.context["rights"], self.context["approver_ids"])

    def get_may_withdraw(self, proposal: Proposal) -> bool:
        return may_withdraw(proposal, self.context["rights"].actor)


class ApprovalInputSerializer(Input):
    credential = credential_field()


class RejectionSerializer(Input):
    reason = NameField(max_length=500, allow_blank=True, default="")


class UnstageSerializer(Input):
    step = serializers.IntegerField(min_value=1, max_value=2**31 - 1)
