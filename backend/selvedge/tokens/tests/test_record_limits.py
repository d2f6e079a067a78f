from uuid import UUID

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from selvedge.accounts.actors import actor_for_token
from selvedge.accounts.models import ApiToken
from selvedge.api.errors import Forbidden
from selvedge.changes.models import Change
from selvedge.history.actions import undo
from tests.support.api import Api, policy

EVERY_ZONE = {"com.cloudflare.api.account.zone.*": "*"}
ACME = {"name": "_acme-challenge.*", "types": ["TXT"]}
CHALLENGE = {"name": "_acme-challenge.www.shop.test", "type": "TXT", "content": "proof", "ttl": 120}
PRIVATE = {"name": "internal", "type": "TXT", "content": "not for certbot"}


def limited(*limits, groups=("DNS Write",)):
    return {"name": "limited", "policies": [policy(groups, EVERY_ZONE)], "record_limits": limits}


@pytest.fixture
def records(owner):
    return f"{owner.add_zone('shop.test')}/dns_records"


@pytest.fixture
def certbot(owner):
    return Api.with_token(owner.call("POST", "/user/tokens", limited(ACME))["value"])


def upload(caller, records, text):
    return caller.client.post(f"/client/v4{records}/import", {"file": SimpleUploadedFile("zone", text.encode())})


def test_certbots_calls_work(records, certbot):
    assert f"/zones/{certbot.get('/zones', name='shop.test', per_page=1)[0]['id']}/dns_records" == records
    certbot.call("POST", records, CHALLENGE)
    assert certbot.refusal("POST", records, CHALLENGE)["code"] == 81058
    exact = {"name.exact": CHALLENGE["name"], "content.exact": "proof"}
    [found] = certbot.get(records, type="TXT", per_page=1, **exact)
    certbot.call("DELETE", f"{records}/{found['id']}")


def test_no_way_of_writing_reaches_another_record(owner, records, certbot):
    other, own = owner.call("POST", records, PRIVATE)["id"], certbot.call("POST", records, CHALLENGE)["id"]
    before = owner.get(records)
    for outside in (PRIVATE, PRIVATE | {"name": "new"}, CHALLENGE | {"type": "CNAME", "content": "evil.test"}):
        certbot.refusal("POST", records, outside, status=403)
        for method, operation in (("PUT", "puts"), ("PATCH", "patches")):
            certbot.refusal(method, f"{records}/{own}", outside, status=403)
            certbot.refusal("POST", f"{records}/batch", {operation: [{"id": own, **outside}]}, status=403)
        batch = {"posts": [CHALLENGE | {"content": "second"}, outside]}
        assert certbot.refusal("POST", f"{records}/batch", batch, status=403)["source"]["pointer"] == "/posts/1"
    for method, operation in (("PUT", "puts"), ("PATCH", "patches"), ("DELETE", "deletes")):
        certbot.refusal(method, f"{records}/{other}", CHALLENGE, status=404)
        certbot.refusal("POST", f"{records}/batch", {operation: [{"id": other, **CHALLENGE}]}, status=404)
    refused = upload(certbot, records, '_acme-challenge TXT "a"\ninternal TXT "not for certbot"\n')
    assert (refused.status_code, refused.json()["errors"][0]["message"][:8]) == (403, "line 2: ")
    assert owner.get(records) == before
    assert upload(certbot, records, '_acme-challenge TXT "a"\n').json()["result"]["recs_added"] == 1


def test_an_edit_that_comes_by_no_dns_route_is_held_to_the_limits_too(owner, records, certbot):
    change = Change.objects.get(id=UUID(owner.send("POST", records, PRIVATE)["Selvedge-Change"]))
    with pytest.raises(Forbidden, match="not for TXT records"):
        undo(change, actor=actor_for_token(ApiToken.objects.get(name="limited")))


def test_no_way_of_reading_shows_another_record(owner, records, certbot):
    added = owner.send("POST", records, PRIVATE)
    other = f"{records}/{added.json()['result']['id']}"
    own_change = certbot.send("POST", records, CHALLENGE)["Selvedge-Change"]
    listed = certbot.send("GET", records, query_params={"match": "any", "name": "internal.shop.test", "type": "TXT"})
    assert listed.json()["result_info"]["total_count"] == 1
    certbot.refusal("GET", other, status=404)
    certbot.refusal("PATCH", other, {}, status=404)
    certbot.refusal("PATCH", other, {}, headers={"If-Match": '"stale"'}, status=404)
    certbot.refusal("GET", f"{owner.account}/changes/{added['Selvedge-Change']}", status=404)
    assert certbot.get(f"{owner.account}/changes/{own_change}")["id"] == own_change
    for path in (records, f"{records}/export", f"{owner.account}/changes"):
        text = certbot.send("GET", path).content
        assert b"_acme-challenge" in text
        assert b"internal" not in text


NAMES = ["@", "dev", "a.dev", "b.a.dev", "*.dev", r"a\.dev", "predev", "_acme-challenge", "_acme-challenge.a.dev"]


@pytest.mark.parametrize(
    ("pattern", "matched"),
    [
        ("*", NAMES),
        ("Shop.test.", ["@"]),
        ("dev.shop.test", ["dev"]),
        ("*.dev.shop.test", ["a.dev", "b.a.dev", "*.dev", "_acme-challenge.a.dev"]),
        (r"\*.dev.shop.test", ["*.dev"]),
        ("a.*", ["a.dev"]),
        ("_acme-challenge.*", ["_acme-challenge", "_acme-challenge.a.dev"]),
        ("_acme-challenge.*.shop.test", ["_acme-challenge.a.dev"]),
    ],
)
def test_a_pattern_means_the_same_for_reading_and_for_writing(owner, records, pattern, matched):
    holder = Api.with_token(owner.call("POST", "/user/tokens", limited({"name": pattern, "types": ["*"]}))["value"])
    ids = {name: owner.call("POST", records, PRIVATE | {"name": name})["id"] for name in NAMES}
    assert {record["id"] for record in holder.get(records)} == {ids[name] for name in matched}
    writes = {name: holder.send("POST", records, PRIVATE | {"name": name, "content": "x"}) for name in NAMES}
    assert [name for name, response in writes.items() if response.status_code == 200] == matched


@pytest.mark.parametrize(
    "limit",
    [
        *({"name": name, "types": ["A"]} for name in ("*.*", "web*.shop.test", "home", "a..test", r"a\.b.test", ".")),
        {"name": "*", "types": ["TEXT"]},
        {"name": "*", "types": []},
        {"name": "*", "type": "TXT"},
    ],
)
def test_a_limit_that_would_not_mean_what_it_says_is_refused(owner, limit):
    assert owner.refusal("POST", "/user/tokens", limited(limit))["source"]["pointer"].startswith("/record_limits/0/")


def test_limits_stay_until_an_edit_clears_them_and_allow_only_dns(owner):
    owner.refusal("POST", "/user/tokens", limited(ACME, groups=["DNS Write", "Zone Write"]))
    path = f"/user/tokens/{owner.call('POST', '/user/tokens', limited(ACME))['id']}"
    unaware = {"name": "renamed", "policies": [policy(["DNS Read"], EVERY_ZONE)]}
    assert owner.call("PUT", path, unaware)["record_limits"] == [ACME]
    wider = unaware | {"policies": [policy(["Zone Write"], EVERY_ZONE)]}
    assert "not Zone Write" in owner.refusal("PUT", path, wider)["message"]
    assert owner.call("PUT", path, wider | {"record_limits": []})["record_limits"] == []
