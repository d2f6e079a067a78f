from typing import Any

from rest_framework import serializers

from selvedge.api.fields import IdField, NamedSerializer, Output, TimeField
from selvedge.api.queries import PagedQuery, direction_field
from selvedge.organizations.models import Membership, Organization
from selvedge.organizations.roles import ROLES


class AccountQuery(PagedQuery):
    name = serializers.CharField(required=False)
    direction = direction_field()


class AccountSerializer(NamedSerializer):
    type = serializers.CharField(default="standard")
    created_on = TimeField()
    settings = serializers.SerializerMethodField()
    name_servers = serializers.ListField(child=serializers.CharField())

    def get_settings(self, organization: Organization) -> dict[str, Any]:
        return {"enforce_twofactor": False, "abuse_contact_email": None}


class UserOrganizationSerializer(Output):
    id = IdField(source="organization.id")
    name = serializers.CharField(source="organization.name")
    status = serializers.CharField(default="member")
    roles = serializers.SerializerMethodField()
    permissions = serializers.SerializerMethodField()

    def get_roles(self, membership: Membership) -> list[str]:
        return [ROLES[key].name for key in membership.roles]

    def get_permissions(self, membership: Membership) -> list[str]:
        return sorted({f"#{permission}" for key in membership.roles for permission in ROLES[key].permissions})


class UserSerializer(Output):
    id = IdField(source="user.id")
    email = serializers.CharField(source="user.email")
    created_on = TimeField(source="user.created_on")
    organizations = UserOrganizationSerializer(source="memberships", many=True)
