import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from selvedge.accounts.actions import tokens as actions
from selvedge.accounts.models import ApiKey, ApiToken, SignIn
from tests.support.api import Api, policy

EVERY_ZONE = {"com.cloudflare.api.account.zone.*": "*"}
READER = {"name": "reader", "policies": [policy(["Zone Read"], EVERY_ZONE)]}


def test_a_secret_is_shown_once_and_stored_nowhere(owner):
    created = owner.call("POST", "/user/tokens", READER)
    assert re.fullmatch(r"[0-9A-Za-z_-]{40,80}", created["value"])
    assert created["policies"][0]["permission_groups"][0]["name"] == "Zone Read"
    assert "value" not in owner.get(f"/user/tokens/{created['id']}")
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT count(*) FROM {table} t WHERE strpos(t::text, %s) > 0", [created["value"]])
            assert cursor.fetchone() == (0,), table


def test_a_token_works_until_it_is_disabled_or_deleted(owner):
    created = owner.call("POST", "/user/tokens", READER)
    path, holder = f"/user/tokens/{created['id']}", Api.with_token(created["value"])
    assert holder.get("/user/tokens/verify")["status"] == "active"
    assert owner.get(path)["last_used_on"]
    owner.call("PUT", path, {**created, "status": "disabled"})
    assert owner.call("PUT", path, READER)["status"] == "disabled"
    assert holder.refusal("GET", "/zones", status=403)["code"] == 9109
    owner.call("PUT", path, {**READER, "status": "active"})
    assert holder.get("/zones") == []
    owner.call("DELETE", path)
    assert holder.refusal("GET", "/user/tokens/verify", status=401)["code"] == 1000


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ({"expires_on": "2020-01-01T00:00:00Z"}, "expired"),
        ({"not_before": "2999-01-01T00:00:00Z"}, "not valid yet"),
        ({"condition": {"request_ip": {"in": ["2001:db8::/32"]}}}, "from 127.0.0.1"),
        ({"condition": {"request.ip": {"in": ["198.51.100.0/24"]}}}, "from 127.0.0.1"),
        ({"condition": {"request_ip": {"in": ["127.0.0.0/8"], "not_in": ["127.0.0.1"]}}}, "from 127.0.0.1"),
        ({"condition": {"request_ip": {"not_in": ["::ffff:127.0.0.0/120"]}}}, "from 127.0.0.1"),
    ],
)
def test_a_token_keeps_to_its_time_and_place(owner, limit, cause):
    holder = Api.with_token(owner.call("POST", "/user/tokens", READER | limit)["value"])
    forged = {"X-Forwarded-For": "198.51.100.1"}
    assert cause in holder.refusal("GET", "/zones", headers=forged, status=403)["message"]


def test_a_zone_token_cannot_make_tokens_or_read_its_owner(owner):
    holder = owner.token(policy(["Zone Write", "API Tokens Write", "User Details Read"], EVERY_ZONE))
    assert holder.refusal("POST", "/user/tokens", READER, status=403)["code"] == 10000
    holder.refusal("GET", "/user", status=403)


def test_another_users_token_does_not_exist(owner, stranger):
    path = f"/user/tokens/{owner.call('POST', '/user/tokens', READER)['id']}"
    for method in ("GET", "PUT", "DELETE"):
        stranger.refusal(method, path, READER, status=404)


@pytest.mark.parametrize(
    ("change", "pointer"),
    [
        ({"resources": {"com.cloudflare.api.account.zone.shop": "*"}}, "/policies/0/resources"),
        ({"resources": {"com.cloudflare.api.account.*": {"anything": "*"}}}, "/policies/0/resources"),
        ({"permission_groups": [{"id": "f" * 32}]}, "/policies/0/permission_groups/0/id"),
        ({"effect": "maybe"}, "/policies/0/effect"),
    ],
)
def test_a_policy_that_would_not_be_enforced_is_refused(owner, change, pointer):
    body = {"name": "odd", "policies": [READER["policies"][0] | change]}
    assert owner.refusal("POST", "/user/tokens", body)["source"]["pointer"] == pointer


def test_bad_credentials_get_the_codes_that_clients_know(db):
    malformed = Api.with_token("too short").refusal("GET", "/zones")
    assert (malformed["code"], malformed["error_chain"][0]["code"]) == (6003, 6111)
    assert Api.with_token("x" * 40).refusal("GET", "/zones", status=403)["code"] == 9109


def test_rolling_ends_the_old_secret_at_once(owner):
    created = owner.call("POST", "/user/tokens", READER)
    rolled = owner.call("PUT", f"/user/tokens/{created['id']}/value", {})
    assert Api.with_token(rolled).get("/user/tokens/verify")["id"] == created["id"]
    Api.with_token(created["value"]).refusal("GET", "/zones", status=403)


def test_only_a_browser_is_asked_for_proof_and_never_to_revoke(owner):
    stale = owner.browser(proved_on=timezone.now() - timedelta(hours=1))
    for tokens in ("/user/tokens", f"{owner.account}/tokens"):
        path = f"{tokens}/{owner.call('POST', tokens, READER)['id']}"
        for method, where in (("POST", tokens), ("PUT", path), ("PUT", f"{path}/value")):
            assert stale.refusal(method, where, READER, status=403)["code"] == 9120
            owner.call(method, where, READER)
            owner.browser().call(method, where, READER)
        stale.call("DELETE", path)
    assert stale.refusal("PUT", "/user/api_key", status=403)["code"] == 9120


def with_key(email, key):
    return Api(Client(headers={"X-Auth-Email": email, "X-Auth-Key": key}, enforce_csrf_checks=True))


def test_a_key_acts_as_its_user_until_it_is_rolled_or_revoked(owner):
    browser = owner.browser()
    assert browser.get("/user/api_key") == {"key": None}
    first = browser.call("PUT", "/user/api_key")
    assert re.fullmatch(r"[0-9A-Za-z_-]{37,60}", first)
    holder = with_key("Owner@example.test", first)
    holder.call("POST", "/zones", {"name": "shop.test"})
    actor = owner.get(f"{owner.account}/audit_logs")[0]["actor"]
    assert (actor["email"], actor["context"]) == ("owner@example.test", "api_key")
    assert browser.get("/user/api_key")["key"]["last_used_on"]
    for method in ("GET", "PUT", "DELETE"):
        holder.refusal(method, "/user/api_key", status=403)

    second = with_key(owner.user.email, browser.call("PUT", "/user/api_key"))
    assert holder.refusal("GET", "/zones", status=403)["code"] == 9103
    assert len(second.get("/zones")) == 1
    browser.call("DELETE", "/user/api_key")
    second.refusal("GET", "/zones", status=403)
    browser.refusal("DELETE", "/user/api_key", status=404)


def test_a_bad_key_gets_the_codes_that_clients_know(owner, stranger):
    key, token = owner.browser().call("PUT", "/user/api_key"), owner.call("POST", "/user/tokens", READER)["value"]
    for email, secret, code in ((owner.user.email, "short", 6103), ("", key, 6102)):
        malformed = with_key(email, secret).refusal("GET", "/zones")
        assert (malformed["code"], malformed["error_chain"][0]["code"]) == (6003, code)
    for email, secret in ((stranger.user.email, key), (owner.user.email, token)):
        assert with_key(email, secret).refusal("GET", "/zones", status=403)["code"] == 9103
    Api.with_token(key).refusal("GET", "/zones", status=403)


def test_a_key_stops_where_api_access_is_off(owner, stranger):
    zone = owner.add_zone("shop.test")
    owner.admit(stranger, "DNS", api_access_enabled=False)
    holder = with_key(stranger.user.email, stranger.browser().call("PUT", "/user/api_key"))
    assert holder.refusal("GET", zone, status=403)["code"] == 9122


@pytest.mark.parametrize("credential", ["sign-in", "key", "token"])
def test_a_request_whose_credential_ends_while_it_waits_for_the_lock_gets_no_secret(owner, monkeypatch, credential):
    path = f"/user/tokens/{owner.call('POST', '/user/tokens', READER)['id']}"
    browser = owner.browser()
    caller, end = {
        "sign-in": (browser, SignIn.objects.all().delete),
        "key": (with_key(owner.user.email, browser.call("PUT", "/user/api_key")), ApiKey.objects.all().delete),
        "token": (owner, lambda: ApiToken.objects.filter(name="everything").update(enabled=False)),
    }[credential]
    changing = actions.changing
    monkeypatch.setattr(actions, "changing", lambda *owners, actor: (end(), changing(*owners, actor=actor))[1])
    attempts = [("POST", "/user/tokens"), ("PUT", path), ("PUT", f"{path}/value")]
    # A refusal rolls the ending back with it, except for the key's route, which therefore comes last.
    for method, where in attempts + [("PUT", "/user/api_key")] * (caller is browser):
        assert "just been ended" in caller.refusal(method, where, READER, status=403)["message"]
