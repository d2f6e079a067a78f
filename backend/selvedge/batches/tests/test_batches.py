import pytest

from selvedge.changes.models import Change
from selvedge.rules.tests.rulesets import CUSTOM, entrypoint, rule
from tests.support.api import policy


def write(method, path, body=None):
    return {"method": method, "path": path, "body": body}


def record(name, content="192.0.2.1"):
    return write("POST", "/dns_records", {"name": name, "type": "A", "content": content})


STRICT = write("PATCH", "/settings/ssl", {"value": "strict"})


@pytest.fixture
def zone(owner):
    return owner.add_zone("shop.test")


def test_writes_are_one_change_and_may_refer_to_what_earlier_ones_create(owner, zone):
    made_up, earlier = "a" * 32, Change.objects.count()
    ruleset = {"id": made_up, "name": "Shared", "kind": "custom", "phase": CUSTOM, "rules": [rule()]}
    writes = [
        record("www"),
        STRICT,
        STRICT,
        write("POST", "/rulesets", ruleset),
        write("PUT", entrypoint(""), {"rules": [rule("true", "execute", {"id": made_up})]}),
    ]
    tried = owner.send("POST", f"{zone}/batch", {"writes": writes}, query_params={"dry_run": "true"})
    assert ("Selvedge-Change" in tried, Change.objects.count()) == (False, earlier)
    assert owner.get(f"{zone}/dns_records") == []

    done = owner.send("POST", f"{zone}/batch", {"writes": writes})
    result = done.json()["result"]
    assert Change.objects.count() == earlier + 1
    assert [bool(each["edits"]) for each in result["writes"]] == [True, True, False, True, True]
    assert owner.get(entrypoint(zone))["rules"][0]["action_parameters"] == {"id": result["writes"][3]["id"]}
    summary = Change.objects.get(id=done["Selvedge-Change"]).summary
    assert summary == result["summary"] == tried.json()["result"]["summary"]
    assert "www.shop.test" in summary
    assert "; set the SSL mode to " in summary


def test_a_refusal_points_at_its_write_and_saves_nothing(owner, zone):
    dns = owner.token(policy(["DNS Write"], {"com.cloudflare.api.account.zone.*": "*"}))
    fetched = write("PUT", "/custom_pages/waf_block", {"state": "customized", "url": "http://127.0.0.1:9/"})
    unoffered = [write("DELETE", ""), write("POST", "/batch"), write("POST", "/transfer"), write("POST", "/settings")]
    for caller, last, status, pointer in (
        (owner, record("b", "192.0.2.256"), 400, "/writes/1/body/content"),
        (owner, write("PATCH", "/settings/ssl", {"value": "loose"}), 400, "/writes/1/body/value"),
        (owner, write("DELETE", f"/dns_records/{'f' * 32}"), 404, "/writes/1"),
        (owner, fetched, 400, "/writes/1/body/url"),
        (dns, STRICT, 403, "/writes/1"),
        *((owner, each, 400, "/writes/1") for each in unoffered),
    ):
        refusal = caller.refusal("POST", f"{zone}/batch", {"writes": [record("a"), last]}, status=status)
        assert refusal["source"]["pointer"] == pointer
    assert owner.get(f"{zone}/dns_records") == []
    assert dns.call("POST", f"{zone}/batch", {"writes": [record("a")]})["writes"][0]["edits"] == 1


def test_an_edit_since_the_revision_stops_a_batch_and_a_purge_does_not(owner, zone):
    read = owner.get(f"{zone}/revision")
    owner.call("POST", f"{zone}/purge_cache", {"purge_everything": True})
    owner.call("POST", f"{zone}/batch", {**read, "writes": [record("a")]})
    owner.refusal("POST", f"{zone}/batch", {**read, "writes": [record("b")]}, status=412)
