"""The edge compresses what an origin has not."""

import gzip
import random
import zlib
from concurrent.futures import ThreadPoolExecutor

import brotli
import pytest
import zstandard
from h2.settings import SettingCodes

from tests.edge.app_site import PAGE, PageOrigin, tagged, with_apps
from tests.edge.delivery_scopes import delivery
from tests.edge.http_peers import CHUNKED, LAST_CHUNK, OK, chunk, head
from tests.edge.scopes import proxied
from tests.support.conformance import IS_THOROUGH
from tests.support.waiting import wait_for

pytest_plugins = ["tests.edge.firewall_fixtures"]

TEXT = b"".join(random.Random(1).choices([b".item-%d { margin: 0 }\n" % number for number in range(999)], k=9000))
CSS = "Content-Type: text/css"
READERS = {
    "gzip": lambda: zlib.decompressobj(wbits=31).decompress,
    "br": lambda: brotli.Decompressor().process,
    "zstd": lambda: zstandard.ZstdDecompressor().decompressobj().decompress,
}
UNPACKERS = {
    "gzip": gzip.decompress,
    "br": brotli.decompress,
    "zstd": lambda body: zstandard.decompress(body, 1 << 20),
    None: bytes,
}


def compressing(site):
    site.origin = site.keep(PageOrigin())
    site.origin.answer(TEXT, kind=CSS)
    site.change(proxied(site.host, site.origin.record) | delivery(offers_brotli=True))
    return site.origin


def unpacked(response):
    return UNPACKERS[response["Content-Encoding"]](response.body)


def test_a_visitor_gets_the_coding_that_it_likes_best(site):
    compressing(site)
    for accepted, wanted in [
        ("gzip, deflate, br, zstd", "zstd"),
        ("gzip, br", "br"),
        ("GZIP", "gzip"),
        ("zstd;q=0.5, br; q=0.501, gzip;q=0.05", "br"),
        ("*, zstd;q=0, br;q=0.000", "gzip"),
        ("gzip;q=0.5, identity", None),
        ("deflate, *;q=0", None),
        ("", None),
    ]:
        response = site.fetch("/", f"Accept-Encoding: {accepted}")
        assert (response["Content-Encoding"], response["Vary"]) == (wanted, "Accept-Encoding"), accepted
        assert unpacked(response) == TEXT
        assert not wanted or len(response.body) < len(TEXT) / 4


def test_only_whole_text_that_may_be_changed_is_compressed(one_site):
    origin = compressing(one_site)

    def coding(*fields, body=TEXT, asking=(), **options):
        origin.answer(body, *fields, **{"kind": CSS} | options)
        response = one_site.fetch("/", "Accept-Encoding: gzip", *asking)
        assert response["Content-Encoding"] == "gzip" or response.body == body
        return response["Content-Encoding"]

    for kind in ("Application/JSON; charset=utf-8", "image/svg+xml", "application/wasm"):
        assert coding(kind=f"Content-Type: {kind}") == "gzip"
    assert coding(line="HTTP/1.1 404 Not Found") == coding(body=TEXT[:256]) == "gzip"
    for kind in ("Content-Type: image/png", "Content-Type: text/event-stream; charset=utf-8", "X-Type: none"):
        assert coding(kind=kind) is None
    assert coding(body=TEXT[:255]) is None
    assert coding("Cache-Control: private, no-transform") is coding(asking=["Cache-Control: no-transform"]) is None
    assert coding(f"Content-Range: bytes 0-{len(TEXT) - 1}/999999", line="HTTP/1.1 206 Partial Content") is None
    assert coding("Content-Encoding: compress") == "compress"


def test_only_brotli_waits_to_be_switched_on_and_one_switch_stops_all(one_site):
    compressing(one_site).answer(TEXT, "Cache-Control: max-age=600", kind=CSS)
    for settings, wanted in [
        ({"offers_brotli": True}, ["br", "zstd", "gzip", "br"]),
        ({}, ["gzip", "zstd", "gzip", None]),
        ({"offers_brotli": True, "skips_compression": True}, [None] * 4),
    ]:
        one_site.change(delivery(**settings))
        for path in ("/passing", "/cached.css"):
            responses = [
                one_site.fetch(path, f"Accept-Encoding: {each}") for each in ("br, gzip", "zstd", "gzip", "br")
            ]
            assert [response["Content-Encoding"] for response in responses] == wanted, (settings, path)
            assert {response["Vary"] for response in responses} == {"Accept-Encoding" if any(wanted) else None}
            assert all(unpacked(response) == TEXT for response in responses)


def test_the_head_describes_the_compressed_body(one_site):
    origin = compressing(one_site)
    origin.answer(TEXT, 'ETag: "1"', "Accept-Ranges: bytes", "Content-Digest: sha-256=:YQ==:", "Vary: Origin", kind=CSS)
    names = ("Content-Encoding", "ETag", "Vary", "Content-Length", "Accept-Ranges", "Content-Digest")
    for method in ("GET", "HEAD"):
        response = one_site.fetch("/", "Accept-Encoding: br", method=method)
        assert [response[name] for name in names] == ["br", 'W/"1"', "Origin, Accept-Encoding", None, None, None]
    origin.answer(b"", 'ETag: "1"', line="HTTP/1.1 304 Not Modified")
    for held in ('W/"1"', '"1"'):
        assert one_site.fetch("/", "Accept-Encoding: br", f"If-None-Match: {held}")["ETag"] == held


@pytest.mark.parametrize("coding", READERS)
def test_each_piece_is_passed_on_at_once_and_a_cut_shows(one_site, coding):
    compressing(one_site)
    origin = one_site.use_manual_origin()
    visitor, link = one_site.visit().ask(f"Accept-Encoding: {coding}"), origin.take_request()
    link.send(head(OK, "Content-Type: application/x-ndjson", CHUNKED))
    assert visitor.read_head()["Content-Encoding"] == coding
    read = READERS[coding]()
    for piece in (b"1\n", random.Random(1).randbytes(40_000), b"2\n"):
        link.send(chunk(piece))
        seen = b""
        while len(seen) < len(piece):
            seen += read(visitor.read_chunk())
        assert seen == piece
    link.close()
    assert not visitor.read().endswith(LAST_CHUNK)


def test_a_page_with_apps_is_compressed_once(one_site):
    origin, page = with_apps(one_site).origin, PAGE + TEXT
    one_site.change(delivery(offers_brotli=True))
    for answer, wanted in (((page,), "br"), ((gzip.compress(page), "Content-Encoding: gzip"), "gzip")):
        origin.answer(*answer)
        response = one_site.fetch("/", "Accept-Encoding: gzip, br")
        assert (response["Content-Encoding"], unpacked(response)) == (wanted, tagged(page))


def test_a_cached_body_is_compressed_once_for_each_coding(site):
    origin, long = compressing(site), TEXT + random.Random(1).randbytes(100_000)
    for path, text in (("/short.css", TEXT[:9000]), ("/long.css", long)):
        origin.answer(text, "Cache-Control: max-age=600", kind=CSS)
        for accepted, coding in (("gzip, br, zstd", "br"), ("zstd, gzip", "zstd"), ("gzip", "gzip")):
            made, kept = (site.fetch(path, f"Accept-Encoding: {accepted}") for _ in range(2))
            assert (made["Content-Encoding"], made["Content-Length"], unpacked(made)) == (coding, None, text)
            assert (kept["Content-Encoding"], kept["Content-Length"]) == (coding, str(len(made.body)))
            assert kept.body == made.body
        assert site.fetch(path).body == text
        assert site.fetch(path, "Accept-Encoding: br", "Range: bytes=5-999").body == text[5:1000]
    assert origin.targets == ["/short.css", "/long.css"]


def test_a_compressed_copy_goes_with_its_body_and_half_of_one_is_not_kept(one_site):
    origin = compressing(one_site)
    for text in (TEXT, TEXT[::-1]):
        origin.answer(text, "Cache-Control: max-age=0", 'ETag: "1"', kind=CSS)
        assert unpacked(one_site.fetch("/a.css", "Accept-Encoding: br")) == text
    origin.answer(b"", 'ETag: "1"', line="HTTP/1.1 304 Not Modified")
    revalidated = one_site.fetch("/a.css", "Accept-Encoding: br")
    assert (unpacked(revalidated), revalidated["Content-Length"]) == (TEXT[::-1], str(len(revalidated.body)))

    origin.answer(TEXT, "Cache-Control: max-age=600", kind=CSS)
    one_site.fetch("/b.css")
    staller = one_site.visit_over_http2()
    staller.h2.update_settings({SettingCodes.INITIAL_WINDOW_SIZE: 0})
    staller.read_head(staller.ask(("accept-encoding", "br"), path="/b.css"))
    meanwhile = one_site.fetch("/b.css", "Accept-Encoding: br")
    assert (unpacked(meanwhile), meanwhile["Content-Length"]) == (TEXT, None)
    staller.close()
    kept = wait_for(lambda: (each := one_site.fetch("/b.css", "Accept-Encoding: br"))["Content-Length"] and each)
    assert unpacked(kept) == TEXT


def test_readers_who_stall_cost_only_their_zone_the_larger_encoders(start_site):
    site = start_site()
    compressing(site).answer(TEXT[:300], kind=CSS)
    compressing(neighbour := site.neighbour())
    for _ in range(2):
        reader = site.visit_over_http2()
        reader.h2.update_settings({SettingCodes.INITIAL_WINDOW_SIZE: 0})
        for _ in range(64):
            reader.read_head(reader.ask(("accept-encoding", "br")))
    assert site.fetch("/", "Accept-Encoding: zstd, gzip")["Content-Encoding"] == "gzip"
    assert site.fetch("/", "Accept-Encoding: br").body == TEXT[:300]
    assert neighbour.fetch("/", "Accept-Encoding: zstd, gzip")["Content-Encoding"] == "zstd"


@pytest.mark.skipif(not IS_THOROUGH, reason="needs a quarter of a core to itself")
def test_an_organization_over_its_share_of_time_loses_only_its_own_new_compression(start_site):
    site = start_site()
    origin, long = compressing(site), random.Random(1).randbytes(8 << 20).hex().encode()
    compressing(neighbour := site.neighbour())

    def coding(of, path="/"):
        return of.fetch(path, "Accept-Encoding: br")["Content-Encoding"]

    origin.answer(TEXT, "Cache-Control: max-age=600", kind=CSS)
    assert coding(site, "/kept.css") == "br"
    origin.answer(long, "Cache-Control: max-age=600", kind=CSS)
    site.fetch("/long.css")
    origin.answer(TEXT, kind=CSS)
    with ThreadPoolExecutor(16) as pool:
        reads = [pool.submit(site.fetch, "/long.css", "Accept-Encoding: br") for _ in range(16)]
        wait_for(lambda: coding(neighbour) == "br" and coding(site) is None)
        assert coding(neighbour) == coding(site, "/kept.css") == "br"
        for response in (read.result() for read in reads):
            assert unpacked(response) == long
    wait_for(lambda: coding(site) == "br")
