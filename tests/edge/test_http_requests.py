"""What reaches an origin, and what comes back."""

import re
import socket
from contextlib import closing

import pytest

from selvedge_deploy.ports import loopback_addresses
from tests.edge import scopes
from tests.edge.http_peers import CHUNKED, LAST_CHUNK, OK, Visitor, chunk, complete, head

pytest_plugins = ["tests.edge.http_fixtures"]


def test_origin_gets_the_request_and_the_true_visitor(proxy):
    forged = ["X-Forwarded-For: 192.0.2.9", "CF-Connecting-IP: 192.0.2.9", "X-Forwarded-Proto: https", "CF-Ray: mine"]
    forged += ["X-Real-IP: 192.0.2.9", "Forwarded: for=192.0.2.9", "CF_Connecting_IP: 192.0.2.9"]
    hops = ["Connection: X-Hop, X-Forwarded-For, CF-Ray, Host", "X-Hop: 1"]
    visitor = proxy.visit(source="127.0.0.2")
    visitor.ask(*forged, *hops, "X-End: 1", "Content-Length: 4", line="PUT /a%20b?q=%2F HTTP/1.1", body=b"data")
    link = proxy.origin.accept()
    request = link.read_message()
    link.respond(b"done", "CF-Ray: theirs", "Set-Cookie: a=1", "Set-Cookie: b=2", line="HTTP/1.1 201 Made")
    response = visitor.read_message()

    assert (request.line, request.body) == ("PUT /a%20b?q=%2F HTTP/1.1", b"data")
    assert request.fields == [
        ("Host", "www.site.test"),
        ("X-End", "1"),
        ("CDN-Loop", "selvedge"),
        ("X-Forwarded-For", "127.0.0.2"),
        ("X-Forwarded-Proto", "http"),
        ("CF-Connecting-IP", "127.0.0.2"),
        ("CF-Visitor", '{"scheme":"http"}'),
        ("CF-Ray", response["CF-Ray"]),
        ("Content-Length", "4"),
    ]
    assert (response.line, response.body) == ("HTTP/1.1 201 Made", b"done")
    assert response.values("Set-Cookie") == ["a=1", "b=2"]
    assert re.fullmatch("[0-9a-f]{16}-edge-1", response["CF-Ray"])
    assert re.fullmatch(r"\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT", response["Date"])


@pytest.mark.skipif("::1" not in loopback_addresses(), reason="this machine has no IPv6")
def test_visitor_and_origin_may_use_ipv6(proxy):
    origin = proxy.add_origin("::1").listen()
    proxy.route(origin.record)
    with closing(Visitor(socket.create_connection(("::1", proxy.edge.http[1])), "www.site.test")) as visitor:
        assert complete(visitor.ask(), origin.accept())["CF-Connecting-IP"] == "::1"


@pytest.mark.parametrize(
    ("target", "host", "passed_on"),
    [
        ("/", "WWW.Site.TEST.:8080", "www.site.test:8080"),
        ("http://www.site.test/", "other.test", "www.site.test"),
        ("/", "a.b.wild.test", "a.b.wild.test"),
    ],
)
def test_host_is_found_however_it_is_written(proxy, target, host, passed_on):
    proxy.route(proxy.origin.record, host="*.wild.test")
    request = complete(proxy.visit(host).ask(line=f"GET {target} HTTP/1.1"), proxy.origin.accept())
    assert (request.line, request["Host"]) == ("GET / HTTP/1.1", passed_on)


def test_host_that_is_not_proxied_gets_the_edges_page_on_a_kept_connection(proxy):
    proxy.route(host="plain.site.test")
    visitor, rays = proxy.visit(), set()
    for visitor.host in ("plain.site.test", "absent.site.test", "elsewhere.test", "127.0.0.1", "[::1]"):
        response = visitor.ask().read_message()
        assert (response.status, response["Cache-Control"]) == (404, "no-store")
        assert b"The edge stopped the request" in response.body
        assert response["CF-Ray"].encode() in response.body
        rays.add(response["CF-Ray"])
    assert len(rays) == 5
    assert visitor.ask(line="HEAD / HTTP/1.1").read_head().status == 404
    assert visitor.ask().read_head().line == "HTTP/1.1 404 Site Not Found"


def test_pipelined_requests_are_answered_in_order_over_one_origin_connection(proxy):
    visitor = proxy.visit()
    posts = (head(f"POST /{number} HTTP/1.1", "Host: www.site.test", "Content-Length: 1") for number in range(100))
    visitor.send(b"".join(post + b"x\r\n" for post in posts))
    link = proxy.origin.accept()
    assert [complete(visitor, link).line.split()[1] for _ in range(100)] == [f"/{number}" for number in range(100)]


@pytest.mark.parametrize(
    ("method", "answer", "length"),
    [
        ("HEAD", head(OK, "Content-Length: 6"), "6"),
        ("HEAD", head(OK, CHUNKED), None),
        ("GET", head("HTTP/1.1 204 No Content"), None),
        ("GET", head("HTTP/1.1 304 Not Modified", "Content-Length: 6"), "6"),
    ],
)
def test_response_without_a_body_keeps_both_connections(proxy, method, answer, length):
    visitor, link = proxy.begin(line=f"{method} / HTTP/1.1")
    link.send(answer)
    assert visitor.read_head()["Content-Length"] == length
    complete(visitor.ask(), link)


def test_interim_responses_are_passed_on(proxy):
    visitor, link = proxy.begin()
    link.send(head("HTTP/1.1 100 Continue") + head("HTTP/1.1 103 Early Hints", "Link: </a.css>"))
    assert visitor.read_head()["Link"] == "</a.css>"
    link.respond()
    assert visitor.read_message().body == b"origin"


def test_http_1_0_visitor_gets_neither_chunks_nor_interim_responses(proxy):
    visitor, link = proxy.begin("Connection: keep-alive", line="GET / HTTP/1.0")
    link.send(head("HTTP/1.1 103 Early Hints"))
    link.respond()
    assert visitor.read_message()["Connection"] == "keep-alive"
    visitor.ask("Connection: keep-alive", line="GET / HTTP/1.0")
    link.read_head()
    link.send(head(OK, CHUNKED) + chunk(b"ab") + chunk(b"c") + LAST_CHUNK)
    response = visitor.read_head()
    assert (response["Connection"], response["Transfer-Encoding"], visitor.read()) == ("close", None, b"abc")


def test_visitor_that_closes_its_sending_side_still_gets_its_answer(proxy):
    visitor = proxy.visit().ask()
    visitor.socket.shutdown(socket.SHUT_WR)
    complete(visitor, proxy.origin.accept())
    assert visitor.is_closed()


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        (head("Content-Length: 5", CHUNKED) + LAST_CHUNK, 400),
        (head("Content-Length: 1", "Content-Length: 2") + b"ab", 400),
        (head("Transfer-Encoding:", " chunked") + LAST_CHUNK, 400),
        (head("X-Note: a\rContent-Length: 2") + b"ab", 400),
        (head("Host: other.test"), 400),
        (head("Expect: miracles"), 417),
        (head("X-Note: " + "a" * (4 << 20)), 431),
        (head(*["X-Note: a"] * 256), 431),
    ],
    ids=lambda value: None if isinstance(value, int) else repr(value[:24]),
)
def test_refusal_arrives_and_nothing_reaches_the_origin(proxy, rest, status):
    visitor = proxy.visit()
    visitor.send(b"POST / HTTP/1.1\r\nHost: www.site.test\r\n" + rest + head("GET / HTTP/1.1", "Host: www.site.test"))
    response = visitor.read_message()
    assert (response.status, response["Connection"], visitor.read()) == (status, "close", b"")
    assert response["CF-Ray"]
    assert not proxy.origin.has_caller()


def test_largest_heads_pass_both_ways(proxy):
    fields = [f"X-{number:03}:" + "v" * 120 for number in range(254)]
    visitor = proxy.visit().ask(*fields)
    link = proxy.origin.accept()
    assert link.read_head()["X-253"] == "v" * 120
    link.respond(bytes(100_000), *fields)
    response = visitor.read_message()
    assert (response["X-253"], response.body) == ("v" * 120, bytes(100_000))


@pytest.mark.parametrize(
    "answer",
    [
        b"",
        b"HTTP/1.1 200 OK\r\nContent-",
        b"220 mail ready\r\n",
        head(OK, "Content-Length: 1", CHUNKED),
        head(OK, "X-Note: " + "a" * 33_000),
        head("HTTP/1.1 101 Switching Protocols", "Upgrade: websocket"),
        head("HTTP/1.1 100 Continue") * 17 + head(OK),
    ],
    ids=lambda answer: repr(answer[:24]),
)
def test_invalid_response_is_blamed_on_the_origin(proxy, answer):
    visitor, link = proxy.begin()
    link.send(answer)
    link.close()
    response = visitor.read_message()
    assert response.status == 520
    assert b"the origin failed" in response.body


def test_request_that_comes_back_to_the_edge_is_stopped(start_proxy):
    proxy = start_proxy(pool=0.1)
    proxy.route(scopes.origin(*proxy.edge.http))
    assert proxy.status("Connection: CDN-Loop") == 508
