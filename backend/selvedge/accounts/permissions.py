"""Everything that can be allowed. Roles and token policies are both sets of these."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    """What a permission is held on. The values are Cloudflare's."""

    USER = "com.cloudflare.api.user"
    ORGANIZATION = "com.cloudflare.api.account"
    ZONE = "com.cloudflare.api.account.zone"


class Permission(StrEnum):
    USER_READ = "user:read"
    TOKENS_READ = "tokens:read"
    TOKENS_WRITE = "tokens:edit"
    ORGANIZATION_READ = "organization:read"
    ZONE_READ = "zone:read"
    ZONE_WRITE = "zone:edit"
    DNS_READ = "dns_records:read"
    DNS_WRITE = "dns_records:edit"


# What routes declare that need no permission.
ANYONE = "anyone"
ANY_CREDENTIAL = "any credential"


@dataclass(frozen=True)
class Group:
    """A permission as token policies name it."""

    permission: Permission
    name: str
    level: Level
    implies: tuple[Permission, ...] = ()
    # Only where people hard-code Cloudflare's.
    well_known_id: str = ""

    @property
    def id(self) -> str:
        return self.well_known_id or hashlib.sha256(self.permission.encode()).hexdigest()[:32]

    @property
    def grants(self) -> frozenset[Permission]:
        return frozenset((self.permission, *self.implies))


_P = Permission
GROUPS = {
    group.permission: group
    for group in (
        Group(_P.USER_READ, "User Details Read", Level.USER),
        Group(_P.TOKENS_READ, "API Tokens Read", Level.USER),
        Group(_P.TOKENS_WRITE, "API Tokens Write", Level.USER, (_P.TOKENS_READ,)),
        Group(_P.ORGANIZATION_READ, "Account Settings Read", Level.ORGANIZATION),
        Group(_P.ZONE_READ, "Zone Read", Level.ZONE, (), "c8fed203ed3043cba015a93ad1616f1f"),
        Group(_P.ZONE_WRITE, "Zone Write", Level.ZONE, (_P.ZONE_READ,)),
        Group(_P.DNS_READ, "DNS Read", Level.ZONE, (_P.ZONE_READ,), "82e64a83756745bbbb1c9c2701bf816b"),
        Group(_P.DNS_WRITE, "DNS Write", Level.ZONE, (_P.ZONE_READ, _P.DNS_READ), "4755a26eedb94da69e1066d98aa820be"),
    )
}
GROUPS_BY_ID = {group.id: group for group in GROUPS.values()}
