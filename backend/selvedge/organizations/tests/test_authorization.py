import re

import pytest
from django.urls import get_resolver

from selvedge.accounts.permissions import ANY_CREDENTIAL, ANYONE, Permission
from selvedge.api.views import ApiView
from selvedge.changes.actors import SYSTEM
from selvedge.organizations import roles
from selvedge.organizations.actions import add_member
from tests.support.api import Api, policy

RECORD = {"name": "www", "type": "A", "content": "192.0.2.1"}
ZONE, ACCOUNT = "com.cloudflare.api.account.zone", "com.cloudflare.api.account"


def every_route():
    for included in get_resolver().url_patterns:
        for pattern in getattr(included, "url_patterns", []):
            view = pattern.callback.cls
            for method in view.http_method_names:
                if hasattr(view, method):
                    yield pytest.param(view, method, f"/{pattern.pattern}", id=f"{method} {pattern.pattern}")


@pytest.mark.parametrize(("view", "method", "route"), list(every_route()))
def test_every_route_declares_a_permission_and_keeps_strangers_out(owner, stranger, view, method, route):
    assert issubclass(view, ApiView)
    needs = getattr(view, method).route.needs
    assert needs in (ANYONE, ANY_CREDENTIAL, *Permission)
    zone = owner.add_zone("shop.test")
    added = owner.send("POST", f"{zone}/dns_records", RECORD)
    grant = {"name": "a.shop.test", "account": {"id": "1" * 32}}
    ids = {
        "account_id": owner.organization.id.hex,
        "zone_id": zone.removeprefix("/zones/"),
        "record_id": added.json()["result"]["id"],
        "change_id": added["Selvedge-Change"],
        "grant_id": owner.call("POST", f"{zone}/grants", grant)["id"],
        "token_id": owner.user.tokens.get().id.hex,
    }
    path = re.sub(r"<id:(\w+)>", lambda found: ids[found[1]], route)
    if needs != ANYONE:
        Api(type(owner.client)()).refusal(method.upper(), path, {}, status=401)
    if path != route:
        stranger.refusal(method.upper(), path, {}, status=404)
    if needs in (Permission.ZONE_WRITE, Permission.DNS_WRITE, Permission.DNS_READ) and path != route:
        owner.token(policy(["Zone Read"], {f"{ZONE}.*": "*"})).refusal(method.upper(), path, {}, status=403)


def test_lists_show_only_ones_own(owner, stranger):
    owner.add_zone("shop.test")
    assert stranger.get("/zones") == []
    assert stranger.get("/zones", **{"account.id": owner.organization.id.hex, "match": "any", "status": "active"}) == []
    assert [account["name"] for account in stranger.get("/accounts")] == ["Stranger"]
    stranger.refusal("POST", "/zones", {"name": "a.test", "account": {"id": owner.organization.id.hex}}, status=404)


def test_a_role_limits_a_token_of_every_permission(owner, stranger):
    zone = owner.add_zone("shop.test")
    add_member(owner.organization, stranger.user, [roles.DNS], actor=SYSTEM)
    assert stranger.get(zone)["permissions"] == ["#zone:read", "#dns_records:read", "#dns_records:edit"]
    stranger.call("POST", f"{zone}/dns_records", RECORD)
    assert stranger.refusal("DELETE", zone, status=403)["message"] == "This needs the permission Zone Write."


def test_a_token_for_one_zone_lists_and_edits_that_zone_alone(owner):
    zone, other = owner.add_zone("shop.test"), owner.add_zone("blog.test")
    holder = owner.token(policy(["DNS Write"], {f"{ZONE}.{zone.removeprefix('/zones/')}": "*"}))
    assert [found["name"] for found in holder.get("/zones")] == ["shop.test"]
    holder.call("POST", f"{zone}/dns_records", RECORD)
    holder.refusal("POST", f"{other}/dns_records", RECORD, status=404)
    holder.refusal("POST", "/zones", {"name": "new.test"}, status=403)
    assert holder.get("/accounts") == []


def test_a_denial_wins(owner):
    zone, other = owner.add_zone("shop.test"), owner.add_zone("blog.test")
    holder = owner.token(
        policy(["DNS Write"], {f"{ACCOUNT}.{owner.organization.id.hex}": {f"{ZONE}.*": "*"}}),
        policy(["DNS Write"], {f"{ZONE}.{zone.removeprefix('/zones/')}": "*"}, effect="deny"),
    )
    holder.call("POST", f"{other}/dns_records", RECORD)
    holder.refusal("POST", f"{zone}/dns_records", RECORD, status=403)
    assert holder.get(f"{zone}/dns_records") == []
    assert holder.get(zone)["permissions"] == ["#zone:read", "#dns_records:read"]


def test_a_policy_gives_nothing_that_the_tokens_owner_lacks(owner, stranger):
    zone = owner.add_zone("shop.test")
    holder = stranger.token(policy(["Zone Write"], {f"{ZONE}.{zone.removeprefix('/zones/')}": "*"}))
    holder.refusal("GET", zone, status=404)
