from dataclasses import replace
from typing import Any
from uuid import UUID

from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.accounts.models import Factor, User
from selvedge.api.errors import Invalid
from selvedge.api.fields import IdField, Input, NamedSerializer, Output, TimeField
from selvedge.api.queries import PagedQuery, direction_field
from selvedge.organizations.actions.members import Terms
from selvedge.organizations.models import Membership
from selvedge.organizations.roles import Assignment
from selvedge.organizations.serializers.roles import RoleSerializer

MAX_ROLES = 50
MAX_ZONES_OF_A_ROLE = 1000
STATUSES = ["accepted", "pending", "rejected"]
MEMBER_ORDERS = {
    "user.email": "email",
    "user.first_name": "user__first_name",
    "user.last_name": "user__last_name",
    "status": "invitation_expires_on",
}


def status_of(member: Membership) -> str:
    return "accepted" if member.user_id else "pending"


class ReferenceSerializer(Input):
    id = IdField()


class RoleChoiceSerializer(ReferenceSerializer):
    """A bare id may stand for this object."""

    zones = serializers.ListField(
        child=IdField(),
        min_length=1,
        max_length=MAX_ZONES_OF_A_ROLE,
        required=False,
        allow_null=True,
        help_text="Limits the role to these zones; null lifts the limit. Left out, a held role keeps its zones.",
    )

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value({"id": data} if isinstance(data, str) else data)


class MemberPolicySerializer(Input):
    """Cloudflare's other way to say it: permission groups are roles, and resource groups are the account or zones."""

    access = serializers.ChoiceField(["allow"], error_messages={"invalid_choice": "Roles only add up: use allow."})
    permission_groups = serializers.ListField(child=ReferenceSerializer(), min_length=1, max_length=MAX_ROLES)
    resource_groups = serializers.ListField(child=ReferenceSerializer(), min_length=1, max_length=MAX_ZONES_OF_A_ROLE)


class TermsSerializer(Input):
    roles = serializers.ListField(child=RoleChoiceSerializer(), max_length=MAX_ROLES, required=False)
    policies = serializers.ListField(child=MemberPolicySerializer(), max_length=MAX_ROLES, required=False)
    api_access_enabled = serializers.BooleanField(required=False)
    ends_on = TimeField(required=False, allow_null=True)
    ends_after_days_unused = serializers.IntegerField(min_value=1, max_value=3650, required=False, allow_null=True)


def read_terms(body: dict[str, Any], organization_id: UUID, present: Terms) -> Terms:
    """What the body leaves out stays as it is, since Cloudflare's clients know nothing of our limits."""
    assignments: list[Assignment] = []
    for role in body.get("roles", ()):
        held = [assignment for assignment in present.assignments if assignment.role_id == role["id"]]
        chosen = Assignment(role["id"], frozenset(role.get("zones") or ()) or None)
        assignments += held if held and "zones" not in role else [chosen]
    for policy in body.get("policies", ()):
        places = frozenset(group["id"] for group in policy["resource_groups"])
        zone_ids = None if organization_id in places else places
        assignments += (Assignment(group["id"], zone_ids) for group in policy["permission_groups"])
    if "roles" not in body and "policies" not in body:
        assignments = list(present.assignments)
    if not 0 < len(assignments) <= MAX_ROLES:
        raise Invalid(f"A member needs 1 to {MAX_ROLES} roles.", pointer="/roles")
    limits = {name: body[name] for name in ("api_access_enabled", "ends_on", "ends_after_days_unused") if name in body}
    return replace(present, assignments=assignments, **limits)


class DeliverySerializer(Input):
    send_mail = serializers.BooleanField(default=True, help_text="If false, the result has the link instead.")


class InvitationInputSerializer(TermsSerializer, DeliverySerializer):
    email = serializers.EmailField(max_length=254)
    status = serializers.ChoiceField(
        ["pending"], required=False, error_messages={"invalid_choice": "Nobody is added without accepting."}
    )


class MemberQuery(PagedQuery):
    status = serializers.ChoiceField(STATUSES, required=False)
    search = serializers.CharField(required=False, max_length=254)
    order = serializers.ChoiceField(list(MEMBER_ORDERS), default="user.email")
    direction = direction_field()


class MemberUserSerializer(Output):
    id = IdField(allow_null=True)
    email = serializers.CharField()
    first_name = serializers.CharField(allow_null=True)
    last_name = serializers.CharField(allow_null=True)
    two_factor_authentication_enabled = serializers.BooleanField()
    has_security_key = serializers.BooleanField()


def describe_user(user: User) -> dict[str, Any]:
    return {
        "id": user.id,
        "email": user.email,
        "first_name": user.first_name or None,
        "last_name": user.last_name or None,
        "two_factor_authentication_enabled": user.strongest_factor >= Factor.CODE,
        "has_security_key": user.strongest_factor >= Factor.SECURITY_KEY,
    }


class AssignedRoleSerializer(RoleSerializer):
    zones = serializers.ListField(child=serializers.CharField(), allow_null=True)


class MemberSerializer(Output):
    """Needs the organization's `roles` in its context."""

    id = IdField()
    email = serializers.CharField()
    status = serializers.SerializerMethodField()
    user = serializers.SerializerMethodField()
    roles = serializers.SerializerMethodField()
    policies = serializers.SerializerMethodField()
    api_access_enabled = serializers.BooleanField()
    ends_on = TimeField(allow_null=True)
    ends_after_days_unused = serializers.IntegerField(allow_null=True)
    has_ended = serializers.BooleanField()
    is_operator_visit = serializers.BooleanField()
    created_on = TimeField()
    last_used_on = TimeField(allow_null=True)
    invitation_expires_on = TimeField(allow_null=True)
    invitation_has_expired = serializers.SerializerMethodField()

    @extend_schema_field(serializers.ChoiceField(STATUSES))
    def get_status(self, member: Membership) -> str:
        return status_of(member)

    @extend_schema_field(MemberUserSerializer)
    def get_user(self, member: Membership) -> Any:
        described = describe_user(member.user or User(email=member.email))
        return MemberUserSerializer(described | {"id": member.user_id}).data

    @extend_schema_field(AssignedRoleSerializer(many=True))
    def get_roles(self, member: Membership) -> list[dict[str, Any]]:
        roles = self.context["roles"]
        return [{**RoleSerializer(roles[UUID(one["role"])]).data, "zones": one["zones"]} for one in member.assignments]

    def get_policies(self, member: Membership) -> list[dict[str, Any]]:
        """Empty: `roles` says it all, and a client that sends back both would double every edit."""
        return []

    def get_invitation_has_expired(self, member: Membership) -> bool:
        return member.invitation_expires_on is not None and member.invitation_expires_on <= timezone.now()


class InvitedMemberSerializer(MemberSerializer):
    invitation_link = serializers.CharField(allow_null=True, help_text="Null if it was mailed.")


class InvitationSecretSerializer(Input):
    token = serializers.CharField(max_length=200)


class InvitationSerializer(Output):
    email = serializers.CharField()
    account = NamedSerializer()
    roles = serializers.ListField(child=serializers.CharField())
    expires_on = TimeField()
