"""Rate limits on a running edge. How windows slide is tested on the counters themselves, with a clock of their own."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from selvedge.contract import firewall_pb2 as pb
from selvedge.contract.events_pb2 import Verdict
from tests.edge.firewall_scopes import firewall, group, on, rate_limit, rule
from tests.edge.guarded_site import TRUSTED_PROXY
from tests.support.waiting import wait_for

pytest_plugins = ["tests.edge.firewall_fixtures"]

HOUR = 3600


def test_what_is_over_the_limit_gets_429_and_is_told_when_to_return(site):
    site.set(limits=[limit := rate_limit(on("/signin"), 2, period=HOUR)])
    assert site.statuses("/", "/", "/", "/signin", "/signin") == [200] * 5
    response = site.fetch("/signin")
    assert (response.status, response["CF-Ray"].encode() in response.body) == (429, True)
    assert HOUR * 0.9 < int(response["Retry-After"]) <= HOUR * 1.05
    assert [(verdict.source, verdict.rule_id) for verdict in site.verdicts(response)] == [
        (Verdict.RATE_LIMIT, limit.id)
    ]
    assert (site.fetch()["Retry-After"], site.origin.targets.count("/signin")) == (None, 2)


def test_a_response_of_the_rules_own_also_says_when_to_return(site):
    limit = rate_limit("true", 1)
    limit.response.MergeFrom(pb.BlockResponse(status=420, content=b"calm down"))
    site.set(limits=[limit])
    _, response = site.fetch(), site.fetch()
    assert (response.status, response.body, int(response["Retry-After"]) > 0) == (420, b"calm down", True)


@pytest.mark.parametrize(
    ("characteristic", "first", "same", "other"),
    [
        ("ip.src", ["/"], ["/b"], ["/", "X-Forwarded-For: 10.0.0.1"]),
        (
            "ip.src",
            ["/", "X-Forwarded-For: fd00::1"],
            ["/", "X-Forwarded-For: fd00::2:1"],
            ["/", "X-Forwarded-For: fd00:0:0:1::1"],
        ),
        ('http.request.headers["x-key"]', ["/", "X-Key: a"], ["/b", "x-KEY: a"], ["/", "X-Key: b"]),
        ('http.request.headers["x-key"]', ["/"], ["/b"], ["/", "X-Key: "]),
        (
            'http.request.headers["x-key"]',
            ["/", f"X-Key: {'k' * 9000}a"],
            ["/b", f"X-Key: {'k' * 9000}a"],
            ["/", f"X-Key: {'k' * 9000}b"],
        ),
        ('http.request.cookies["id"]', ["/", "Cookie: id=1"], ["/", "Cookie: a=2; id=1"], ["/", "Cookie: id=2"]),
        ("http.request.uri.path", ["/a"], ["/b/../%61?c"], ["/b"]),
    ],
    ids=["address", "IPv6 network", "header", "missing header", "long header", "cookie", "path"],
)
def test_requests_count_together_if_their_characteristics_agree(site, characteristic, first, same, other):
    site.set(limits=[rate_limit("true", 1, by=[characteristic])])
    assert [site.status(*request, source=TRUSTED_PROXY) for request in (first, same, other)] == [200, 429, 200]


def test_characteristics_do_not_run_into_one_another(one_site):
    one_site.set(limits=[rate_limit("true", 1, by=[f'http.request.uri.args["{name}"]' for name in "ab"])])
    assert one_site.statuses("/?a=12&b=3", "/?a=1&b=23", "/?a=1&a=2&b=3", "/?b=3&a=12") == [200, 200, 200, 429]


def test_a_characteristic_may_come_from_the_body(site):
    site.set(limits=[rate_limit("true", 1, by=['http.request.body.form["user"]'])])
    form = "Content-Type: application/x-www-form-urlencoded"
    assert [site.status("/", form, body=body) for body in (b"user=a", b"x=1&user=a", b"user=b")] == [200, 429, 200]


def test_one_expression_fills_the_counter_and_the_other_says_what_it_stops(site):
    site.set(limits=[rate_limit(on("/shop"), 1, counting=on("/trap"))])
    assert site.statuses("/shop", "/shop", "/trap", "/shop", "/trap", "/shop", "/") == [200] * 5 + [429, 200]


def test_only_the_responses_that_the_counting_expression_names_are_counted(site):
    counting = 'http.response.code eq 401 and http.x_forwarded_for eq "a" and http.request.body.raw eq "guess"'
    site.set(limits=[rate_limit("true", 1, counting=counting)])

    def attempt(status, body=b"guess"):
        return site.status("/", f"X-Status: {status}", "X-Forwarded-For: a", body=body)

    assert [attempt(200), attempt(200), attempt(401, b"other"), attempt(401, b"other")] == [200, 200, 401, 401]
    assert [attempt(401), attempt(401), attempt(200)] == [401, 401, 429]


def test_a_response_may_carry_a_score_that_the_visitor_does_not_get(site):
    site.set(limits=[rate_limit("true", 10, score_header="X-Cost")])
    responses = [site.fetch("/", f"X-Field: x-cost: {cost}") for cost in (6, "many", -1, 4, 1, 0)]
    assert [(response.status, response["X-Cost"]) for response in responses] == [(200, None)] * 5 + [(429, None)]


def test_a_mitigation_outlasts_the_period(one_site):
    brief = rate_limit(on("/brief"), 1, period=1)
    one_site.set(limits=[brief, rate_limit(on("/long"), 1, period=1, mitigation_seconds=HOUR)])
    for path in ("/long", "/brief"):
        wait_for(lambda path=path: one_site.status(path) == 429, pause=0)
    wait_for(lambda: one_site.status("/brief") == 200, pause=0.2)
    response = one_site.fetch("/long")
    assert (response.status, int(response["Retry-After"]) > HOUR * 0.9) == (429, True)


def test_the_count_is_exact_across_cores(one_site):
    one_site.set(limits=[rate_limit("true", 25)])
    with ThreadPoolExecutor(8) as pool:
        assert Counter(pool.map(one_site.status, ["/"] * 80)) == {200: 25, 429: 55}
    assert len(one_site.origin.requests) == 25


def test_counts_survive_an_edit_unless_the_counters_id_changes(one_site):
    one_site.set(limits=[rate_limit("true", 1, counter_id=b"first")])
    assert one_site.status() == 200
    one_site.set(rule(on("/staff")), limits=[rate_limit("true", 2, counter_id=b"first")])
    assert one_site.statuses("/", "/") == [200, 429]
    one_site.set(limits=[rate_limit("true", 2, counter_id=b"second")])
    assert one_site.status() == 200


def test_an_organizations_limit_counts_each_zone_apart(one_site):
    sibling = one_site.neighbour(is_sibling=True)
    one_site.change_organization(firewall(limits=group(on("/api"), rate_limit("true", 1))))
    for site in (one_site, sibling):
        assert site.statuses("/", "/api", "/api", "/") == [200, 200, 429, 200]


def test_a_zone_that_floods_the_table_pushes_out_only_its_own_counters(start_site):
    quiet = start_site()
    flooding = quiet.neighbour()
    quiet.set(limits=[rate_limit("true", 1, by=["http.request.uri.path"])])
    paths = [f"/{number}" for number in range(20)]
    assert set(quiet.statuses(*paths)) == {200}
    # Each request makes 2,000 counters that are at their limit, and all of them make twice what the table holds.
    limit = rate_limit("true", 1, by=["http.request.uri.path"], action=pb.LOG)
    limits = [pb.Rule.FromString(limit.SerializeToString()) for _ in range(2000)]
    for number, each in enumerate(limits):
        each.rate_limit.counter_id = number.to_bytes(2)
    flooding.set(limits=limits)
    assert set(flooding.statuses(*(f"/{number}" for number in range(524)))) == {200}
    assert set(quiet.statuses(*paths)) == {429}


def test_a_client_that_keeps_being_blocked_is_challenged_in_that_zone(one_site):
    neighbour = one_site.neighbour(is_sibling=True)
    for site in (one_site, neighbour):
        site.set(rule(on("/staff")), challenged_threat_score=10)
    assert one_site.statuses("/staff", "/", "/staff") == [403, 200, 403]
    assert [(verdict.source, verdict.score) for verdict in one_site.verdicts(one_site.fetch())] == [
        (Verdict.SECURITY_LEVEL, 10)
    ]
    assert (one_site.status(source="127.0.0.2"), neighbour.status()) == (200, 200)
