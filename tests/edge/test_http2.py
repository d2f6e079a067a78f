"""Requests and responses over HTTP/2, to an origin that speaks HTTP/1.1."""

import random
from concurrent.futures import ThreadPoolExecutor

from h2.errors import ErrorCodes

from tests.edge import tls_scopes
from tests.edge.http2_peers import complete
from tests.edge.http_peers import CHUNKED, HOST, LAST_CHUNK, OK, chunk, head

pytest_plugins = ["tests.edge.http_fixtures", "tests.edge.http2_fixtures"]


def test_request_reaches_the_origin_with_its_cookies_joined(http2):
    visitor = http2.visit()
    cookies = [("cookie", f"c{number}={number}") for number in range(300)]
    stream = visitor.ask(*cookies, ("x-forwarded-for", "forged"), ("te", "trailers"), ("x-own", "1"), path="/a?b")
    request = complete(visitor, stream, http2.origin.accept())
    assert request.line == "GET /a?b HTTP/1.1"
    assert request.values("Cookie") == ["; ".join(value for _, value in cookies)]
    names = ("Host", "X-Forwarded-For", "X-Forwarded-Proto", "X-Own", "TE", "Transfer-Encoding", "Content-Length")
    assert [request[name] for name in names] == [HOST, "127.0.0.1", "https", "1", None, None, None]


def test_response_loses_what_only_http_1_has(http2):
    visitor = http2.visit()
    stream = visitor.ask()
    fields = ("Set-Cookie: a=1", "Set-Cookie: b=2", "Connection: X-Hop", "X-Hop: 1", "Keep-Alive: timeout=5", CHUNKED)
    http2.origin.take_request().send(head(OK, *fields) + chunk(b"ab") + chunk(b"c") + LAST_CHUNK)
    response = visitor.read_response(stream)
    assert (response.body, response.values("set-cookie")) == (b"abc", ["a=1", "b=2"])
    assert {name for name, _ in response.fields} == {"set-cookie", "date", "cf-ray", "cf-cache-status"}


def test_each_stream_goes_by_its_own_authority(http2):
    shop, foreign = (http2.plain.add_origin().listen() for _ in range(2))
    http2.plain.route(shop.record, host="shop.site.test")
    http2.plain.route(foreign.record, host="www.other.test")
    visitor = http2.visit()
    assert (
        complete(visitor, visitor.ask(authority="SHOP.site.test:8443"), shop.accept())["Host"] == "shop.site.test:8443"
    )
    assert complete(visitor, visitor.ask(("host", HOST), authority=None), http2.origin.accept())["Host"] == HOST
    assert visitor.status(authority="www.other.test") == 421
    assert not foreign.has_caller()


def test_refused_requests_reach_no_origin_and_spare_the_connection(http2):
    visitor = http2.visit()
    assert visitor.status(("host", "shop.site.test")) == 400
    assert visitor.status(scheme="http") == 400
    assert visitor.status(method="UNHEARD-OF") == 400
    assert visitor.status(("expect", "a-miracle")) == 417
    assert visitor.status(method="TRACE") == 501
    assert visitor.status(method="CONNECT", scheme=None, path=None) == 501
    assert visitor.status(("x-large", "x" * 33_000)) == 431
    assert visitor.status(("x-large", "x" * 40_000), method="HEAD") == 431
    assert visitor.status(*[("x-many", "1")] * 257) == 431
    malformed = [
        ("x-line", "1\r\nx-smuggled: 1"),
        ("x-line: 1\r\nx-smuggled", "1"),
        ("transfer-encoding", "chunked"),
        ("connection", "x-forwarded-for"),
        ("upgrade", "websocket"),
        ("content-length", "5"),
    ]
    for field in malformed:
        assert visitor.read_reset(visitor.ask(field)) == ErrorCodes.PROTOCOL_ERROR, field
    assert visitor.read_reset(visitor.ask(path="/ HTTP/1.1\r\n\r\nGET /")) == ErrorCodes.PROTOCOL_ERROR
    assert not http2.origin.has_caller()
    complete(visitor, visitor.ask(), http2.origin.accept())


def test_largest_heads_pass_both_ways(http2):
    visitor, value = http2.visit(), "~" * 32_000  # Huffman's code cannot shorten it, so each needs CONTINUATION.
    stream, link = visitor.ask(("x-large", value)), http2.origin.accept()
    assert link.read_head()["X-Large"] == value
    link.respond(b"", f"X-Large: {value}")
    assert visitor.read_response(stream)["x-large"] == value


def test_body_of_unknown_length_goes_in_chunks_without_its_trailers(http2):
    visitor = http2.visit()
    stream = visitor.post()
    visitor.upload(stream, b"0\r\n\r\nGET /smuggled HTTP/1.1\r\n\r\n", ends=False)
    visitor.h2.send_headers(stream, [("x-trailer", "1")], end_stream=True)
    visitor.flush()
    link = http2.origin.accept()
    request = complete(visitor, stream, link)
    assert (request["Transfer-Encoding"], request.body) == ("chunked", b"0\r\n\r\nGET /smuggled HTTP/1.1\r\n\r\n")
    assert complete(visitor, visitor.ask(path="/next"), link).line == "GET /next HTTP/1.1"


def test_body_that_belies_its_length_never_arrives_whole(http2):
    visitor = http2.visit()
    for first, rest in [(b"12345", b"GET /smuggled HTTP/1.1\r\n\r\n"), (b"123", b"4")]:
        stream = visitor.post(("content-length", "5"))
        link = http2.origin.take_request()
        visitor.upload(stream, first, ends=False)
        assert link.read(3) == b"123"
        visitor.upload(stream, rest)
        assert visitor.read_reset(stream) == ErrorCodes.PROTOCOL_ERROR
        assert link.read() in (b"", b"4")


def test_responses_without_a_body_end_their_stream_and_keep_the_origin(http2):
    visitor, link = http2.visit(window=0), None
    for method, status, length in [("HEAD", 200, "5"), ("GET", 204, None), ("GET", 304, "5"), ("GET", 200, "0")]:
        stream = visitor.ask(method=method)
        link = link or http2.origin.accept()
        link.read_head()
        link.send(head(f"HTTP/1.1 {status} Fine", *([f"Content-Length: {length}"] if length else [])))
        visitor.wait_until(lambda stream=stream: visitor.streams[stream].has_ended)
        response = visitor.read_response(stream)
        assert (response.status, response["content-length"], response.body) == (status, length, b"")


def test_interim_responses_come_before_the_final_one(http2):
    visitor = http2.visit()
    stream = visitor.post(("expect", "100-continue"), ("content-length", "2"))
    assert visitor.read_head(stream).status == 100
    visitor.upload(stream, b"ab")
    link = http2.origin.accept()
    request = link.read_message()
    assert (request["Expect"], request["Content-Length"], request.body) == (None, "2", b"ab")
    link.send(head("HTTP/1.1 103 Early Hints", "Link: </a.css>"))
    assert visitor.read_head(stream)["link"] == "</a.css>"
    link.respond()
    assert visitor.read_response(stream).body == b"origin"


def test_early_answer_arrives_whole_and_stops_the_upload(http2):
    visitor = http2.visit()
    stream = visitor.post(("content-length", "1000000"))
    link = http2.origin.take_request()
    link.respond(b"too large", line="HTTP/1.1 413 No")
    assert visitor.read_response(stream).body == b"too large"
    assert visitor.read_reset(stream) == ErrorCodes.NO_ERROR
    assert link.is_closed()


def test_origin_that_fails_mid_body_resets_only_its_stream(http2):
    visitor = http2.visit()
    broken, link = visitor.ask(), http2.origin.take_request()
    sound = visitor.ask()
    link.send(head(OK, CHUNKED) + chunk(b"half"))
    visitor.wait_until(lambda: visitor.streams[broken].body == b"half")
    other = http2.origin.accept()
    link.close()
    assert visitor.read_reset(broken) == ErrorCodes.INTERNAL_ERROR
    assert not visitor.streams[broken].has_ended
    complete(visitor, sound, other)


def test_turning_http2_off_retires_its_connections(http2):
    visitor = http2.visit()
    assert visitor.status(method="TRACE") == 501
    http2.edge.push(http2.plain.zone_of(HOST).delta(tls_scopes.zone_tls(refuses_http2=True)))
    last = visitor.ask()
    visitor.wait_until(lambda: visitor.goaway)
    assert (visitor.goaway.error_code, visitor.goaway.last_stream_id) == (ErrorCodes.NO_ERROR, last)


def test_cancelled_stream_lets_go_of_its_origin(http2):
    visitor = http2.visit()
    stream, link = visitor.ask(), http2.origin.take_request()
    visitor.cancel(stream)
    assert link.is_closed()


def test_large_bodies_go_both_ways_side_by_side(http2):
    dice, visitor = random.Random(1), http2.visit()
    bodies = [dice.randbytes(size) for size in (1, 16_384, 65_535, 65_536, 300_000, 3_000_000)]

    def echo():
        link = http2.origin.accept()
        request = link.read_message()
        if request["Transfer-Encoding"]:
            link.send(head(OK, CHUNKED, "Connection: close") + chunk(request.body) + LAST_CHUNK)
        else:
            link.respond(request.body, "Connection: close")

    with ThreadPoolExecutor(2 * len(bodies)) as origin:
        sent = {visitor.post(*fields): body for body in bodies for fields in ([], [("content-length", str(len(body)))])}
        echoes = [origin.submit(echo) for _ in sent]
        for stream, body in sent.items():
            visitor.upload(stream, body)
        assert {stream: visitor.read_response(stream).body for stream in sent} == sent
        for done in echoes:
            done.result()
