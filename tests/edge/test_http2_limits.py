"""What an HTTP/2 visitor can hold, and for how long. The unit tests count the frames of each kind of flood."""

from contextlib import suppress

from h2.errors import ErrorCodes
from hyperframe.frame import HeadersFrame, PingFrame

from tests.edge.http2_peers import complete
from tests.edge.http_peers import OK, head
from tests.support.waiting import wait_for

pytest_plugins = ["tests.edge.http_fixtures", "tests.edge.http2_fixtures"]

ENDLESS = f"Content-Length: {1 << 40}"
FIRST_WINDOW = 65_535


def test_unread_stream_holds_back_its_origin_and_no_other_stream(http2):
    visitor = http2.visit()
    unread, link = visitor.ask(), http2.origin.take_request()
    visitor.unread.add(unread)
    link.send(head(OK, ENDLESS))
    sent = link.send_until_blocked()
    complete(visitor, visitor.ask(), http2.origin.accept())
    visitor.synchronize()
    assert len(visitor.streams[unread].body) == FIRST_WINDOW

    visitor.h2.increment_flow_control_window(sent, unread)
    visitor.flush()
    visitor.wait_until(lambda: len(visitor.streams[unread].body) == sent)


def test_visitor_that_reads_nothing_holds_back_its_origin_and_is_cut_off(start_http2):
    http2 = start_http2(visitor=2)
    visitor = http2.visit(window=2**31 - 1)
    visitor.h2.increment_flow_control_window(2**30)
    visitor.ask()
    link = http2.origin.take_request()
    link.send(head(OK, ENDLESS))
    with suppress(ConnectionError):
        link.send_until_blocked()
    assert link.is_closed()


def test_unread_upload_holds_back_its_stream_and_no_other(http2):
    visitor = http2.visit()
    held, link = visitor.post(("content-length", str(1 << 40))), http2.origin.take_request()
    sent = visitor.fill_window(held)
    other = visitor.post()
    visitor.upload(other, bytes(FIRST_WINDOW))
    assert complete(visitor, other, http2.origin.accept()).body == bytes(FIRST_WINDOW)
    assert link.read(sent) == bytes(sent)


def test_upload_that_the_origin_keeps_up_with_gets_a_wider_window(http2):
    visitor = http2.visit()
    stream = visitor.post()
    visitor.upload(stream, bytes(40_000), ends=False)
    visitor.wait_until(lambda: visitor.h2.local_flow_control_window(stream) > 10 * FIRST_WINDOW)


def test_streams_beyond_a_hundred_are_refused(http2):
    visitor = http2.visit()
    # It has not yet read the edge's settings, so it does not know.
    streams = [visitor.ask() for _ in range(101)]
    assert visitor.read_reset(streams[-1]) == ErrorCodes.REFUSED_STREAM
    assert visitor.h2.remote_settings.max_concurrent_streams == 100
    for link in [http2.origin.take_request() for _ in range(100)]:
        link.respond()
    assert {visitor.read_response(stream).status for stream in streams[:-1]} == {200}


def test_streams_count_against_the_limit_on_connections(start_http2):
    http2 = start_http2(limits=["connections=3", "zone-requests=100"])
    idle, visitor = http2.visit(), http2.visit()
    idle.synchronize()
    streams = [visitor.ask() for _ in range(6)]
    assert idle.read_goaway().error_code == ErrorCodes.NO_ERROR
    assert visitor.read_reset(streams.pop()) == ErrorCodes.REFUSED_STREAM
    for link in [http2.origin.take_request() for _ in streams]:
        link.respond(b"", "Connection: close")
    assert [visitor.read_response(stream).status for stream in streams] == [200] * 5
    complete(visitor, visitor.ask(), http2.origin.accept())


def test_idle_connection_makes_room_for_a_new_one_and_a_busy_one_does_not(start_http2):
    http2 = start_http2(limits=["connections=2", "zone-requests=100"])
    busy = http2.visit()
    stream, link = busy.ask(), http2.origin.accept()
    idle = http2.visit()
    assert idle.status(method="TRACE") == 501
    assert http2.visit().status(method="TRACE") == 501
    goaway = idle.read_goaway()
    assert (goaway.error_code, goaway.last_stream_id) == (ErrorCodes.NO_ERROR, 1)
    complete(busy, stream, link)


def test_rapid_resets_end_the_connection_so_that_a_browser_repeats_what_was_cut_off(http2):
    visitor = http2.visit()
    for stream in range(1, 4000, 2):
        visitor.h2.send_headers(stream, visitor.head(authority="nowhere.site.test"))
        visitor.h2.reset_stream(stream)
    visitor.flush()
    goaway = visitor.read_goaway()
    assert (goaway.error_code, goaway.additional_data) == (ErrorCodes.NO_ERROR, b"many streams were reset or refused")


def test_cancelling_every_stream_as_a_browser_does_is_allowed(http2):
    http2.plain.route(http2.plain.add_origin().ignore_connections().record, host="slow.site.test")
    visitor = http2.visit()
    for _ in range(3):
        for stream in [visitor.ask(authority="slow.site.test") for _ in range(100)]:
            visitor.cancel(stream)
    complete(visitor, visitor.ask(), http2.origin.accept())


def test_flood_of_pings_ends_the_connection(http2):
    visitor = http2.visit()
    visitor.socket.sendall(PingFrame(opaque_data=bytes(8)).serialize() * 5000)
    assert visitor.read_goaway().error_code == ErrorCodes.ENHANCE_YOUR_CALM


def test_connection_without_a_whole_head_is_closed(start_http2):
    http2 = start_http2(head=1)
    silent, unfinished = http2.visit(), http2.visit()
    assert unfinished.status(method="TRACE") == 501
    unfinished.socket.sendall(HeadersFrame(3, data=b"\x82").serialize())
    for visitor in (silent, unfinished):
        assert visitor.read_goaway().additional_data == b"no request arrived in time"


def test_idle_time_runs_only_between_requests_and_pings_do_not_renew_it(start_http2):
    http2 = start_http2(idle=0.3)
    busy, idle = http2.visit(), http2.visit()
    stream, link = busy.ask(), http2.origin.accept()
    assert idle.status(method="TRACE") == 501

    def is_dismissed():
        idle.h2.ping(bytes(8))
        idle.flush()
        idle.wait_until(lambda answered=idle.pings_answered: idle.goaway or idle.pings_answered > answered)
        return idle.goaway

    assert wait_for(is_dismissed).additional_data == b"idle"
    complete(busy, stream, link)


def test_stalled_streams_time_out_and_the_connection_lives_on(start_http2):
    http2 = start_http2(visitor=0.3)
    visitor = http2.visit(window=5000)
    silent, link = visitor.post(), http2.origin.take_request()
    assert visitor.read_response(silent).status == 408
    assert link.is_closed()

    unread, link = visitor.ask(), http2.origin.take_request()
    visitor.unread.add(unread)
    link.respond(bytes(6000))
    assert visitor.read_reset(unread) == ErrorCodes.CANCEL
    assert link.is_closed()
    complete(visitor, visitor.ask(), http2.origin.accept())


def test_visitors_are_told_which_requests_a_stopping_edge_had_begun(stoppable_http2):
    visitor = stoppable_http2.visit()
    visitor.ask()
    last = visitor.ask()
    visitor.synchronize()
    stoppable_http2.edge.stop()
    goaway = visitor.read_goaway()
    assert (goaway.error_code, goaway.last_stream_id) == (ErrorCodes.NO_ERROR, last)
