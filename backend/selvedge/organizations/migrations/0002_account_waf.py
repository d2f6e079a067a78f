"""Built-in roles gain Account WAF, and nobody assigns a role without holding all of it. So whoever could gains it."""

import hashlib
from typing import Any

from django.apps.registry import Apps
from django.db import migrations

ACCOUNT, ZONE = "com.cloudflare.api.account", "com.cloudflare.api.account.zone"
GAINS = {"waf:read": "organization_waf:read", "waf:edit": "organization_waf:edit"}
Policy = dict[str, Any]


def _group(permission: str) -> dict[str, str]:
    return {"id": hashlib.sha256(permission.encode()).hexdigest()[:32]}


def _gains_of(policy: Policy) -> list[dict[str, str]]:
    held = {group["id"] for group in policy["permission_groups"]}
    return [_group(new) for old, new in GAINS.items() if _group(old)["id"] in held]


def _whole_organizations(policy: Policy) -> dict[str, str]:
    keys = (f"{ACCOUNT}.*" if key == f"{ZONE}.*" else key for key in policy["resources"])
    return {key: "*" for key in keys if key.rpartition(".")[0] == ACCOUNT}


def _added_policies(policies: list[Policy]) -> list[Policy]:
    # An organization's rules would reach the zones that the token is denied.
    if any(policy["effect"] == "deny" and _gains_of(policy) for policy in policies):
        return []
    return [
        {"effect": "allow", "permission_groups": groups, "resources": resources}
        for policy in policies
        if (groups := _gains_of(policy)) and (resources := _whole_organizations(policy))
    ]


def grant_account_waf(apps: Apps, schema_editor: object) -> None:
    for role in apps.get_model("organizations", "CustomRole").objects.filter(permissions__overlap=list(GAINS)):
        role.permissions = sorted({*role.permissions, *(new for old, new in GAINS.items() if old in role.permissions)})
        role.save(update_fields=["permissions"])
    edits_members = [{"effect": "allow", "permission_groups": [_group("member:edit")]}]
    for token in apps.get_model("accounts", "ApiToken").objects.filter(policies__contains=edits_members):
        token.policies += _added_policies(token.policies)
        token.save(update_fields=["policies"])


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial"), ("organizations", "0001_initial")]
    operations = [migrations.RunPython(grant_account_waf, elidable=True)]
