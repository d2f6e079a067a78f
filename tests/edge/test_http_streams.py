"""Bodies, events and WebSockets."""

import random
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.edge.http_peers import CHUNKED, LAST_CHUNK, OK, WEBSOCKET, chunk, complete, head

pytest_plugins = ["tests.edge.http_fixtures"]


def framed(data, *, is_chunked):
    """The framing field, and the body."""
    if not is_chunked:
        return f"Content-Length: {len(data)}", data
    sizes, chunks, start = random.Random(1), [], 0
    while start < len(data):
        chunks.append(chunk(data[start : (start := start + sizes.choice([1, 7, 1000, 36_832, 70_001]))]))
    return CHUNKED, b"".join(chunks) + b"0\r\nX-Trailer: dropped\r\n\r\n"


@pytest.mark.parametrize("is_chunked", [False, True])
def test_large_bodies_pass_whole_and_keep_both_connections(proxy, is_chunked):
    data = random.Random(1).randbytes(16 << 20)
    field, body = framed(data, is_chunked=is_chunked)
    visitor = proxy.visit()
    with ThreadPoolExecutor() as background:
        background.submit(visitor.post, field, body=body)
        link = proxy.origin.accept()
        assert link.read_message().body == data
        background.submit(link.send, head(OK, field) + body)
        assert visitor.read_message().body == data
    complete(visitor.ask(), link)


def test_visitor_that_does_not_read_holds_the_origin_back(proxy):
    visitor, link = proxy.begin()
    link.send(head(OK, f"Content-Length: {1 << 40}"))
    sent = link.send_until_blocked()
    visitor.read_head()
    assert visitor.read(sent) == bytes(sent)


def test_origin_that_does_not_read_holds_the_visitor_back(proxy):
    visitor, link = proxy.begin(f"Content-Length: {1 << 40}", line="POST / HTTP/1.1")
    sent = visitor.send_until_blocked()
    assert link.read(sent) == bytes(sent)


def test_response_that_ends_by_closing_keeps_the_visitors_connection(proxy):
    visitor, link = proxy.begin()
    link.send(head("HTTP/1.0 200 OK") + b"to the end")
    link.close()
    assert visitor.read_message().body == b"to the end"
    complete(visitor.ask(), proxy.origin.accept())


@pytest.mark.parametrize(
    ("answer", "seen", "ending"),
    [
        (head(OK, "Content-Length: 9") + b"part", b"part", "close"),
        (head(OK, CHUNKED) + chunk(b"part"), chunk(b"part"), "close"),
        (head(OK) + b"part", chunk(b"part"), "reset"),
    ],
    ids=["length", "chunked", "until close"],
)
def test_truncated_response_never_looks_complete(proxy, answer, seen, ending):
    visitor, link = proxy.begin()
    link.send(answer)
    visitor.read_head()
    assert visitor.read(len(seen)) == seen
    getattr(link, ending)()
    assert visitor.is_closed()


def test_truncated_response_resets_a_visitor_that_has_no_framing(proxy):
    visitor, link = proxy.begin(line="GET / HTTP/1.0")
    link.send(head(OK, CHUNKED) + chunk(b"part"))
    visitor.read_head()
    link.close()
    with pytest.raises(ConnectionResetError):
        visitor.read()


@pytest.mark.parametrize("fault", [b"not a size\r\n" + LAST_CHUNK, b""], ids=["bad chunk", "cut short"])
def test_broken_upload_never_looks_complete(proxy, fault):
    visitor, link = proxy.begin(CHUNKED, line="POST / HTTP/1.1", body=chunk(b"part"))
    assert link.read_chunk() == b"part"
    visitor.send(fault)
    visitor.socket.shutdown(socket.SHUT_WR)
    assert visitor.read_message().status == 400
    assert link.is_closed()


def test_leave_to_continue_is_given_once_an_origin_is_reached(proxy):
    expecting = ("Expect: 100-continue", "Content-Length: 4")
    visitor = proxy.visit().post(*expecting)
    assert visitor.read_head().status == 100
    visitor.send(b"late")
    request = complete(visitor, proxy.origin.accept())
    assert (request["Expect"], request.body) == (None, b"late")

    proxy.route(proxy.add_origin().record)
    refusal = visitor.post(*expecting).read_head()
    assert (refusal.status, refusal["Connection"]) == (521, "close")


def test_early_answer_reaches_a_visitor_that_reads_only_after_uploading(proxy):
    size = 64 << 20
    visitor, link = proxy.begin(f"Content-Length: {size}", line="POST / HTTP/1.1")
    sent = visitor.send_until_blocked()
    link.respond(b"too large", line="HTTP/1.1 413 Content Too Large")
    link.close()
    visitor.send(bytes(size - sent))
    response = visitor.read_message()
    assert (response.status, response.body, response["Connection"]) == (413, b"too large", "close")


def test_upload_goes_on_while_the_response_streams(proxy):
    visitor, link = proxy.begin(CHUNKED, line="POST / HTTP/1.1")
    link.send(head(OK, CHUNKED))
    visitor.read_head()
    for data in (b"one", b"two", b""):
        visitor.send(chunk(data))
        link.send(chunk(link.read_chunk()))
        assert visitor.read_chunk() == data


def test_events_flow_at_once_and_outlive_their_record(proxy):
    visitor, link = proxy.begin()
    link.send(head(OK, "Content-Type: text/event-stream; charset=utf-8", CHUNKED))
    assert visitor.read_head().status == 200
    for event in (b"data: 1\n\n", b"data: 2\n\n"):
        link.send(chunk(event))
        assert visitor.read_chunk() == event
        proxy.route()
    assert proxy.status() == 404


def test_websocket_carries_bytes_both_ways_and_outlives_its_record(proxy):
    visitor = proxy.visit().ask(*WEBSOCKET, body=b"eager")
    link = proxy.origin.accept()
    assert link.read_head()["Upgrade"] == "websocket"
    link.send(head("HTTP/1.1 101 Switching Protocols", *WEBSOCKET) + b"hello")
    response = visitor.read_head()
    assert (response.status, response["Connection"], response["Upgrade"]) == (101, "Upgrade", "websocket")
    assert (visitor.read(5), link.read(5)) == (b"hello", b"eager")

    proxy.route()
    up, down = visitor.send_until_blocked(), link.send_until_blocked()
    assert (link.read(up), visitor.read(down)) == (bytes(up), bytes(down))
    visitor.socket.shutdown(socket.SHUT_WR)
    assert link.is_closed()
    link.send(b"goodbye")
    link.close()
    assert visitor.read() == b"goodbye"


def test_refused_upgrade_opens_no_tunnel(proxy):
    visitor, link = proxy.begin(*WEBSOCKET, body=head("GET / HTTP/1.1", "Host: internal.test"))
    link.respond(b"", line="HTTP/1.1 426 Upgrade Required")
    assert [visitor.read_message().status for _ in range(2)] == [426, 404]
    assert link.is_closed()


@pytest.mark.parametrize("leaving", ["close", "reset"])
def test_origin_is_let_go_when_the_visitor_leaves(start_proxy, leaving):
    visitor, link = start_proxy(linger=0.1).begin()
    getattr(visitor, leaving)()
    assert link.is_closed()
