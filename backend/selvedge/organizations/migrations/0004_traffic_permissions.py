"""Administrators gain the cache, load balancing and more, and nobody assigns a role without holding all of it.

So whoever could read or edit everything, in a zone or in the organization, still can. Nobody else gains anything.
"""

import hashlib
from collections.abc import Iterable, Set
from typing import Any

from django.apps.registry import Apps
from django.db import migrations

ACCOUNT, ZONE = "com.cloudflare.api.account", "com.cloudflare.api.account.zone"
WELL_KNOWN_IDS = {
    "zone:read": "c8fed203ed3043cba015a93ad1616f1f",
    "dns_records:read": "82e64a83756745bbbb1c9c2701bf816b",
    "dns_records:edit": "4755a26eedb94da69e1066d98aa820be",
}
Policy = dict[str, Any]


def _both(*areas: str) -> set[str]:
    return {f"{area}:{verb}" for area in areas for verb in ("read", "edit")}


OLD_OF_ZONES = {"analytics:read", "cache_purge:edit"} | _both(
    "zone", "dns_records", "waf", "ssl", "app", "redirects", "transforms"
)
OLD = OLD_OF_ZONES | _both("organization_waf", "organization_apps")
NEW_OF_ZONES = _both("cache_settings", "page_rules", "custom_pages", "zone_settings", "load_balancers", "spectrum")
NEW = NEW_OF_ZONES | _both("bulk_redirects", "pools")


def _gains(named: Set[str], old: Set[str], new: Set[str]) -> set[str]:
    lacking = old - {*named, *(each.replace(":edit", ":read") for each in named), "zone:read"}
    if any(each.endswith(":read") for each in lacking):
        return set()
    return {each for each in new if each.endswith(":read") or not lacking}


def _group_id(permission: str) -> str:
    return WELL_KNOWN_IDS.get(permission) or hashlib.sha256(permission.encode()).hexdigest()[:32]


def _named_in(policies: Iterable[Policy]) -> set[str]:
    ids = {group["id"] for policy in policies for group in policy["permission_groups"]}
    return {each for each in OLD if _group_id(each) in ids}


def _policy(effect: str, permissions: Set[str], resources: dict[str, Any]) -> Policy:
    groups = [{"id": _group_id(each)} for each in sorted(permissions)]
    return {"effect": effect, "permission_groups": groups, "resources": resources}


def _added_policies(policies: list[Policy]) -> list[Policy]:
    allowing = [policy for policy in policies if policy["effect"] == "allow"]
    denying = [policy for policy in policies if policy["effect"] == "deny" and _named_in([policy])]
    added = []
    for key in sorted({key for policy in allowing for key in policy["resources"] if key.startswith(ACCOUNT)}):
        covering = {key, f"{ACCOUNT}.*", f"{ZONE}.*"}
        on_zones = _named_in(each for each in allowing if covering & each["resources"].keys()) & OLD_OF_ZONES
        gains = _gains(on_zones, OLD_OF_ZONES, NEW_OF_ZONES)
        # Pools and bulk redirects reach into every zone, even one that the token is denied.
        if not key.startswith(ZONE) and not denying:
            whole = (each for each in allowing if "*" in map(each["resources"].get, (key, f"{ACCOUNT}.*")))
            gains |= _gains(on_zones | _named_in(whole), OLD, NEW)
        if gains:
            added.append(_policy("allow", gains, {key: "*"}))
    for policy in denying if added else ():
        verbs = tuple({each.partition(":")[2] for each in _named_in([policy]) & OLD_OF_ZONES})
        if denied := {each for each in NEW_OF_ZONES if each.endswith(verbs)}:
            added.append(_policy("deny", denied, policy["resources"]))
    return added


def grant_traffic(apps: Apps, schema_editor: object) -> None:
    for role in apps.get_model("organizations", "CustomRole").objects.all():
        held = set(role.permissions)
        if gains := _gains(held, OLD_OF_ZONES, NEW_OF_ZONES) | _gains(held, OLD, NEW):
            role.permissions = sorted(held | gains)
            role.save(update_fields=["permissions"])
    edits_members = [{"effect": "allow", "permission_groups": [{"id": _group_id("member:edit")}]}]
    for token in apps.get_model("accounts", "ApiToken").objects.filter(policies__contains=edits_members):
        token.policies += _added_policies(token.policies)
        token.save(update_fields=["policies"])


class Migration(migrations.Migration):
    dependencies = [("organizations", "0003_account_apps"), ("traffic", "0001_permissions")]
    operations = [migrations.RunPython(grant_traffic, elidable=True)]
