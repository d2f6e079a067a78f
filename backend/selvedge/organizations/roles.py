"""Roles, built-in and custom, and their assignment to a member."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from selvedge.accounts.permissions import GROUPS, Level, Permission
from selvedge.organizations.models import CustomRole

GRANTABLE = frozenset(group.permission for group in GROUPS.values() if group.level != Level.USER)


@dataclass(frozen=True)
class Role:
    id: UUID
    name: str
    description: str
    permissions: frozenset[Permission]
    is_built_in: bool = False

    @classmethod
    def of(cls, row: CustomRole) -> "Role":
        return cls(row.id, row.name, row.description, with_implied(map(Permission, row.permissions)))


class Assignment(NamedTuple):
    role_id: UUID
    # None is the whole organization.
    zone_ids: frozenset[UUID] | None = None

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Assignment":
        return cls(UUID(stored["role"]), None if stored["zones"] is None else frozenset(map(UUID, stored["zones"])))

    def as_json(self) -> dict[str, Any]:
        zones = None if self.zone_ids is None else sorted(zone_id.hex for zone_id in self.zone_ids)
        return {"role": self.role_id.hex, "zones": zones}


def with_implied(permissions: Iterable[Permission]) -> frozenset[Permission]:
    return frozenset(granted for permission in permissions for granted in GROUPS[permission].grants)


def _built_in(name: str, description: str, permissions: Iterable[Permission]) -> Role:
    role_id = UUID(bytes=hashlib.sha256(f"role {name}".encode()).digest()[:16])
    return Role(role_id, name, description, with_implied((*permissions, _P.ORGANIZATION_READ)), is_built_in=True)


_P = Permission
# Whoever holds one of these can let others in, or stay in, so only a Super Administrator has them by default.
KEYS_TO_THE_DOOR = frozenset({_P.ORGANIZATION_WRITE, _P.MEMBERS_WRITE, _P.ORGANIZATION_TOKENS_WRITE})
SUPER_ADMINISTRATOR = _built_in(
    "Super Administrator", "Everything, including members, roles and the organization's settings.", GRANTABLE
)
ADMINISTRATOR = _built_in(
    "Administrator", "Every site and its settings, but not members or the organization.", GRANTABLE - KEYS_TO_THE_DOOR
)
READ_ONLY = _built_in(
    "Administrator Read Only",
    "Sees what an Administrator sees, and changes nothing.",
    (permission for permission in GRANTABLE if permission.endswith(":read")),
)
DNS = _built_in("DNS", "Edits DNS records.", [_P.DNS_WRITE])
BUILT_IN = {
    role.id: role
    for role in (
        SUPER_ADMINISTRATOR,
        ADMINISTRATOR,
        READ_ONLY,
        _built_in("Analytics", "Reads traffic figures.", [_P.ANALYTICS_READ]),
        _built_in("Audit Logs Viewer", "Reads the audit log.", [_P.AUDIT_READ]),
        _built_in("Cache Purge", "Purges the cache.", [_P.CACHE_PURGE]),
        DNS,
        _built_in("Firewall", "Edits firewall rules.", [_P.FIREWALL_WRITE, _P.ORGANIZATION_FIREWALL_WRITE]),
        _built_in("Load Balancer", "Edits load balancers, pools and monitors.", [_P.BALANCERS_WRITE, _P.POOLS_WRITE]),
        _built_in("SSL/TLS", "Edits certificates and TLS settings.", [_P.TLS_WRITE]),
        _built_in("Apps", "Installs and removes apps.", [_P.APPS_WRITE]),
    )
}


def roles_of(organization_id: UUID) -> dict[UUID, Role]:
    custom = CustomRole.objects.filter(organization_id=organization_id).order_by("name", "pk")
    return BUILT_IN | {row.id: Role.of(row) for row in custom}


def roles_by_id(role_ids: Collection[UUID]) -> dict[UUID, Role]:
    """For assignments that are stored already, and so were checked to be their organization's."""
    if not (custom := [role_id for role_id in role_ids if role_id not in BUILT_IN]):
        return BUILT_IN
    return BUILT_IN | {row.id: Role.of(row) for row in CustomRole.objects.filter(id__in=custom)}
