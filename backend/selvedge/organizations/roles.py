from dataclasses import dataclass

from selvedge.accounts.permissions import GROUPS, Level, Permission


@dataclass(frozen=True)
class Role:
    key: str
    name: str
    permissions: frozenset[Permission]


_P = Permission
SUPER_ADMINISTRATOR = Role(
    "super-administrator",
    "Super Administrator",
    frozenset(group.permission for group in GROUPS.values() if group.level != Level.USER),
)
READ_ONLY = Role("read-only", "Administrator Read Only", frozenset({_P.ORGANIZATION_READ, _P.ZONE_READ, _P.DNS_READ}))
DNS = Role("dns", "DNS", READ_ONLY.permissions | {_P.DNS_WRITE})
ROLES = {role.key: role for role in (SUPER_ADMINISTRATOR, READ_ONLY, DNS)}


def roles_with(permission: Permission) -> list[str]:
    return [role.key for role in ROLES.values() if permission in role.permissions]
