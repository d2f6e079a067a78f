"""The prober's checks, and what requests, DNS-only answers and the health report make of them."""

import os
import signal
import socket
import ssl
import struct
import time
from contextlib import ExitStack, closing, suppress

import dns.rcode
import pytest

from selvedge.contract import balancing_pb2 as lb
from selvedge.contract import edge_pb2 as pb
from tests.edge import scopes
from tests.edge.balancing_scopes import Pools, Responder, balancer, choices, member, monitor, pool
from tests.edge.harness import LOOPBACK
from tests.edge.http_peers import CHUNKED, HOST, LAST_CHUNK, OK, chunk, complete, head
from tests.edge.signed_scopes import SignedZone
from tests.edge.tls_origins import ORIGIN_CA, PUBLIC_CA
from tests.edge.tls_scopes import Ca, issued, send_keyring, zone_tls
from tests.support.validators import unbound
from tests.support.waiting import wait_for

pytest_plugins = ["tests.edge.http_fixtures"]

HOURLY = {"interval_ms": 3_600_000}
NAME = "dns.site.test"
TCP_INFO_UNACKED = 24


@pytest.fixture
def pools(proxy):
    return Pools(proxy.edge)


def test_each_failure_has_its_reason(proxy, pools):
    well, ill, rude, terse, own = (proxy.keep(Responder(name)) for name in ("All-Well", "ill", "rude", "terse", "own"))
    ill.status, rude.status = 503, None
    proxy.edge.push(scopes.platform(allowed=["127.0.0.0/8"], own_ranges=["127.0.0.0/8"], reserved_ports=[own.port]))
    proxy.resolver.set("well.example.test", "A", LOOPBACK)
    members = [origin.member() for origin in (ill, rude, terse, own)]
    members += [member("well", well.port, "well.example.test"), member("lost", 80, "lost.example.test")]
    members += [member("dead", proxy.add_origin().port), member("off", ill.port, is_disabled=True)]
    headers = [lb.MonitorHeader(name="X-Token", value="a b")]
    pools.set("main", *members, monitor=monitor(**HOURLY, path="/up?x=1", headers=headers, expected_body="l-wELL"))
    silent, deaf = proxy.add_origin().listen(), proxy.add_origin().ignore_connections()
    pools.set("slow", member("silent", silent.port), member("deaf", deaf.port), monitor=monitor(timeout_ms=200))
    pools.set("tcp", member("open", 1), monitor=monitor(**HOURLY, type=lb.Monitor.TCP, port=terse.port))

    reasons = {
        "ill": "The status 503 is not an expected one.",
        "rude": "The connection closed before the response was complete.",
        "terse": "The body lacks the expected text.",
        "own": "The address is private or reserved, and the operator has not allowed it.",
        "lost": "The name did not resolve.",
        "dead": "The connection was refused.",
        "silent": "The response timed out.",
        "deaf": "Connecting timed out.",
    }
    health = pools.wait_until(**dict.fromkeys(reasons, "UNHEALTHY"), well="HEALTHY", open="HEALTHY", off="DISABLED")
    wait_for(lambda: {name: each.reason for name, each in pools.health().items() if each.reason} == reasons)
    assert (health["well"].status, health["well"].round_trip_ms > 0, health["well"].checked_at > 0) == (200, True, True)
    assert [each.is_healthy for each in pools.report().pools] == [True, False, True]
    (request,) = well.requests
    assert (request.line, request["X-Token"]) == ("GET /up?x=1 HTTP/1.1", "a b")
    assert request["Host"] == f"well.example.test:{well.port}"
    assert (len(ill.requests), own.requests) == (1, [])


def test_verdicts_change_by_retries_and_streaks_and_outlast_the_prober(proxy, pools):
    watched, spare = proxy.origin, proxy.keep(Responder("spare"))
    settings = {"retries": 1, "consecutive_down": 2, "consecutive_up": 2, "expected_body": "ready"}
    pools.set("main", member("a", watched.port), monitor=monitor(**settings))
    pools.set("spare", spare.member())
    proxy.edge.push(proxy.zone_of(HOST).delta(balancer(HOST, "main", "spare")))
    link = watched.take_request()

    def answer(*pieces):
        """The next attempt shows that this one has been judged."""
        nonlocal link
        link.send(head(OK, CHUNKED) + b"".join(map(chunk, pieces)) + LAST_CHUNK)
        link = watched.take_request()
        return lb.OriginHealth.State.Name(pools.health()["a"].state)

    too_late = (bytes(10_236), b"ready")
    assert [answer(b"no"), answer(bytes(10_235), b"re", b"ady")] == ["UNKNOWN", "HEALTHY"]
    assert [answer(), answer(), answer(), answer(*too_late)] == ["HEALTHY"] * 3 + ["UNHEALTHY"]
    os.kill(proxy.edge.children()["prober"], signal.SIGKILL)
    link = watched.take_request()
    assert proxy.visit().ask().read_message().body == b"spare"
    assert [answer(b"ready"), answer(b"ready")] == ["UNHEALTHY", "HEALTHY"]
    complete(proxy.visit().ask(), watched.accept())

    pools.set("main", member("a", watched.port))
    assert link.is_closed()
    assert pools.health()["a"].state == lb.OriginHealth.UNKNOWN


def test_https_monitors_judge_certificates_and_origins_keep_their_own_name(secure_site):
    site, pools = secure_site, Pools(secure_site.edge)
    ours = ORIGIN_CA.issue(HOST)
    site.change(issued(ours, pb.Issued.ORIGIN))
    stranger = scopes.zone("other.test", entries=issued(ours, pb.Issued.ORIGIN), organization_id=b"another customer")
    site.edge.push(stranger)
    for number, (leaf, fields, cause) in enumerate(
        [
            (PUBLIC_CA.issue(HOST), {"host": HOST}, ""),
            (PUBLIC_CA.issue(HOST), {}, "other host names"),
            (Ca(HOST), {"host": HOST}, "self-signed"),
            (Ca(HOST), {"allows_insecure": True}, ""),
            (ours, {"host": HOST, "zone_id": site.zone.id}, ""),
            (ours, {"host": HOST, "zone_id": stranger.id}, "probe_zone"),
        ]
    ):
        site.origin.show(leaf)
        name = f"o{number}"
        pools.set("main", member(name, site.origin.port), monitor=monitor(**HOURLY, type=lb.Monitor.HTTPS, **fields))
        with suppress(ssl.SSLError, ConnectionError):
            site.origin.take_request().respond()
        assert cause in pools.wait_until(**{name: "UNHEALTHY" if cause else "HEALTHY"})[name].reason
        assert site.origin.names[-1] == fields.get("host")

    site.origin.show(PUBLIC_CA.issue("inner.example.test"))
    pools.set("main", member("inner", site.origin.port, host="inner.example.test"))
    affinity = lb.Affinity(kind=lb.Affinity.COOKIE, ttl=60, same_site=lb.Affinity.STRICT)
    site.change(balancer(HOST, "main", affinity=affinity) | zone_tls(mode=pb.ZoneTls.STRICT))
    visitor, link = site.visit().ask(), site.origin.accept()
    assert link.read_message()["Host"] == site.origin.names[-1] == "inner.example.test"
    link.respond()
    assert visitor.read_message()["Set-Cookie"].endswith("SameSite=Strict; Secure")


def test_dns_only_answers_follow_health_and_validate(edge, tmp_path):
    pools = Pools(edge)
    entries = balancer(NAME, "main", "six", fallback="main", is_dns_only=True)
    entries |= balancer("*.apps.site.test", "weighted", is_dns_only=True) | balancer(
        "none.site.test", "x", is_dns_only=True
    )
    entries |= balancer("many.site.test", "many", pools=choices("many", "six"), steering="RANDOM", is_dns_only=True)
    signed = SignedZone(scopes.zone("site.test", "alias CNAME dns", entries))
    send_keyring(edge)
    platform = scopes.platform(["203.0.113.1"], allowed=["127.0.0.0/8"])
    platform.entries |= scopes.zone_entry("selvedge.test")
    edge.push(platform, signed.scope)
    pools.set("six", member("six", 80, "2001:db8::6"))
    pools.set("weighted", member("heavy", 80, "203.0.113.7"), member("light", 80, "203.0.113.8", weight=900))
    pools.set("many", *(member(f"m{number}", 80, f"203.0.113.{number}") for number in range(64)))

    with ExitStack() as stack:
        one, two = (stack.enter_context(closing(Responder(f"o{last}", f"127.0.0.{last}"))) for last in (1, 2))
        pools.set("main", one.member(), two.member(), member("twin", one.port), monitor=monitor())
        resolver = stack.enter_context(unbound(tmp_path / "unbound", edge.dns, signed.anchor, caches=False))

        def addresses(name=NAME):
            replies = [resolver.secure(name, kind) for kind in ("A", "AAAA")]
            sets = [records for reply in replies for records in reply.answer if records.rdtype.name in ("A", "AAAA")]
            return sorted(str(record) for records in sets for record in records)

        assert addresses() == addresses("alias.site.test") == ["127.0.0.1", "127.0.0.2"]
        assert (edge.ask(NAME).answer[0].ttl, edge.ask(NAME, "AAAA").authority[0].ttl) == (30, 30)
        assert resolver.secure(NAME, "ANY").answer
        assert not resolver.secure(NAME, "TXT").answer
        one.status = 500
        pools.wait_until(o1="UNHEALTHY", twin="UNHEALTHY")
        assert addresses() == edge.values(f"{NAME}.cdn.selvedge.test") == ["127.0.0.2"]
        two.status = 500
        pools.wait_until(o2="UNHEALTHY")
        assert addresses() == ["2001:db8::6"]
        pools.set("six", is_disabled=True)
        assert addresses() == ["127.0.0.1", "127.0.0.2"]
        assert addresses("x.apps.site.test") in (["203.0.113.7"], ["203.0.113.8"])
        pools.set("six", member("six", 80, "2001:db8::6"))
        assert len(addresses("many.site.test")) == 8 + 1

    weighted = {tuple(edge.values("x.apps.site.test", id=number)) for number in range(30)}
    assert weighted == {("203.0.113.7",), ("203.0.113.8",)}
    assert edge.ask("none.site.test").rcode() == dns.rcode.SERVFAIL


def test_one_organizations_silent_origins_hold_up_no_others_checks(proxy, pools):
    silent = [proxy.add_origin().listen() for _ in range(5)]
    for number, origin in enumerate(silent):
        members = (member(f"{number}-{each}", origin.port) for each in range(64))
        pools.set(str(number), *members, monitor=monitor(**HOURLY))

    def attempts():
        """A listening socket's queue counts the connections that it has not accepted."""
        infos = [origin.socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 32) for origin in silent]
        return sum(struct.unpack_from("I", info, TCP_INFO_UNACKED)[0] for info in infos)

    wait_for(lambda: attempts() >= 256, pause=0.2)
    neighbour = Pools(proxy.edge, b"another customer")
    neighbour.set("main", (well := proxy.keep(Responder("well"))).member(), monitor=monitor())
    wait_for(lambda: len(well.requests) > 1)
    assert attempts() == 256


def test_an_organizations_checks_are_rationed_in_number_and_in_rate(proxy, pools):
    """Each check is refused at once, so only the ration slows them. A slow machine can only make them take longer."""
    port = proxy.add_origin().port
    for number in range(33):
        members = (member(f"{number}-{each}", port) for each in range(64))
        pools.scope.delta(pool(f"{number:02}", *members, monitor=monitor(**HOURLY, type=lb.Monitor.TCP)))
    began = time.monotonic()
    proxy.edge.push(pools.scope)
    wait_for(lambda: "64 origins are not checked" in proxy.edge.log)

    def checked():
        return sum(origin.state == lb.OriginHealth.UNHEALTHY for origin in pools.health().values())

    count = wait_for(lambda: (so_far := checked()) >= 160 and so_far, pause=0.2)
    assert count <= 16 * (1 + (time.monotonic() - began) / 0.049)
