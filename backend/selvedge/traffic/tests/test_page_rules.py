"""Saving forwarding page rules. tests/stack/test_traffic.py has the edges obey them."""

from selvedge.traffic.page_rules import actions
from selvedge.traffic.tests.rules import page_rule
from tests.support.api import policy

PATTERN, URL = "/targets/0/constraint/value", "/actions/0/value/url"


def test_a_rule_reads_back_as_written_and_the_list_is_in_running_order(owner):
    rules = f"{owner.add_zone('shop.test')}/pagerules"
    written = [page_rule("Shop.test/*"), page_rule("shop.test/a"), page_rule("*shop.test*", priority=2, status=None)]
    wide, narrow, first = made = [owner.call("POST", rules, each) for each in written]
    assert ({name: wide[name] for name in written[0]}, first["status"]) == (written[0], "disabled")
    assert owner.get(rules) == made[::-1]
    assert owner.get(rules, status="active", order="priority", direction="asc") == [wide, narrow]

    path = f"{rules}/{first['id']}"
    patched = owner.call("PATCH", path, {"status": "active"})
    assert (patched["priority"], patched["targets"], owner.get(path)) == (2, first["targets"], patched)
    assert owner.call("PUT", path, page_rule("shop.test"))["priority"] == 1
    owner.call("DELETE", path)
    owner.refusal("GET", path, status=404)

    of_dns = owner.token(policy(["DNS Write"], {"com.cloudflare.api.account.zone.*": "*"}))
    assert of_dns.get(rules, status="active") == []


def test_a_faulty_rule_is_refused_with_its_place_and_cause(owner, monkeypatch):
    rules = f"{owner.add_zone('shop.test')}/pagerules"
    elsewhere = ("other.test/*", "myshop.test/", "shop.test.other.test/", "shop.test:8080/", "/old", "*")
    cases = [
        *((page_rule(pattern), PATTERN, "a host in shop.test") for pattern in elsewhere),
        *((page_rule(f"shop.test/{stars}"), PATTERN, "8 stars") for stars in ("**", "*/" * 9)),
        (page_rule("ftp://shop.test/"), PATTERN, "http or https"),
        (page_rule("shop.test/#top"), PATTERN, "follows a #"),
        (page_rule("shop.test/" + "\u00e9" * 200), PATTERN, "1,000 bytes"),
        (page_rule("shop.test/*", "https://example.test/$2"), URL, "no star for $2"),
        (page_rule("shop.test/", "example.test"), URL, "scheme"),
        (page_rule("shop.test/", "https://a.test/\r\nX: 1"), URL, "one line"),
        (page_rule("shop.test/", status_code=200), "/actions/0/value/status_code", "301, 302"),
        (page_rule("shop.test/", actions=[{"id": "cache_level", "value": "bypass"}]), "/actions/0/id", "only forward"),
        (page_rule("shop.test/", targets=[]), "/targets", "at least 1"),
    ]
    for faulty, pointer, words in cases:
        error = owner.refusal("POST", rules, faulty)
        assert (error["source"]["pointer"], words in error["message"]) == (pointer, True), error
    monkeypatch.setattr(actions, "MAX_PAGE_RULES", 1)
    owner.call("POST", rules, page_rule("shop.test/" + "a" * 989 + "*", "/" + '"$1$' * 374))
    assert "at most 1 page rules" in owner.refusal("POST", rules, page_rule("shop.test/"))["message"]
    assert len(owner.get(rules)) == 1
