"""One fetch for many visitors, and what becomes of them when it cannot be stored."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.edge.cached_site import CLOSE, FRESH, CachedSite, outcome
from tests.edge.http_peers import CHUNKED, LAST_CHUNK, OK, chunk, head

pytest_plugins = ["tests.edge.http_fixtures"]

MIB = 1 << 20
LARGE = random.Random(1).randbytes(3 * MIB)
PARTIAL = "HTTP/1.1 206 Partial Content"


@pytest.fixture
def site(start_proxy, request):
    """A test may give the edge flags, as the fixture's parameter."""
    proxy = start_proxy(flags=getattr(request, "param", ()))
    yield CachedSite(proxy)
    assert not proxy.origin.has_caller()


def test_one_fetch_streams_to_all_whatever_the_first_visitor_does(site):
    leaving = site.ask("/a.zip")
    link = site.origin.take_request()
    waiting = [site.ask("/a.zip") for _ in range(3)]
    site.settle()
    leaving.reset()
    site.settle()
    link.send(head(OK, CLOSE, CHUNKED) + chunk(b"first"))
    for visitor in [*waiting, late := site.ask("/a.zip")]:
        assert (visitor.read_head()["CF-Cache-Status"], visitor.read_chunk()) == ("HIT", b"first")
    link.send(chunk(b"last") + LAST_CHUNK)
    assert (late.read_chunk(), late.read_chunk()) == (b"last", b"")
    assert site.get("/a.zip")["Content-Length"] == "9"

    stalled = site.ask("/b.zip", receive_buffer=4096)
    site.answer(LARGE)
    assert site.get("/b.zip").body == LARGE
    assert stalled.read_message()["CF-Cache-Status"] == "MISS"


def test_those_who_cannot_use_the_response_ask_side_by_side(site):
    first = site.ask("/a.css")
    link = site.origin.take_request()
    for wave in range(2):
        others = [site.ask("/a.css") for _ in range(3)]
        if not wave:
            site.settle()
            link.respond(b"first", CLOSE, "Cache-Control: private")
            assert first.read_message().body == b"first"
        for own in [site.origin.take_request() for _ in others]:
            own.respond(b"own", CLOSE, "Cache-Control: private")
        assert [outcome(visitor.read_message()) for visitor in others] == [(200, "BYPASS", b"own")] * 3

    first = site.ask("/b.css", "A: 0")
    link = site.origin.take_request()
    others = [site.ask("/b.css", f"A: {variant}") for variant in "01122"]
    site.settle()
    link.respond(b"0", CLOSE, "Vary: A")
    for own in [site.origin.accept() for _ in range(2)]:
        own.respond(own.read_head()["A"].encode(), CLOSE, "Vary: A")
    assert b"".join(visitor.read_message().body for visitor in others) == b"01122"


def test_response_that_may_be_incomplete_is_not_stored(site):
    for framing, part in (("Content-Length: 9", b"half"), (CHUNKED, chunk(b"half"))):
        visitor = site.ask("/a.css")
        link = site.origin.take_request()
        link.send(head(OK, FRESH, framing) + part)
        assert (visitor.read_head()["CF-Cache-Status"], visitor.read(len(part))) == ("MISS", part)
        link.close()
        assert visitor.is_closed()

    visitor = site.ask("/a.css")
    link = site.origin.take_request()
    link.send(head(OK, FRESH) + b"half or all")
    link.close()
    assert outcome(visitor.read_message()) == (200, "BYPASS", b"half or all")
    assert outcome(site.fetch("/a.css", b"all")) == (200, "MISS", b"all")


def test_range_far_ahead_of_the_fetch_is_asked_for_alone(site):
    asking = f"Range: bytes={2 * MIB}-{2 * MIB + 3}"
    part = (b"part", f"Content-Range: bytes {2 * MIB}-{2 * MIB + 3}/{len(LARGE)}")
    visitor = site.ask("/a.mp4", asking)
    link = site.origin.take_request()
    link.send(head(OK, CLOSE, f"Content-Length: {len(LARGE)}"))
    assert site.answer(*part, line=PARTIAL)["Range"] in asking
    assert outcome(visitor.read_message()) == (206, "MISS", b"part")
    assert outcome(site.fetch("/a.mp4", *part, asking=[asking], line=PARTIAL)) == (206, "MISS", b"part")
    link.send(LARGE)
    assert site.get("/a.mp4").body == LARGE
    assert outcome(site.get("/a.mp4", asking)) == (206, "HIT", LARGE[2 * MIB :][:4])


def read_chunks(visitor):
    """None if the body was cut."""
    with suppress(ValueError):
        return b"".join(iter(visitor.read_chunk, b""))
    return None


def send_until_closed(link, data):
    with suppress(OSError):
        link.send(data)


@pytest.mark.parametrize("site", [["--cache-object=1"]], indirect=True)
def test_what_outgrows_the_cache_streams_through_and_is_never_joined_to_another_body(site):
    with ThreadPoolExecutor() as background:
        visitor = site.ask("/known.zip", "Range: bytes=70000-70003")
        link = site.origin.take_request()
        link.send(head(OK, f"Content-Length: {len(LARGE)}") + LARGE[:80000])
        assert outcome(visitor.read_message()) == (206, "BYPASS", LARGE[70000:70004])
        assert link.is_closed()
        site.fetch("/known.zip", b"part", asking=["Range: bytes=0-3"], line=PARTIAL)
        assert site.request["Range"] == "bytes=0-3"

        tagged, changed = ['ETag: "1"'], b"?" + LARGE[1:]
        for number, (fields, fields_again, body_again) in enumerate(
            [(tagged, tagged, LARGE), ([], [], LARGE), (tagged, ['ETag: "2"'], changed), ([], [], changed)]
        ):
            first = site.ask(f"/{number}.zip")
            link = site.origin.take_request()
            link.send(head(OK, CLOSE, CHUNKED, *fields))
            second = site.ask(f"/{number}.zip")
            assert [visitor.read_head()["CF-Cache-Status"] for visitor in (first, second)] == ["MISS", "HIT"]
            background.submit(link.send, chunk(LARGE) + LAST_CHUNK)
            bodies = [background.submit(read_chunks, visitor) for visitor in (first, second)]

            again = site.origin.accept()
            request = again.read_head()
            if request["If-Range"] and fields_again == tagged:
                start = int(request["Range"].removeprefix("bytes=").removesuffix("-"))
                tail = f"Content-Range: bytes {start}-{len(LARGE) - 1}/{len(LARGE)}"
                again.respond(LARGE[start:], CLOSE, tail, *tagged, line=PARTIAL)
            else:
                send_until_closed(again, head(OK, CLOSE, CHUNKED, *fields_again) + chunk(body_again) + LAST_CHUNK)
            assert [body.result() == LARGE for body in bodies] == [True, body_again == LARGE]
            assert bodies[1].result() in (LARGE, None)


def test_fetches_without_a_visitor_are_bounded(site):
    links = []
    for number in range(65):
        visitor = site.ask(f"/{number}.zip")
        links.append(site.origin.take_request())
        visitor.reset()
    assert links[64].is_closed()
    links[63].respond(b"kept", CLOSE)
    assert outcome(site.get("/63.zip")) == (200, "HIT", b"kept")
    for link in links:
        link.close()
