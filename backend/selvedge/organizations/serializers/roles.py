from collections.abc import Collection
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.accounts.permissions import Permission
from selvedge.api.fields import Input, NamedSerializer, NameField, Output
from selvedge.organizations.roles import GRANTABLE, Role

_P = Permission
# Cloudflare's summary of a role: for each area, what counts as reading it and as writing it.
_AREAS = {
    "analytics": (_P.ANALYTICS_READ, None),
    "apps": (_P.APPS_READ, _P.APPS_WRITE),
    "billing": (None, None),
    "cache_purge": (_P.CACHE_PURGE, _P.CACHE_PURGE),
    "dns": (_P.DNS_READ, _P.DNS_WRITE),
    "dns_records": (_P.DNS_READ, _P.DNS_WRITE),
    "lb": (_P.BALANCERS_READ, _P.BALANCERS_WRITE),
    "logs": (_P.AUDIT_READ, None),
    "organization": (_P.ORGANIZATION_READ, _P.ORGANIZATION_WRITE),
    "ssl": (_P.TLS_READ, _P.TLS_WRITE),
    "waf": (_P.FIREWALL_READ, _P.FIREWALL_WRITE),
    "zone_settings": (_P.ZONE_READ, _P.ZONE_WRITE),
    "zones": (_P.ZONE_READ, _P.ZONE_WRITE),
}


class AreaSerializer(Output):
    read = serializers.BooleanField()
    write = serializers.BooleanField()


AREAS_FIELD = serializers.DictField(child=AreaSerializer())


def areas(permissions: Collection[Permission]) -> dict[str, Any]:
    return {
        area: {"read": read in permissions, "write": write in permissions} for area, (read, write) in _AREAS.items()
    }


class RoleSerializer(NamedSerializer):
    description = serializers.CharField()
    is_built_in = serializers.BooleanField()
    permission_keys = serializers.SerializerMethodField()
    permissions = serializers.SerializerMethodField()

    def get_permission_keys(self, role: Role) -> list[str]:
        return sorted(role.permissions)

    @extend_schema_field(AREAS_FIELD)
    def get_permissions(self, role: Role) -> dict[str, Any]:
        return areas(role.permissions)


class RoleInputSerializer(Input):
    """Validates into the fields of a RoleDraft."""

    name = NameField()
    description = serializers.CharField(max_length=500, allow_blank=True, required=False)
    permission_keys = serializers.ListField(
        source="permissions", child=serializers.ChoiceField(sorted(GRANTABLE)), min_length=1, max_length=200
    )
