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
    USER_WRITE = "user:edit"
    MEMBERSHIPS_READ = "memberships:read"
    MEMBERSHIPS_WRITE = "memberships:edit"
    OPERATE = "platform:operate"
    TOKENS_READ = "tokens:read"
    TOKENS_WRITE = "tokens:edit"
    ORGANIZATION_READ = "organization:read"
    ORGANIZATION_WRITE = "organization:edit"
    MEMBERS_READ = "member:read"
    MEMBERS_WRITE = "member:edit"
    ORGANIZATION_TOKENS_READ = "organization_tokens:read"
    ORGANIZATION_TOKENS_WRITE = "organization_tokens:edit"
    AUDIT_READ = "auditlogs:read"
    ORGANIZATION_FIREWALL_READ = "organization_waf:read"
    ORGANIZATION_FIREWALL_WRITE = "organization_waf:edit"
    ORGANIZATION_APPS_READ = "organization_apps:read"
    ORGANIZATION_APPS_WRITE = "organization_apps:edit"
    BULK_REDIRECTS_READ = "bulk_redirects:read"
    BULK_REDIRECTS_WRITE = "bulk_redirects:edit"
    POOLS_READ = "pools:read"
    POOLS_WRITE = "pools:edit"
    ALERTS_READ = "notifications:read"
    ALERTS_WRITE = "notifications:edit"
    ZONE_READ = "zone:read"
    ZONE_WRITE = "zone:edit"
    DNS_READ = "dns_records:read"
    DNS_WRITE = "dns_records:edit"
    ANALYTICS_READ = "analytics:read"
    CACHE_PURGE = "cache_purge:edit"
    FIREWALL_READ = "waf:read"
    FIREWALL_WRITE = "waf:edit"
    REDIRECTS_READ = "redirects:read"
    REDIRECTS_WRITE = "redirects:edit"
    TRANSFORMS_READ = "transforms:read"
    TRANSFORMS_WRITE = "transforms:edit"
    TLS_READ = "ssl:read"
    TLS_WRITE = "ssl:edit"
    APPS_READ = "app:read"
    APPS_WRITE = "app:edit"
    CACHE_READ = "cache_settings:read"
    CACHE_WRITE = "cache_settings:edit"
    PAGE_RULES_READ = "page_rules:read"
    PAGE_RULES_WRITE = "page_rules:edit"
    CUSTOM_PAGES_READ = "custom_pages:read"
    CUSTOM_PAGES_WRITE = "custom_pages:edit"
    ZONE_SETTINGS_READ = "zone_settings:read"
    ZONE_SETTINGS_WRITE = "zone_settings:edit"
    BALANCERS_READ = "load_balancers:read"
    BALANCERS_WRITE = "load_balancers:edit"
    SPECTRUM_READ = "spectrum:read"
    SPECTRUM_WRITE = "spectrum:edit"


# What routes declare that need no permission.
ANYONE = "anyone"
ANY_CREDENTIAL = "any credential"
# A signed-in browser. No token or key may change how its owner signs in.
BROWSER = "a signed-in browser"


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
        Group(_P.USER_WRITE, "User Details Write", Level.USER, (_P.USER_READ,)),
        Group(_P.MEMBERSHIPS_READ, "Memberships Read", Level.USER),
        Group(_P.MEMBERSHIPS_WRITE, "Memberships Write", Level.USER, (_P.MEMBERSHIPS_READ,)),
        Group(_P.OPERATE, "Platform Operator", Level.USER),
        Group(_P.TOKENS_READ, "API Tokens Read", Level.USER),
        Group(_P.TOKENS_WRITE, "API Tokens Write", Level.USER, (_P.TOKENS_READ,)),
        Group(_P.ORGANIZATION_READ, "Account Settings Read", Level.ORGANIZATION),
        Group(_P.ORGANIZATION_WRITE, "Account Settings Write", Level.ORGANIZATION, (_P.ORGANIZATION_READ,)),
        Group(_P.MEMBERS_READ, "Members Read", Level.ORGANIZATION),
        Group(_P.MEMBERS_WRITE, "Members Write", Level.ORGANIZATION, (_P.MEMBERS_READ,)),
        Group(_P.ORGANIZATION_TOKENS_READ, "Account API Tokens Read", Level.ORGANIZATION),
        Group(
            _P.ORGANIZATION_TOKENS_WRITE, "Account API Tokens Write", Level.ORGANIZATION, (_P.ORGANIZATION_TOKENS_READ,)
        ),
        Group(_P.AUDIT_READ, "Audit Logs Read", Level.ORGANIZATION),
        Group(_P.ORGANIZATION_FIREWALL_READ, "Account WAF Read", Level.ORGANIZATION),
        Group(
            _P.ORGANIZATION_FIREWALL_WRITE, "Account WAF Write", Level.ORGANIZATION, (_P.ORGANIZATION_FIREWALL_READ,)
        ),
        Group(_P.ORGANIZATION_APPS_READ, "Account Apps Read", Level.ORGANIZATION),
        Group(_P.ORGANIZATION_APPS_WRITE, "Account Apps Write", Level.ORGANIZATION, (_P.ORGANIZATION_APPS_READ,)),
        Group(_P.BULK_REDIRECTS_READ, "Mass URL Redirects Read", Level.ORGANIZATION),
        Group(_P.BULK_REDIRECTS_WRITE, "Mass URL Redirects Write", Level.ORGANIZATION, (_P.BULK_REDIRECTS_READ,)),
        Group(_P.POOLS_READ, "Load Balancing: Monitors and Pools Read", Level.ORGANIZATION),
        Group(_P.POOLS_WRITE, "Load Balancing: Monitors and Pools Write", Level.ORGANIZATION, (_P.POOLS_READ,)),
        Group(_P.ALERTS_READ, "Notifications Read", Level.ORGANIZATION),
        Group(_P.ALERTS_WRITE, "Notifications Write", Level.ORGANIZATION, (_P.ALERTS_READ,)),
        Group(_P.ZONE_READ, "Zone Read", Level.ZONE, (), "c8fed203ed3043cba015a93ad1616f1f"),
        Group(_P.ZONE_WRITE, "Zone Write", Level.ZONE, (_P.ZONE_READ,)),
        Group(_P.DNS_READ, "DNS Read", Level.ZONE, (_P.ZONE_READ,), "82e64a83756745bbbb1c9c2701bf816b"),
        Group(_P.DNS_WRITE, "DNS Write", Level.ZONE, (_P.ZONE_READ, _P.DNS_READ), "4755a26eedb94da69e1066d98aa820be"),
        Group(_P.ANALYTICS_READ, "Analytics Read", Level.ZONE, (_P.ZONE_READ,)),
        Group(_P.CACHE_PURGE, "Cache Purge", Level.ZONE, (_P.ZONE_READ,)),
        Group(_P.FIREWALL_READ, "Zone WAF Read", Level.ZONE, (_P.ZONE_READ,)),
        Group(_P.FIREWALL_WRITE, "Zone WAF Write", Level.ZONE, (_P.ZONE_READ, _P.FIREWALL_READ)),
        Group(_P.REDIRECTS_READ, "Dynamic URL Redirects Read", Level.ZONE, (_P.ZONE_READ,)),
        Group(_P.REDIRECTS_WRITE, "Dynamic URL Redirects Write", Level.ZONE, (_P.ZONE_READ, _P.REDIRECTS_READ)),
        Group(_P.TRANSFORMS_READ, "Zone Transform Rules Read", Level.ZONE, (_P.ZONE_READ,)),
        Group(_P.TRANSFORMS_WRITE, "Zone Transform Rules Write", Level.ZONE, (_P.ZONE_READ, _P.TRANSFORMS_READ)),
        Group(_P.TLS_READ, "SSL and Certificates Read", Level.ZONE, (_P.ZONE_READ,)),
        Group(_P.TLS_WRITE, "SSL and Certificates Write", Level.ZONE, (_P.ZONE_READ, _P.TLS_READ)),
        Group(_P.APPS_READ, "Apps Read", Level.ZONE, (_P.ZONE_READ,)),
        Group(_P.APPS_WRITE, "Apps Write", Level.ZONE, (_P.ZONE_READ, _P.APPS_READ)),
        Group(_P.CACHE_READ, "Cache Settings Read", Level.ZONE, (_P.ZONE_READ,)),
        Group(_P.CACHE_WRITE, "Cache Settings Write", Level.ZONE, (_P.ZONE_READ, _P.CACHE_READ)),
        Group(_P.PAGE_RULES_READ, "Page Rules Read", Level.ZONE, (_P.ZONE_READ,)),
        Group(_P.PAGE_RULES_WRITE, "Page Rules Write", Level.ZONE, (_P.ZONE_READ, _P.PAGE_RULES_READ)),
        Group(_P.CUSTOM_PAGES_READ, "Custom Pages Read", Level.ZONE, (_P.ZONE_READ,)),
        Group(_P.CUSTOM_PAGES_WRITE, "Custom Pages Write", Level.ZONE, (_P.ZONE_READ, _P.CUSTOM_PAGES_READ)),
        Group(_P.ZONE_SETTINGS_READ, "Zone Settings Read", Level.ZONE, (_P.ZONE_READ,)),
        Group(_P.ZONE_SETTINGS_WRITE, "Zone Settings Write", Level.ZONE, (_P.ZONE_READ, _P.ZONE_SETTINGS_READ)),
        Group(_P.BALANCERS_READ, "Load Balancers Read", Level.ZONE, (_P.ZONE_READ,)),
        Group(_P.BALANCERS_WRITE, "Load Balancers Write", Level.ZONE, (_P.ZONE_READ, _P.BALANCERS_READ)),
        Group(_P.SPECTRUM_READ, "Spectrum Read", Level.ZONE, (_P.ZONE_READ,)),
        Group(_P.SPECTRUM_WRITE, "Spectrum Write", Level.ZONE, (_P.ZONE_READ, _P.SPECTRUM_READ)),
    )
}
GROUPS_BY_ID = {group.id: group for group in GROUPS.values()}
