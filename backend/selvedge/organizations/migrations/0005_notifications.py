"""Administrators gain alerts, and nobody assigns a role without holding all of it.

So whoever could read or edit everything in the organization's sites still can. Nobody else gains anything.
"""

import hashlib
from collections.abc import Iterable, Set
from typing import Any

from django.apps.registry import Apps
from django.db import migrations

ACCOUNT, ZONE = "com.cloudflare.api.account", "com.cloudflare.api.account.zone"
WELL_KNOWN_IDS = {
    "dns_records:read": "82e64a83756745bbbb1c9c2701bf816b",
    "dns_records:edit": "4755a26eedb94da69e1066d98aa820be",
}
Policy = dict[str, Any]


def _both(areas: str) -> set[str]:
    return {f"{area}:{verb}" for area in areas.split() for verb in ("read", "edit")}


OLD_OF_ZONES = {"analytics:read", "cache_purge:edit", "zone:edit"} | _both(
    "dns_records waf ssl app redirects transforms cache_settings page_rules custom_pages zone_settings load_balancers"
    " spectrum"
)
OLD = OLD_OF_ZONES | _both("organization_waf organization_apps bulk_redirects pools")
NEW = _both("notifications")


def _gains(named: Set[str]) -> set[str]:
    lacking = OLD - {*named, *(each.replace(":edit", ":read") for each in named)}
    if any(each.endswith(":read") for each in lacking):
        return set()
    return {each for each in NEW if each.endswith(":read") or not lacking}


def _group_id(permission: str) -> str:
    return WELL_KNOWN_IDS.get(permission) or hashlib.sha256(permission.encode()).hexdigest()[:32]


def _named_in(policies: Iterable[Policy]) -> set[str]:
    ids = {group["id"] for policy in policies for group in policy["permission_groups"]}
    return {each for each in OLD if _group_id(each) in ids}


def _added_policies(policies: list[Policy]) -> list[Policy]:
    if _named_in(policy for policy in policies if policy["effect"] == "deny"):
        return []
    allowing = [policy for policy in policies if policy["effect"] == "allow"]
    added = []
    for key in sorted({key for policy in allowing for key in policy["resources"]}):
        if key.startswith(ACCOUNT) and not key.startswith(ZONE):
            on_zones = (each for each in allowing if {key, f"{ACCOUNT}.*", f"{ZONE}.*"} & each["resources"].keys())
            whole = (each for each in allowing if "*" in map(each["resources"].get, (key, f"{ACCOUNT}.*")))
            if gains := _gains(_named_in(on_zones) & OLD_OF_ZONES | _named_in(whole)):
                groups = [{"id": _group_id(each)} for each in sorted(gains)]
                added.append({"effect": "allow", "permission_groups": groups, "resources": {key: "*"}})
    return added


def grant_notifications(apps: Apps, schema_editor: object) -> None:
    for role in apps.get_model("organizations", "CustomRole").objects.all():
        if gains := _gains(set(role.permissions)):
            role.permissions = sorted({*role.permissions, *gains})
            role.save(update_fields=["permissions"])
    edits_members = [{"effect": "allow", "permission_groups": [{"id": _group_id("member:edit")}]}]
    for token in apps.get_model("accounts", "ApiToken").objects.filter(policies__contains=edits_members):
        token.policies += _added_policies(token.policies)
        token.save(update_fields=["policies"])


class Migration(migrations.Migration):
    dependencies = [("organizations", "0004_traffic_permissions")]
    operations = [migrations.RunPython(grant_notifications, elidable=True)]
