from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.api.fields import IdField, Input, NamedSerializer, NameField, Output, TimeField
from selvedge.api.queries import PagedQuery, direction_field
from selvedge.api.schema import CauseSerializer
from selvedge.organizations.authorization import Standing
from selvedge.organizations.models import Membership
from selvedge.organizations.roles import Role
from selvedge.organizations.serializers.members import STATUSES, MemberUserSerializer, status_of
from selvedge.organizations.serializers.roles import AREAS_FIELD, areas

MEMBERSHIP_ORDERS = {"id": "id", "account.name": "organization__name", "status": "invitation_expires_on"}


class OwnMembershipSerializer(Output):
    """Needs the caller's `rights`, and the `roles` that are assigned, in its context."""

    roles = serializers.SerializerMethodField()
    barred = serializers.SerializerMethodField(help_text="Why the caller can do nothing there for now.")

    def assigned(self, member: Membership) -> list[Role]:
        return [self.context["roles"][UUID(stored["role"])] for stored in member.assignments]

    def get_roles(self, member: Membership) -> list[str]:
        return [role.name for role in self.assigned(member)]

    @extend_schema_field(CauseSerializer(allow_null=True))
    def get_barred(self, member: Membership) -> dict[str, Any] | None:
        bar = self.context["rights"].standings.get(member.organization_id, Standing()).bar
        return bar.as_json() if bar else None


class UserOrganizationSerializer(OwnMembershipSerializer):
    id = IdField(source="organization.id")
    name = serializers.CharField(source="organization.name")
    status = serializers.CharField(default="member")
    permissions = serializers.SerializerMethodField(help_text="What the caller holds on all of it.")

    def get_permissions(self, member: Membership) -> list[str]:
        return [f"#{permission}" for permission in self.context["rights"].held(member.organization_id)]


class MembershipSerializer(OwnMembershipSerializer):
    id = IdField()
    account = NamedSerializer(source="organization")
    status = serializers.SerializerMethodField()
    permissions = serializers.SerializerMethodField()
    api_access_enabled = serializers.BooleanField()
    ends_on = TimeField(allow_null=True)

    @extend_schema_field(serializers.ChoiceField(STATUSES))
    def get_status(self, member: Membership) -> str:
        return status_of(member)

    @extend_schema_field(AREAS_FIELD)
    def get_permissions(self, member: Membership) -> dict[str, Any]:
        return areas({permission for role in self.assigned(member) for permission in role.permissions})


class MembershipQuery(PagedQuery):
    account__name = serializers.CharField(required=False)
    name = serializers.CharField(required=False)
    status = serializers.ChoiceField(STATUSES, required=False)
    order = serializers.ChoiceField(list(MEMBERSHIP_ORDERS), default="account.name")
    direction = direction_field()


class AnswerSerializer(Input):
    status = serializers.ChoiceField(["accepted", "rejected"])


class ProfileSerializer(Input):
    first_name = NameField(max_length=60, required=False, allow_null=True, allow_blank=True)
    last_name = NameField(max_length=60, required=False, allow_null=True, allow_blank=True)
    country = NameField(max_length=30, required=False, allow_null=True, allow_blank=True)
    telephone = NameField(max_length=20, required=False, allow_null=True, allow_blank=True)
    zipcode = NameField(max_length=20, required=False, allow_null=True, allow_blank=True)


class UserSerializer(MemberUserSerializer):
    id = IdField()
    country = serializers.CharField(allow_null=True)
    telephone = serializers.CharField(allow_null=True)
    zipcode = serializers.CharField(allow_null=True)
    email_verified = serializers.BooleanField()
    is_operator = serializers.BooleanField()
    suspended = serializers.BooleanField(default=False)
    can_create_accounts = serializers.BooleanField()
    created_on = TimeField()
    organizations = UserOrganizationSerializer(many=True)
