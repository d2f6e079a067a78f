from django.test import Client

from selvedge.accounts.actions.tokens import TokenDraft, create_token
from selvedge.accounts.authentication import rates
from selvedge.accounts.policies import everything
from tests.support.api import Api, policy

READER = {"name": "reader", "policies": [policy(["Zone Read"], {"com.cloudflare.api.account.zone.*": "*"})]}


def statuses(caller, count):
    return [caller.send("GET", "/zones").status_code for _ in range(count)]


def test_a_users_tokens_share_one_limit_that_stops_nobody_else(owner, stranger, settings):
    second = Api.with_token(owner.call("POST", "/user/tokens", READER)["value"])
    own = [Api.with_token(owner.call("POST", f"{owner.account}/tokens", READER)["value"]) for _ in range(2)]
    settings.API_RATE_LIMIT = 4
    assert statuses(second, 2) == [200, 429]
    refused = owner.send("GET", "/zones")
    assert (refused.status_code, refused.json()["errors"][0]["code"]) == (429, 971)
    assert 1 <= int(refused["Retry-After"]) <= rates.WINDOW_SECONDS + 1
    for caller in (*own, stranger, owner.browser()):
        assert statuses(caller, 5) == [200, 200, 200, 200, 429]


def test_only_the_platform_can_exempt_a_token(owner, settings):
    asked = Api.with_token(owner.call("POST", "/user/tokens", READER | {"is_unmetered": True})["value"])
    _, secret = create_token(owner.user, TokenDraft("stack", everything()), is_unmetered=True, actor=owner.actor)
    settings.API_RATE_LIMIT = 1
    assert statuses(asked, 1) == [429]
    assert statuses(Api.with_token(secret), 3) == [200] * 3


def test_without_redis_there_is_no_limit(owner, settings, tmp_path):
    settings.API_RATE_LIMIT, settings.REDIS_URL = 1, f"unix://{tmp_path}/gone"
    assert statuses(owner, 3) == [200] * 3
    assert statuses(Api.with_token("x" * 40), 1) == [403]


def test_bad_credentials_are_limited_by_address_and_block_no_good_ones(owner, monkeypatch):
    def calling_from(address, secret):
        return Api(Client(headers={"Authorization": f"Bearer {secret}"}, REMOTE_ADDR=address))

    monkeypatch.setattr(rates, "MAX_FAILURES", 2)
    good = owner.call("POST", "/user/tokens", READER)["value"]
    assert statuses(calling_from("2001:db8:1::1", "x" * 40), 3) == [403, 403, 429]
    assert statuses(calling_from("2001:db8:1::2", "x" * 40), 1) == [429]
    assert statuses(calling_from("2001:db8:2::1", "x" * 40), 1) == [403]
    assert statuses(calling_from("2001:db8:1::1", good), 3) == [200] * 3
