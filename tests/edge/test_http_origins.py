"""Choosing an origin, the address guard, and the pool."""

import dns.message
import dns.rdatatype
import dns.rrset
import pytest

from tests.edge import scopes
from tests.edge.http_peers import OK, complete, first_called, head
from tests.support.waiting import wait_for

pytest_plugins = ["tests.edge.http_fixtures"]

NAME = "origin.example.test"


def serving_origin(proxy, *origins):
    """Make one request, over a connection that is not kept, and return the origin that got it."""
    visitor = proxy.visit().ask()
    origin = first_called(origins)
    origin.take_request().respond(b"", "Connection: close")
    assert visitor.read_message().status == 200
    return origin


def route_by_name(proxy, *addresses, ttl=3600):
    proxy.resolver.set(NAME, "A", *addresses, ttl=ttl)
    proxy.route(scopes.origin(NAME, proxy.origin.port))


def test_requests_are_spread_over_the_origins_that_work(proxy):
    working = [proxy.origin, proxy.add_origin().listen()]
    proxy.route(proxy.add_origin().record, scopes.origin(NAME, 80), *(origin.record for origin in working))
    assert {serving_origin(proxy, *working) for _ in range(100)} == set(working)


def test_next_origin_gets_the_whole_upload_when_one_never_accepts(start_proxy):
    proxy = start_proxy(connect=0.5)
    proxy.route(proxy.add_origin().ignore_connections().record, proxy.origin.record)
    for _ in range(20):
        visitor = proxy.visit().post("Content-Length: 4", body=b"data")
        link = proxy.origin.accept()
        assert complete(visitor, link).body == b"data"
        link.close()


def test_origin_that_cannot_be_reached_is_named_as_the_cause(start_proxy):
    proxy = start_proxy(connect=0.25)
    proxy.resolver.fail("broken.example.test")
    proxy.resolver.ignore("silent.example.test")
    for record, status in [
        (proxy.add_origin().record, 521),
        (proxy.add_origin().ignore_connections().record, 522),
        (scopes.origin("absent.example.test", 80), 530),
        (scopes.origin("broken.example.test", 80), 530),
        (scopes.origin("silent.example.test", 80), 530),
    ]:
        proxy.route(record, host="bad.site.test")
        assert proxy.status(host="bad.site.test") == status
    serving_origin(proxy, proxy.origin)


def test_origin_is_used_as_soon_as_it_is_back(proxy):
    origin = proxy.add_origin()
    proxy.route(origin.record)
    assert proxy.status() == 521
    serving_origin(proxy, origin.listen())


def test_name_is_resolved_once_for_many_requests(proxy):
    proxy.resolver.set("alias.example.test", "CNAME", f"{NAME}.")
    proxy.resolver.set(NAME, "A", "127.0.0.1")
    proxy.route(scopes.origin("alias.example.test", proxy.origin.port))
    visitors = [proxy.visit().ask() for _ in range(10)]
    for link in [proxy.origin.take_request() for _ in visitors]:
        link.respond(b"", "Connection: close")
    assert {visitor.read_message().status for visitor in visitors} == {200}
    before = list(proxy.resolver.queries)
    serving_origin(proxy, proxy.origin)
    assert proxy.resolver.queries == before
    assert len(before) < 10


def test_name_is_resolved_again_when_its_ttl_ends(proxy):
    moved = proxy.add_origin("127.0.0.2", proxy.origin.port).listen()
    route_by_name(proxy, "127.0.0.1", ttl=1)
    assert serving_origin(proxy, proxy.origin, moved) is proxy.origin
    proxy.resolver.set(NAME, "A", "127.0.0.2")
    wait_for(lambda: serving_origin(proxy, proxy.origin, moved) is moved)


def test_name_is_resolved_again_after_a_failed_connect(start_proxy):
    proxy = start_proxy(connect=1.1)
    proxy.add_origin("127.0.0.2", proxy.origin.port).ignore_connections()
    route_by_name(proxy, "127.0.0.1")

    def give_the_old_address_once(query):
        if query.question[0].rdtype != dns.rdatatype.A:
            return None
        proxy.resolver.script = None
        reply = dns.message.make_response(query, recursion_available=True)
        reply.answer.append(dns.rrset.from_text(f"{NAME}.", 3600, "IN", "A", "127.0.0.2"))
        return reply

    proxy.resolver.script = give_the_old_address_once
    serving_origin(proxy, proxy.origin)
    assert proxy.resolver.queries.count((NAME, "A")) == 2


def test_last_known_address_is_used_while_the_resolver_fails(proxy):
    route_by_name(proxy, "127.0.0.1", ttl=1)
    serving_origin(proxy, proxy.origin)
    proxy.resolver.fail(NAME)
    proxy.resolver.queries.clear()
    wait_for(lambda: serving_origin(proxy, proxy.origin) and proxy.resolver.queries)
    serving_origin(proxy, proxy.origin)


def test_other_addresses_of_a_name_are_tried(proxy):
    route_by_name(proxy, "127.0.0.2", "127.0.0.3")
    proxy.resolver.set(NAME, "AAAA", "::ffff:127.0.0.1")
    serving_origin(proxy, proxy.origin)


@pytest.mark.parametrize("address", ["127.0.0.1", "::ffff:127.0.0.1", NAME])
def test_private_origin_needs_its_own_organizations_allowance(proxy, address):
    proxy.resolver.set(NAME, "A", "127.0.0.1")
    proxy.route(scopes.origin(address, proxy.origin.port))
    proxy.edge.push(scopes.platform(), scopes.organization(["127.0.0.0/8"], b"somebody else's."))
    assert proxy.status() == 403
    assert not proxy.origin.has_caller()
    proxy.edge.push(scopes.organization(["127.0.0.1/32"]))
    serving_origin(proxy, proxy.origin)


def test_guard_also_applies_to_a_connection_that_is_already_open(proxy):
    visitor = proxy.visit().ask()
    complete(visitor, proxy.origin.accept())
    loopback = ["127.0.0.0/8"]
    proxy.edge.push(scopes.platform(own_ranges=loopback, reserved_ports=[proxy.origin.port], allowed=loopback))
    assert visitor.ask().read_message().status == 403


def test_connection_is_shared_within_a_zone_and_never_across(proxy):
    proxy.route(proxy.origin.record, host="shop.site.test")
    proxy.route(proxy.origin.record, host="www.other.test")
    visitor = proxy.visit().ask()
    link = proxy.origin.accept()
    complete(visitor, link)
    complete(proxy.visit("www.other.test").ask(), proxy.origin.accept())
    complete(proxy.visit("shop.site.test").ask(), link)


@pytest.mark.parametrize("ending", ["close", "reset"])
def test_request_is_repeated_when_a_kept_connection_was_stale(proxy, ending):
    visitor = proxy.visit().ask()
    link = proxy.origin.accept()
    complete(visitor, link)
    visitor.ask()
    lost = link.read_head()
    getattr(link, ending)()
    assert complete(visitor, proxy.origin.accept()) == lost


def test_post_is_never_sent_twice(proxy):
    visitor = proxy.visit().ask()
    link = proxy.origin.accept()
    visitor.post("Content-Length: 0")
    complete(visitor, link)
    link.read_head()
    link.close()
    assert visitor.read_message().status == 520
    assert not proxy.origin.has_caller()


@pytest.mark.parametrize(
    ("fields", "answer"),
    [
        ((), head(OK, "Content-Length: 0", "Connection: close")),
        ((), head("HTTP/1.0 200 OK", "Content-Length: 0")),
        ((), head(OK, "Content-Length: 0") + head("HTTP/1.1 302 Surplus", "Content-Length: 0")),
        (("Authorization: Negotiate abc",), head(OK, "Content-Length: 0")),
        (("Content-Length: 5",), head(OK, "Content-Length: 0")),
    ],
    ids=["close", "HTTP/1.0", "surplus response", "signed-in connection", "unfinished request"],
)
def test_doubtful_connection_is_not_kept(proxy, fields, answer):
    visitor, link = proxy.begin(*fields)
    link.send(answer)
    assert visitor.read_message().status == 200
    assert link.is_closed()


def test_idle_connection_that_speaks_is_dropped(proxy):
    visitor = proxy.visit().ask()
    link = proxy.origin.accept()
    complete(visitor, link)
    link.respond(b"", line="HTTP/1.1 408 Request Timeout")
    assert link.is_closed()
    complete(visitor.ask(), proxy.origin.accept())
