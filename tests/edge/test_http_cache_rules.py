"""Cache rules and settings, from the API's words to what a running edge stores and shares."""

import time
from copy import deepcopy

from selvedge.caching.tests.rules import cache_rule, fixed, keyed
from selvedge.contract import edge_pb2
from selvedge.contract.cache_pb2 import CachePolicy
from tests.edge.cache_scopes import POLICY_KEY, cache_policy
from tests.edge.firewall_scopes import on

pytest_plugins = ["tests.edge.purged_site"]

SILENT = {"Reply-Cache-Control": "public"}


def test_each_matching_rule_sets_its_part_and_the_last_wins(shop):
    by_status = [{"status_code": 418, "value": 60}, {"status_code_range": {"from": 400}, "value": -1}]
    shop.change(
        cache_policy(
            cache_rule('http.cookie eq ""', cache=True),
            cache_rule(on("/live"), cache=False),
            cache_rule(on("/fixed"), edge_ttl=fixed(60, status_code_ttl=by_status), browser_ttl=fixed(5)),
            cache_rule(on("/fixed/unkept"), browser_ttl={"mode": "bypass"}),
            cache_rule(on("/told"), edge_ttl={"mode": "bypass_by_default"}),
            cache_rule(on("/armed"), cache_key={"cache_deception_armor": True}),
            least_browser_ttl=1000,
        )
    )
    for cached, *request in (
        (True, "/page"),
        (False, "/page2", {"Cookie": "session=1"}),
        (False, "/live.css"),
        (True, "/fixed/a", {"Reply-Cache-Control": "max-age=0"}),
        (True, "/fixed/teapot", {"Reply-Status": "418"}),
        (False, "/fixed/missing", {"Reply-Status": "404"}),
        (True, "/silent", SILENT),
        (False, "/told/silent", SILENT),
        (True, "/told/a"),
        (True, "/armed/a.css"),
        (False, "/armed/account.css", {"Reply-Content-Type": "text/html"}),
    ):
        assert shop.is_cached(*request) == cached, request
    assert "max-age=1000" in shop.fetch("/page").headers["Cache-Control"]
    assert "max-age=5000" in shop.fetch("/long", {"Reply-Cache-Control": "max-age=5000"}).headers["Cache-Control"]
    assert shop.fetch("/fixed/a").headers["Cache-Control"].endswith("max-age=5")
    assert "no-store" in shop.fetch("/fixed/unkept").headers["Cache-Control"]


def test_the_level_and_development_mode_leave_what_is_stored_alone(shop):
    plain = shop.body("/a.css")
    shop.change(cache_policy(level=CachePolicy.IGNORE_QUERY))
    assert shop.body("/a.css?one") == shop.body("/a.css?two")
    shop.change(cache_policy(cache_rule(on("/b"), cache=True), level=CachePolicy.NO_QUERY))
    assert [shop.is_cached(target) for target in ("/a.css?one", "/b.css?one")] == [False, True]
    shop.change(cache_policy(development_mode_until=int(time.time()) + 3600))
    assert not shop.is_cached("/a.css")
    shop.change(cache_policy(development_mode_until=int(time.time()) - 1))
    assert shop.body("/a.css") == plain


def test_requests_share_an_object_only_if_no_origin_could_tell_them_apart_by_what_the_key_names(shop):
    """In each case, the requests of a group share one, and no two groups do."""
    agents = ("(iPhone) Mobile", "(Linux; Android 14) Mobile", "(iPad) Mobile", "(Linux; Android 14)", "curl")
    phone, android, ipad, tablet, desktop = ({"User-Agent": each, "CF-Device-Type": "forged"} for each in agents)
    cases = [
        (
            keyed(query_string={"include": {"list": ["v"]}}),
            [["", "?x=1"], ["?v=1", "?x=2&v=1&"], ["?%76=1"], ["?V=1"], ["?v[]=1"], ["?x=1;v=1"]],
        ),
        (keyed(query_string={"exclude": {"list": ["utm"]}}), [["", "?utm=1"], ["?a&utm=1", "?a"], ["?utm=1;a"]]),
        (keyed(query_string={"exclude": {"all": True}}), [["", "?a", "?a;b"]]),
        (
            cache_rule(cache_key={"ignore_query_strings_order": True}),
            [["?a=1&b&a=2", "?b&a=1&a=2"], ["?a=2&a=1&b"], ["?%61=1&a=2"], ["?a=2&%61=1"]],
        ),
        (
            keyed(header={"include": ["X-A", "X-B"], "exclude_origin": False}),
            [[{}, {"X-C": "1"}], [{"X-A": "1"}, {"x-a": "1"}], [{"X-B": "1"}], [{"X_A": "1"}], [{"Origin": "1"}]],
        ),
        (
            keyed(header={"check_presence": ["X-A"], "contains": {"Accept": ["webp"]}}),
            [[{}, {"Accept": "png"}], [{"X-A": "1"}, {"X-A": ""}], [{"Accept": "image/webp"}, {"Accept": "webp,*"}]],
        ),
        (
            keyed(cookie={"include": ["a"], "check_presence": ["s"]}),
            [
                [{"Cookie": cookie} for cookie in group]
                for group in (["b=1", "aa=1"], ["a=1", "b=2; a=1"], ["a=1; a=2"], ["%61=1"], ["s=1", "s=2"])
            ],
        ),
        (
            keyed(user={"lang": True}),
            [[{"Accept-Language": "de, en"}, {"Accept-Language": "de;q=1"}], [{"Accept-Language": "en, de"}], [{}]],
        ),
        (cache_rule(cache_key={"cache_by_device_type": True}), [[phone, android], [ipad, tablet], [desktop]]),
    ]
    seen = set()
    for rule, groups in cases:
        shop.change(cache_policy(rule))
        for group in groups:
            bodies = {
                shop.body(f"/a.css{each}") if isinstance(each, str) else shop.body("/a.css", each) for each in group
            }
            assert (len(bodies), bodies & seen) == (1, set()), group
            seen |= bodies
    assert [each.headers.get_all("CF-Device-Type") for each in shop.requests[-3:]] == [
        ["mobile"],
        ["tablet"],
        ["desktop"],
    ]


def test_a_policy_with_a_part_that_the_edge_would_ignore_is_refused(shop):
    unknown_field = b"\xf8\x01\x01"
    for spoil in (
        lambda policy: policy.MergeFromString(unknown_field),
        lambda policy: policy.rules[0].key.MergeFromString(unknown_field),
        lambda policy: policy.rules[0].key.parameters.append(b""),
        lambda policy: policy.rules[0].browser_ttl.by_status.add(first=200, last=200),
        lambda policy: setattr(policy.rules[0].edge_ttl, "mode", "BYPASS"),
    ):
        policy = CachePolicy.FromString(cache_policy(cache_rule(cache=True))[POLICY_KEY])
        spoil(policy)
        (result,) = shop.edge.offer(deepcopy(shop.zone).delta({POLICY_KEY: policy.SerializeToString()}))
        assert result.outcome == edge_pb2.Result.REFUSED
