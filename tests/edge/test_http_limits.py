"""Timeouts, and what happens when there is too much of something."""

import select
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from tests.edge.http_peers import CHUNKED, LAST_CHUNK, OK, WEBSOCKET, chunk, complete, head
from tests.support.waiting import PATIENCE_SECONDS, wait_for

pytest_plugins = ["tests.edge.http_fixtures"]


def pauses(seconds):
    """Play a slow peer for so long."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        yield time.sleep(0.05)


def test_trickling_a_head_gains_no_time(start_proxy):
    visitor = start_proxy(head=0.5).visit()
    visitor.send(b"GET / HTTP/1.1\r\nX-Slow: ")
    for _ in pauses(PATIENCE_SECONDS):
        if select.select([visitor.socket], [], [], 0)[0]:
            break
        visitor.send(b"z")
    else:
        pytest.fail("the head was waited for without end")
    assert visitor.read_message().status == 408


def test_idle_connections_are_closed_without_a_word(start_proxy):
    proxy = start_proxy(head=1, idle=0.1, pool=0.1)
    silent, visitor = proxy.visit(), proxy.visit().ask()
    link = proxy.origin.accept()
    complete(visitor, link)
    assert [wire.is_closed() for wire in (silent, visitor, link)] == [True] * 3


def test_stalled_upload_is_the_visitors_fault(start_proxy):
    visitor, link = start_proxy(visitor=1.5, origin=1).begin("Content-Length: 9", line="POST / HTTP/1.1")
    assert visitor.read_message().status == 408
    assert link.is_closed()


def test_slow_upload_that_keeps_coming_is_never_cut(start_proxy):
    visitor, link = start_proxy(head=1.5, visitor=1.5, origin=1.5).begin(CHUNKED, line="POST / HTTP/1.1")
    for _ in pauses(2.5):
        visitor.send(chunk(b"slow"))
        assert link.read_chunk() == b"slow"
    visitor.send(LAST_CHUNK)
    link.respond()
    assert visitor.read_message().status == 200


def test_stalled_download_is_ended(start_proxy):
    _, link = start_proxy(visitor=0.3).begin()
    link.send(head(OK, f"Content-Length: {1 << 40}"))
    with pytest.raises(ConnectionError):
        link.send(bytes(128 << 20))


@pytest.mark.parametrize("size", [200_000, 4 << 20], ids=["all in the kernel", "more to come"])
def test_slow_download_that_keeps_draining_is_never_cut(start_proxy, size):
    """At this pace the edge's socket stays unwritable for much longer than the timeouts."""
    proxy = start_proxy(visitor=1.5, idle=1.5, origin=1.5)
    visitor = proxy.visit(receive_buffer=4096).ask()
    link = proxy.origin.take_request()
    with ThreadPoolExecutor() as background:
        background.submit(link.respond, bytes(size))
        visitor.read_head()
        taken = sum(len(visitor.read(1536)) for _ in pauses(4))
        assert len(visitor.read(size - taken)) == size - taken
    complete(visitor.ask(), link)


def test_origin_that_does_not_answer_in_time_gets_524(start_proxy):
    visitor, link = start_proxy(origin=0.2).begin()
    assert visitor.read_message().status == 524
    assert link.is_closed()


def test_origin_that_stops_reading_gets_524(start_proxy):
    visitor, _ = start_proxy(origin=0.2).begin(f"Content-Length: {1 << 40}", line="POST / HTTP/1.1")
    while not select.select([visitor.socket], [visitor.socket], [], PATIENCE_SECONDS)[0]:
        visitor.socket.send(bytes(1 << 16))
    assert visitor.read_message().status == 524


def test_silence_ends_a_download_sooner_than_events_or_a_websocket(start_proxy):
    proxy = start_proxy(visitor=1, idle=1, origin=1, stream=4)
    events, events_link = proxy.begin()
    events_link.send(head(OK, "Content-Type: Text/Event-Stream; charset=utf-8", CHUNKED))
    websocket, websocket_link = proxy.begin(*WEBSOCKET)
    websocket_link.send(head("HTTP/1.1 101 Switching Protocols", *WEBSOCKET))
    download, download_link = proxy.begin()
    download_link.send(head(OK, CHUNKED))
    assert [visitor.read_head().status for visitor in (events, websocket, download)] == [200, 101, 200]

    assert download.is_closed()
    events_link.send(chunk(b"event"))
    websocket_link.send(b"frame")
    assert (events.read_chunk(), websocket.read(5)) == (b"event", b"frame")
    assert (events.is_closed(), websocket.is_closed()) == (True, True)


def test_refused_visitor_cannot_linger_for_ever(start_proxy):
    visitor = start_proxy(linger=0.2).visit().ask("Not a header")
    with suppress(ConnectionError):
        for _ in pauses(PATIENCE_SECONDS):
            visitor.send(b"more")
        pytest.fail("the connection was never closed")


def test_idle_connections_make_way_and_busy_ones_do_not(start_proxy):
    proxy = start_proxy(limits=["connections=2", "zone-requests=2"])
    first, first_link = proxy.begin()
    idle = proxy.visit()
    second, second_link = proxy.begin()
    assert idle.is_closed()
    assert proxy.visit().is_closed()
    for visitor, link in ((first, first_link), (second, second_link)):
        link.respond()
        assert visitor.read_message().status == 200
    assert "at the limit of 2 HTTP connections" in proxy.edge.log


def test_one_zone_cannot_take_every_connection(start_proxy):
    proxy = start_proxy(limits=["connections=8"])
    proxy.route(proxy.origin.record, host="www.other.test")
    held = [proxy.begin() for _ in range(4)]
    assert proxy.status() == 503
    complete(proxy.visit("www.other.test").ask(), proxy.origin.accept())
    visitor, link = held[0]
    link.respond()
    visitor.read_message()
    complete(visitor.ask(), link)


def test_pool_keeps_only_its_share_for_one_origin(start_proxy):
    proxy = start_proxy(limits=["pool=8"])
    held = [proxy.begin() for _ in range(5)]
    for visitor, link in held:
        link.respond()
        visitor.read_message()
    assert all(link.is_closed() for _, link in held[:3])
    complete(proxy.visit().ask(), held[-1][1])


def test_crowd_beyond_the_limit_on_open_files_locks_nobody_out(start_proxy):
    proxy = start_proxy(prefix=["prlimit", "--nofile=128"])
    crowd = [proxy.visit() for _ in range(300)]
    complete(proxy.visit().ask(), proxy.origin.accept())
    assert crowd[0].is_closed()


def test_edge_recovers_from_running_out_of_descriptors(start_proxy):
    proxy = start_proxy(prefix=["prlimit", "--nofile=64"])
    visitor = proxy.visit("absent.test")
    assert visitor.ask().read_message().status == 404
    with ExitStack() as dns_clients:
        for _ in range(64):
            dns_clients.enter_context(socket.create_connection(proxy.edge.dns))
        wait_for(lambda: len(proxy.descriptors()) == 64)
        waiting = proxy.visit("absent.test").ask()
        visitor.host = "www.site.test"
        assert visitor.ask().read_message().status == 503
    assert waiting.read_message().status == 404
    wait_for(lambda: len(proxy.descriptors()) < 32)
    complete(visitor.ask(), proxy.origin.accept())
