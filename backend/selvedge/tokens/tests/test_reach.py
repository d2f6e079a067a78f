"""Tokens that manage tokens, and organizations' own tokens."""

import pytest

from tests.support.api import Api, in_days, policy

ME = {"com.cloudflare.api.user.*": "*"}
EVERY_ZONE = {"com.cloudflare.api.account.zone.*": "*"}
EVERY_ACCOUNT = {"com.cloudflare.api.account.*": "*"}
MANAGER = policy(["API Tokens Write"], ME)
RECORD = {"name": "www", "type": "A", "content": "192.0.2.1"}


def on(path):
    noun, key = path.strip("/").split("/")
    return {f"com.cloudflare.api.account{'.zone' if noun == 'zones' else ''}.{key}": "*"}


def body(*policies, **fields):
    return {"name": "made", "policies": policies, **fields}


def holder_of(maker, tokens, *policies, **fields):
    return Api.with_token(maker.call("POST", tokens, body(*policies, **fields))["value"])


def test_a_token_hands_on_no_permission_or_zone_that_it_lacks(owner, stranger):
    shop, blog, elsewhere = owner.add_zone("shop.test"), owner.add_zone("blog.test"), stranger.add_zone("far.test")
    not_blog = policy(["DNS Read"], on(blog), "deny")
    parent = owner.token(MANAGER, policy(["DNS Write"], on(owner.account)), not_blog)
    for policies in (
        [policy(["DNS Write"], on(shop))],
        [policy(["Zone Read"], on(blog))],
        [policy(["DNS Read"], on(owner.account)), not_blog, MANAGER],
    ):
        parent.call("POST", "/user/tokens", body(*policies))
    for policies in (
        [policy(["Zone Write"], on(shop))],
        [policy(["DNS Read"], on(blog))],
        [policy(["DNS Read"], on(elsewhere))],
        [policy(["DNS Read"], on(owner.account))],
        [policy(["DNS Read"], on(owner.account)), policy(["DNS Write"], on(blog), "deny")],
        [policy(["DNS Read"], EVERY_ZONE), not_blog],
        [policy(["Audit Logs Read"], on(owner.account))],
        [policy(["User Details Write"], ME)],
    ):
        assert "reach further" in parent.refusal("POST", "/user/tokens", body(*policies), status=403)["message"]


@pytest.mark.parametrize(
    ("ranges", "days", "status"),
    [
        ({"in": ["127.0.0.0/25"], "not_in": ["127.0.0.8/29"]}, 1, 200),
        ({"in": ["127.0.0.128/25"]}, 1, 200),
        ({"in": ["127.0.0.128/25"]}, 3, 403),
        ({"in": ["127.0.0.128/25"]}, None, 403),
        ({"in": ["127.0.0.0/24"]}, 1, 403),
        ({"in": ["127.0.0.0/23"], "not_in": ["127.0.0.9"]}, 1, 403),
        ({"in": ["::1"]}, 1, 403),
        ({"not_in": ["0.0.0.0/0"]}, 1, 403),
        ({}, 1, 403),
    ],
)
def test_a_token_hands_on_no_address_or_time_that_it_lacks(owner, ranges, days, status):
    own = {"condition": {"request_ip": {"in": ["127.0.0.0/24"], "not_in": ["127.0.0.9"]}}, "expires_on": in_days(2)}
    parent = holder_of(owner, "/user/tokens", MANAGER, **own)
    child = body(MANAGER, condition={"request_ip": ranges}, expires_on=days and in_days(days))
    assert parent.send("POST", "/user/tokens", child).status_code == status


@pytest.mark.parametrize("is_personal", [True, False])
def test_a_token_can_neither_widen_itself_nor_roll_a_wider_one(owner, is_personal):
    tokens = "/user/tokens" if is_personal else f"{owner.account}/tokens"
    manager = MANAGER if is_personal else policy(["Account API Tokens Write"], on(owner.account))
    wide = body(manager, policy(["DNS Write"], EVERY_ZONE))
    other = f"{tokens}/{owner.call('POST', tokens, wide)['id']}"
    parent = holder_of(owner, tokens, manager)
    itself = f"{tokens}/{parent.get(f'{tokens}/verify')['id']}"
    for path in (itself, other, f"{other}/value"):
        parent.refusal("PUT", path, wide, status=403)
    assert Api.with_token(parent.call("PUT", f"{itself}/value")).get(tokens)


def test_an_organizations_token_outlasts_its_maker_and_stays_inside(owner, stranger):
    shop, elsewhere = owner.add_zone("shop.test"), stranger.add_zone("far.test")
    member = owner.admit(stranger, "Super Administrator")
    holder = holder_of(stranger, f"{owner.account}/tokens", policy(["DNS Write"], EVERY_ACCOUNT))
    owner.call("DELETE", member)
    holder.call("POST", f"{shop}/dns_records", RECORD)
    actor = owner.get(f"{owner.account}/audit_logs")[0]["actor"]
    assert (actor["type"], actor["token_name"], actor["email"]) == ("account", "made", "")
    assert [zone["name"] for zone in holder.get("/zones")] == ["shop.test"]
    holder.refusal("GET", elsewhere, status=404)
    holder.refusal("GET", f"{stranger.account}/tokens/verify", status=404)
    holder.refusal("GET", "/user/tokens", status=403)


def test_an_organizations_policies_name_nothing_outside_it(owner, stranger):
    tokens, shop = f"{owner.account}/tokens", owner.add_zone("shop.test")
    for outside in (on(stranger.add_zone("far.test")), on(stranger.account), ME):
        assert owner.refusal("POST", tokens, body(policy(["DNS Read"], outside)))["source"]["pointer"] == "/policies"
    owner.refusal("POST", tokens, body(policy(["API Tokens Write"], EVERY_ACCOUNT)))
    created = owner.call("POST", tokens, body(policy(["DNS Read"], on(shop))))
    owner.call("DELETE", shop)
    owner.call("PUT", f"{tokens}/{created['id']}", {**created, "status": "disabled"})
    stranger.refusal("GET", f"{stranger.account}/tokens/{created['id']}", status=404)
    owner.refusal("GET", f"/user/tokens/{created['id']}", status=404)


def test_a_member_gives_an_organizations_token_only_what_they_hold(owner, stranger):
    tokens, shop, blog = f"{owner.account}/tokens", owner.add_zone("shop.test"), owner.add_zone("blog.test")
    role = {"name": "Keys", "permission_keys": ["organization_tokens:edit"]}
    keys = {"id": owner.call("POST", f"{owner.account}/roles", role)["id"]}
    owner.admit(stranger, keys, {"id": owner.role("DNS"), "zones": [shop.removeprefix("/zones/")]})
    browser = stranger.browser()
    theirs = f"{tokens}/{browser.call('POST', tokens, body(policy(['DNS Write'], on(shop))))['id']}"
    browser.call("PUT", f"{theirs}/value")
    for wider in (policy(["DNS Write"], on(blog)), policy(["DNS Write"], EVERY_ZONE), policy(["Zone Write"], on(shop))):
        browser.refusal("POST", tokens, body(wider), status=403)
        browser.refusal("PUT", theirs, body(wider), status=403)
        browser.refusal("PUT", f"{tokens}/{owner.call('POST', tokens, body(wider))['id']}/value", status=403)


def test_api_access_that_is_off_cannot_be_had_through_an_organizations_token(owner, stranger):
    tokens, reader = f"{owner.account}/tokens", body(policy(["Zone Read"], EVERY_ZONE))
    owner.admit(stranger, "Super Administrator", api_access_enabled=False)
    existing = f"{tokens}/{owner.call('POST', tokens, reader)['id']}"
    for method, path in (("POST", tokens), ("PUT", existing), ("PUT", f"{existing}/value")):
        assert stranger.browser().refusal(method, path, reader, status=403)["code"] == 9122


@pytest.mark.parametrize("term", ["ends_on", "ends_after_days_unused"])
def test_a_membership_cannot_be_outlasted_through_an_organizations_token(owner, stranger, term):
    tokens, reader = f"{owner.account}/tokens", policy(["Zone Read"], EVERY_ZONE)
    owner.admit(stranger, "Super Administrator", **{term: in_days(5) if term == "ends_on" else 5})
    stranger.call("POST", tokens, body(reader, expires_on=in_days(4)))
    stranger.refusal("POST", tokens, body(reader, expires_on=in_days(6)), status=403)
    stranger.refusal("POST", tokens, body(reader), status=403)
    stranger.refusal("PUT", f"{tokens}/{owner.call('POST', tokens, body(reader))['id']}/value", status=403)
    doorkeeper = body(policy(["Members Write"], EVERY_ACCOUNT), expires_on=in_days(4))
    assert "could lift" in stranger.refusal("POST", tokens, doorkeeper, status=403)["message"]
