"""Where a balancer sends requests, and what it does when an origin fails them."""

import os
import signal
import time
from collections import Counter
from contextlib import ExitStack, closing

import pytest

from selvedge.contract import balancing_pb2 as lb
from selvedge.contract import edge_pb2 as pb
from tests.edge.balancing_scopes import Pools, Responder, balancer, choices, identity, member, monitor, pool
from tests.edge.harness import Edge
from tests.edge.http_fixtures import Proxy
from tests.edge.http_peers import complete, first_called
from tests.edge.scopes import Scope, zone
from tests.support.geoip import place, write_geoip
from tests.support.waiting import wait_for

pytest_plugins = ["tests.edge.http_fixtures"]

HOST = "lb.site.test"
COOKIE = {"kind": lb.Affinity.COOKIE, "ttl": 600}


class Site:
    def __init__(self, proxy):
        self.proxy, self.pools = proxy, Pools(proxy.edge)

    def origins(self, *names):
        return [self.proxy.keep(Responder(name)) for name in names]

    def dead(self, name="dead"):
        return member(name, self.proxy.add_origin().port)

    def balance(self, *pools, host=HOST, **fields):
        scope = self.proxy.zone_of(host)
        scope.delta(balancer(host, *pools, **fields))
        self.proxy.edge.push(scope)

    def get(self, *fields, host=HOST, source="127.0.0.1", **request):
        with closing(self.proxy.visit(host, source=source)) as visitor:
            return visitor.ask(*fields, **request).read_message()

    def served(self, *fields, count=30, **options):
        """Who answered how often: an origin's name, or the edge's status."""
        responses = [self.get(*fields, **options) for _ in range(count)]
        return Counter(each.body.decode() if each.status == 200 else each.status for each in responses)

    def cookie_for(self, name, **options):
        response = wait_for(lambda: (each := self.get(**options)).body == name.encode() and each, pause=0)
        return f"Cookie: other=1; {response['Set-Cookie'].partition(';')[0]}"


@pytest.fixture
def site(proxy):
    return Site(proxy)


def test_requests_follow_weights_and_the_order_of_pools(site):
    a, b, idle, off, spare, last = site.origins("a", "b", "idle", "off", "spare", "last")
    site.pools.set("main", a.member(), b.member(weight=250), idle.member(weight=0), off.member(is_disabled=True))
    site.pools.set("spare", spare.member(host="inner.example.test"))
    site.pools.set("last", last.member())
    site.balance("missing", "main", "spare", fallback="last")
    served = site.served(count=150)
    assert set(served) == {"a", "b"}
    assert served["a"] > served["b"]
    assert (a.requests[0]["Host"], site.get()["Set-Cookie"]) == (HOST, None)

    site.balance("last", pools=choices("main", "spare", "last", main=0), steering=lb.Balancer.RANDOM)
    assert set(site.served()) == {"spare", "last"}
    assert spare.requests[0]["Host"] == "inner.example.test"

    site.balance("main", "spare", fallback="last", host="*.site.test")
    site.pools.set("main", a.member(), idle.member(weight=0), minimum_origins=2)
    assert site.served(count=2, host="any.site.test") == {"spare": 2}
    site.pools.set("spare", spare.member(), is_disabled=True)
    assert site.served(count=2, host="any.site.test") == {"last": 2}
    site.pools.set("last", last.member(is_disabled=True))
    assert site.get(host="any.site.test")["Proxy-Status"] == "selvedge; error=destination_unavailable"

    site.balance("main", is_dns_only=True)
    assert site.get().status == 404


def test_a_zone_cannot_use_the_pool_of_another_organization(site):
    (a,) = site.origins("a")
    site.pools.set("main", a.member())
    entries = balancer("lb.other.test", "main")
    site.proxy.edge.push(zone("other.test", entries=entries, organization_id=identity("stranger")))
    assert (site.get(host="lb.other.test").status, a.requests) == (530, [])


def test_failing_origins_cost_no_request_and_are_left_alone(site):
    good, rude = site.origins("good", "rude")
    rude.status = None
    site.pools.set("main", site.dead(), member("unknown", 80, "absent.example.test"), rude.member(), good.member())
    site.balance("main")
    assert site.served(count=60) == {"good": 60}
    health = site.pools.wait_until(dead="FAILING", unknown="FAILING", rude="FAILING", good="UNKNOWN")
    assert health["dead"].reason == "Requests keep failing. The connection was refused."
    assert len(rude.requests) < 10  # Three, and one more after each rest.


def test_a_request_leaves_its_pool_only_if_allowed_or_once_the_pool_is_unhealthy(site):
    (spare,) = site.origins("spare")
    site.pools.set("spare", spare.member())
    site.pools.set("main", site.dead())
    site.balance("main", "spare")
    assert [site.get().status for _ in range(4)] == [521, 521, 200, 200]

    site.pools.set("main", site.dead("another"))
    site.balance("main", "spare", fails_over_across_pools=True)
    assert site.get("Content-Length: 4", line="POST / HTTP/1.1", body=b"data").status == 200
    assert spare.requests[-1].body == b"data"


def test_only_what_is_safe_is_sent_again_and_a_visitor_cannot_take_origins_out(site):
    origins = site.origins(*"abcd")
    for origin in origins:
        origin.status = None
    site.pools.set("main", *(origin.member() for origin in origins))
    site.balance("main")
    for line, body, deliveries in [("POST /", b"", 1), ("PUT /", b"data", 1), *[("GET /", b"", 3)] * 5]:
        before = sum(len(origin.requests) for origin in origins)
        length = [f"Content-Length: {len(body)}"] if body else []
        assert site.get(*length, line=f"{line} HTTP/1.1", body=body).status == 520
        assert sum(len(origin.requests) for origin in origins) - before == deliveries, line
    assert {origin.state for origin in site.pools.health().values()} == {lb.OriginHealth.UNKNOWN}


@pytest.mark.parametrize("last_words", [b"", b"HTTP/1.1 500 Oh\r\nServer: a\r\nX-", b"HTTP/1.1 100 Continue\r\n\r\nH"])
def test_a_get_survives_the_death_of_the_origin_that_holds_it(site, last_words):
    origins = [site.proxy.add_origin().listen() for _ in range(2)]
    site.pools.set("main", *(member(str(origin.port), origin.port) for origin in origins))
    site.balance("main")
    visitor = site.proxy.visit(HOST).ask()
    victim = first_called(origins)
    link = victim.take_request()
    link.send(last_words)
    link.close()
    victim.close()
    origins.remove(victim)
    complete(visitor, origins[0].accept())


@pytest.mark.parametrize("level", ["origins", "pools"])
def test_least_outstanding_is_counted_across_cores_and_forgets_a_dead_servers_requests(tmp_path, level):
    with Edge(tmp_path, cores=2) as edge, ExitStack() as peers:
        site = Site(Proxy(edge, None, peers))
        origins = {name: site.proxy.add_origin().listen() for name in "ab"}
        members = [member("a", origins["a"].port), member("b", origins["b"].port, weight=500)]
        if level == "origins":
            site.pools.set("main", *members, steering=lb.Pool.LEAST_OUTSTANDING)
            site.balance("main")
        else:
            for each in members:
                site.pools.set(each.id.decode(), each)
            site.balance("a", pools=choices("a", "b", b=500), steering=lb.Balancer.LEAST_OUTSTANDING)

        def outstanding():
            return {name: origin.outstanding for name, origin in site.pools.health().items()}

        def hold():
            return site.proxy.visit(HOST).ask(), first_called(origins.values()).take_request()

        held = [hold() for _ in range(12)]
        assert outstanding() == {"a": 8, "b": 4}
        held[0][1].respond()
        held[1][0].reset()
        wait_for(lambda: sum(outstanding().values()) == 10)
        for name in ("server-0", "server-1"):
            os.kill(edge.children()[name], signal.SIGKILL)
        wait_for(lambda: outstanding() == {"a": 0, "b": 0})


def test_a_cookie_pins_a_visitor_until_its_origin_has_drained(site):
    a, b = site.origins("a", "b")
    site.pools.set("main", a.member(), b.member())
    for host in (HOST, "other.site.test"):
        site.balance("main", host=host, affinity=lb.Affinity(**COOKIE, drain_duration=600))
    assert site.get()["Set-Cookie"].partition("; ")[2] == "Path=/; Max-Age=600; HttpOnly; SameSite=Lax"
    cookie = site.cookie_for("a")
    assert site.served(cookie) == {"a": 30}
    assert site.get(cookie)["Set-Cookie"] is None
    prolonged = cookie[:-32] + "f" * 16 + cookie[-16:]
    for spoiled in (prolonged, cookie[:-1], site.cookie_for("a", host="other.site.test")):
        assert site.get(spoiled)["Set-Cookie"]
    miss, hit = (site.get(line="GET /site.css HTTP/1.1") for _ in range(2))
    assert [(each["CF-Cache-Status"], bool(each["Set-Cookie"])) for each in (miss, hit)] == [
        ("MISS", True),
        ("HIT", False),
    ]

    site.pools.set("main", b.member(), a.member(is_disabled=True, disabled_at=int(time.time())))
    assert (site.served(cookie, count=5), site.served(count=20)) == ({"a": 5}, {"b": 20})
    site.pools.set("main", b.member(), a.member(is_disabled=True, disabled_at=int(time.time()) - 600))
    moved = site.get(cookie)
    assert (moved.body, bool(moved["Set-Cookie"])) == (b"b", True)

    strict = {"same_site": lb.Affinity.CROSS_SITE, "secure": lb.Affinity.ALWAYS}
    site.balance("main", affinity=lb.Affinity(kind=lb.Affinity.COOKIE, ttl=1, **strict))
    fleeting = site.get()["Set-Cookie"]
    assert fleeting.endswith("SameSite=None; Secure")
    wait_for(lambda: site.get(f"Cookie: {fleeting.partition(';')[0]}")["Set-Cookie"], pause=0.1)


def test_failover_decides_what_becomes_of_a_pinned_visitor(site):
    (b,) = site.origins("b")
    for failover, statuses, is_moved in [
        (lb.Affinity.STICKY, [200] * 4, True),
        (lb.Affinity.TEMPORARY, [200] * 4, False),
        (lb.Affinity.NEVER, [521, 521, 521, 200], True),
    ]:
        (a,) = site.origins("a")
        site.pools.set("main", a.member(), b.member())
        site.balance("main", affinity=lb.Affinity(**COOKIE, failover=failover))
        cookie = site.cookie_for("a")
        a.close()
        responses = [site.get(cookie) for _ in statuses]
        assert ([each.status for each in responses], bool(responses[-1]["Set-Cookie"])) == (statuses, is_moved)


def test_hashes_keep_visitors_in_place_and_move_only_those_of_a_lost_origin(site):
    members = [origin.member() for origin in site.origins(*"abc")]
    by_header = lb.Affinity(kind=lb.Affinity.HEADER, headers=["X-User", "cookie:id"], requires_all_headers=True)
    for steering, affinity, visit in [
        (lb.Pool.HASH, None, lambda number: site.get(source=f"127.0.1.{number}")),
        (lb.Pool.RANDOM, {**COOKIE, "kind": "IP_COOKIE"}, lambda number: site.get(source=f"127.0.1.{number}")),
        (lb.Pool.LEAST_OUTSTANDING, by_header, lambda number: site.get("x-user: u", f"Cookie: id={number}")),
    ]:
        site.balance("main", affinity=affinity)
        site.pools.set("main", *members, steering=steering)
        before = [visit(number).body for number in range(1, 41)]
        site.pools.set("main", *members[1::-1], steering=steering)
        after = [visit(number).body for number in range(1, 41)]
        assert len(set(before)) == 3
        assert {old for old, new in zip(before, after, strict=True) if old != new} == {b"c"}
    assert set(site.served("X-User: u")) == {"a", "b"}


def test_a_country_has_pools_of_its_own(tmp_path):
    geoip = write_geoip(tmp_path / "countries.mmdb", {"127.0.1.0/24": place("DE", "EU")})
    with Edge(tmp_path, flags=[f"--geoip={geoip}"]) as edge, ExitStack() as peers:
        site = Site(Proxy(edge, None, peers))
        for origin in site.origins("world", "near"):
            site.pools.set(origin.name, origin.member())
        countries = [lb.CountryPools(country=code, pools=choices(name)) for code, name in [("AT", "x"), ("DE", "near")]]
        site.balance("world", countries=countries)
        assert (site.get().body, site.get(source="127.0.1.1").body) == (b"world", b"near")


def test_unsound_entries_are_refused_with_the_cause(edge):
    def watched(**fields):
        return pool("p", monitor=monitor(**fields))

    def header(name, value):
        return watched(headers=[lb.MonitorHeader(name=name, value=value)])

    ((key, sound),) = pool("p").items()
    for entries, cause in [
        (pool("p", *(member(str(number), 80) for number in range(65))), "number of origins"),
        (pool("p", member("a", 80), member("a", 81)), "one id"),
        (pool("p", member("a", 0)), "port"),
        (pool("p", member("a", 80, host="a\r\nb")), "Host"),
        ({key: sound + b"\xf8\x01\x01"}, "too old"),
        (watched(interval_ms=99), "interval"),
        (watched(path="/ HTTP/1.1"), "path"),
        (watched(asks_for_head=True, expected_body="ok"), "HEAD"),
        (header("X", "a\nb"), "control character"),
        (header("Content-Length", "1"), "cannot send"),
        (balancer(HOST, *map(str, range(21))), "number of pools"),
        (balancer(HOST, "p", "p"), "twice"),
        (balancer(HOST, "p", steering=9), "Steering"),
        (balancer(HOST, "p", is_dns_only=True, affinity=COOKIE), "DNS-only"),
    ]:
        (result,) = edge.offer(zone("site.test", entries=entries) if len(entries) > 1 else Scope(entries))
        assert (result.outcome, cause in result.reason) == (pb.Result.REFUSED, True), result.reason
    edge.push(Scope(pool("p", *(member(chr(48 + number), 1, "a", weight=0) for number in range(64)))))
