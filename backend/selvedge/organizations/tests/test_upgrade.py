"""What could assign a role before a permission existed still can."""

from importlib import import_module

import pytest
from django.apps import apps

from selvedge.accounts.permissions import GROUPS, Level
from tests.support.api import policy

ACCOUNTS, ZONES = {"com.cloudflare.api.account.*": "*"}, {"com.cloudflare.api.account.zone.*": "*"}
MEMBERS = policy(["Members Write"], ACCOUNTS)


def upgrade():
    import_module("selvedge.organizations.migrations.0002_account_waf").grant_account_waf(apps, None)


def invitation(owner, role, **scope):
    body = {"email": "guest@example.test", "roles": [{"id": owner.role(role), **scope}]}
    return "POST", f"{owner.account}/members", body


def test_tokens_that_assigned_a_role_still_do(owner):
    everything = [group.name for group in GROUPS.values() if not group.name.startswith(("Account WAF", "Platform"))]
    tokens = {
        "Super Administrator": owner.token(policy(everything, ACCOUNTS | {"com.cloudflare.api.user.*": "*"})),
        "Firewall": owner.token(MEMBERS, policy(["Zone WAF Write"], ZONES)),
    }
    for role, token in tokens.items():
        assert "Account WAF" in token.refusal(*invitation(owner, role), status=403)["message"]

    upgrade()

    for role, token in tokens.items():
        invited = token.call(*invitation(owner, role))
        token.call("DELETE", f"{owner.account}/members/{invited['id']}")
    assert len(owner.get("/user/tokens")) >= len(tokens)


@pytest.mark.parametrize("reach", ["no members", "one zone", "all zones but one"])
def test_other_tokens_gain_nothing(owner, reach):
    zone = {f"com.cloudflare.api.account.zone.{owner.add_zone('shop.test').removeprefix('/zones/')}": "*"}
    waf = ["Zone WAF Write"]
    policies = {
        "no members": [policy(waf, ZONES), policy(["Members Read"], ACCOUNTS)],
        "one zone": [MEMBERS, policy(waf, zone)],
        "all zones but one": [MEMBERS, policy(waf, ZONES), policy(waf, zone, "deny")],
    }
    token = owner.token(*policies[reach])
    upgrade()
    token.refusal("GET", f"{owner.account}/rules/lists", status=403)


def test_a_role_that_assigned_a_role_still_does(owner, stranger):
    role = owner.call(
        "POST", f"{owner.account}/roles", {"name": "Lead", "permission_keys": ["member:edit", "waf:edit"]}
    )
    owner.admit(stranger, {"id": role["id"]})
    stranger.refusal(*invitation(owner, "Firewall"), status=403)
    upgrade()
    stranger.call(*invitation(owner, "Firewall"))


def test_assigning_a_role_on_some_zones_needs_only_what_it_gives_there(owner, stranger):
    zone_id = owner.add_zone("shop.test").removeprefix("/zones/")
    token = owner.token(MEMBERS, policy(["Zone WAF Write"], {f"com.cloudflare.api.account.zone.{zone_id}": "*"}))
    token.call(*invitation(owner, "Firewall", zones=[zone_id]))

    owner.admit(stranger, {"id": owner.role("Firewall"), "zones": [zone_id]})
    for path in ("rules/lists", "rulesets", "firewall/access_rules/rules"):
        stranger.refusal("GET", f"{owner.account}/{path}", status=403)


def test_what_assigned_administrators_before_account_apps_still_does_and_installers_gain_nothing(owner, stranger):
    former = [group for group in GROUPS.values() if group.level != Level.USER and "Account Apps" not in group.name]
    lead, installer = (
        owner.call("POST", f"{owner.account}/roles", {"name": name, "permission_keys": keys})["id"]
        for name, keys in (("Lead", [group.permission for group in former]), ("Installer", ["app:edit"]))
    )
    owner.admit(stranger, {"id": lead})
    callers = (stranger, owner.token(policy([group.name for group in former], ACCOUNTS)))
    narrow = owner.token(policy(["Apps Write"], ACCOUNTS))
    for caller in callers:
        assert "Account Apps" in caller.refusal(*invitation(owner, "Administrator"), status=403)["message"]

    import_module("selvedge.organizations.migrations.0003_account_apps").grant_account_apps(apps, None)

    for caller in callers:
        caller.call("DELETE", f"{owner.account}/members/{caller.call(*invitation(owner, 'Administrator'))['id']}")
    narrow.refusal("GET", f"{owner.account}/apps", status=403)
    assert "organization_apps:read" not in owner.organization.custom_roles.get(id=installer).permissions


def test_what_assigned_administrators_before_the_cache_still_does_and_narrower_tokens_gain_nothing(owner, stranger):
    migration = import_module("selvedge.organizations.migrations.0004_traffic_permissions")
    later = import_module("selvedge.organizations.migrations.0005_notifications")
    new = migration.NEW | later.NEW
    former = [group for group in GROUPS.values() if group.level != Level.USER and group.permission not in new]
    names = [group.name for group in former]
    of_zones = [group.name for group in former if group.level == Level.ZONE]
    lead = {"name": "Lead", "permission_keys": [group.permission for group in former]}
    owner.admit(stranger, {"id": owner.call("POST", f"{owner.account}/roles", lead)["id"]})
    zone_id = owner.add_zone("shop.test").removeprefix("/zones/")
    zone = {f"com.cloudflare.api.account.zone.{zone_id}": "*"}
    assigning = [
        (stranger, "Administrator"),
        (owner.token(policy(sorted({*names} - {*of_zones}), ACCOUNTS), policy(of_zones, ZONES)), "Administrator"),
        (owner.token(MEMBERS, policy([n for n in names if n.endswith("Read")], ACCOUNTS)), "Administrator Read Only"),
    ]
    narrower = [
        assigning[2][0],
        owner.token(MEMBERS, policy(["Zone Write", "Account WAF Write", "Account Apps Write"], ACCOUNTS)),
        owner.token(policy(names, ACCOUNTS), policy(["DNS Write"], zone, "deny")),
    ]
    for caller, role in assigning:
        caller.refusal(*invitation(owner, role), status=403)

    migration.grant_traffic(apps, None)
    later.grant_notifications(apps, None)

    for caller, role in assigning:
        caller.call("DELETE", f"{owner.account}/members/{caller.call(*invitation(owner, role))['id']}")
    for token in narrower:
        token.refusal(*invitation(owner, "Load Balancer", zones=[zone_id]), status=403)
        token.refusal("POST", f"{owner.account}/alerting/v3/policies", {}, status=403)
