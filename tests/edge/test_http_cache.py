"""What is stored, and how it is answered from. The rules themselves are in edge-agent/tests/cache/test_http.c."""

import pytest

from tests.edge.cached_site import AGED, FRESH, CachedSite, outcome
from tests.edge.firewall_scopes import firewall, on, rate_limit, rule
from tests.edge.http_peers import HOST
from tests.support.waiting import wait_for

pytest_plugins = ["tests.edge.http_fixtures"]

NOT_MODIFIED = "HTTP/1.1 304 Not Modified"
DOWN = "HTTP/1.1 503 Service Unavailable"


@pytest.fixture
def site(proxy):
    yield CachedSite(proxy)
    assert not proxy.origin.has_caller()


def test_stored_response_answers_gets_heads_conditions_and_ranges(site):
    asking = ('If-None-Match: "old"', "Range: bytes=2-4", "Accept-Encoding: deflate, GZIP")
    first = site.fetch("/a.css", b"0123456789", FRESH, 'ETag: "a"', "Age: 5", "Cache-Tag: t", asking=asking)
    assert (outcome(first), first["Content-Range"]) == ((206, "MISS", b"234"), "bytes 2-4/10")
    assert [site.request[name] for name in ("If-None-Match", "Range", "Accept-Encoding")] == [None, None, "gzip"]

    visitor = site.ask("/a.css", "Cache-Control: no-cache", "Cookie: a=b")
    hit = visitor.read_message()
    assert (outcome(hit), hit["Date"]) == ((200, "HIT", b"0123456789"), first["Date"])
    assert (int(hit["Age"]) >= 5, first["Cache-Tag"], hit["Cache-Tag"]) == (True, None, None)
    assert hit["CF-Ray"] != first["CF-Ray"]
    assert visitor.ask(line="HEAD /a.css HTTP/1.1").read_head()["Content-Length"] == "10"
    for field, expected in {
        'If-None-Match: W/"a"': (304, "HIT", b""),
        "Range: bytes=10-": (416, "HIT", b""),
        "Range: bytes=-2": (206, "HIT", b"89"),
    }.items():
        assert outcome(visitor.ask(field, line="GET /a.css HTTP/1.1").read_message()) == expected

    assert outcome(site.fetch("/a.css", b"own", asking=['If-Match: "a"'])) == (200, "BYPASS", b"own")
    page = site.fetch("/page", b"own", FRESH, "CF-Cache-Status: HIT", "Cache-Tag: t")
    assert (outcome(page), page["Cache-Tag"]) == ((200, "DYNAMIC", b"own"), None)
    site.fetch("/empty.css", b"", line="HTTP/1.1 404 Not Found")
    assert outcome(site.get("/empty.css", "Range: bytes=0-0")) == (404, "HIT", b"")


def test_scheme_is_in_the_key_and_a_hit_comes_over_http2_too(site, secure):
    site.fetch("/a.css", b"plain", FRESH)
    body = bytes(range(256)) * 200
    visitor = secure.visit().ask(line="GET /a.css HTTP/1.1")
    site.answer(body, FRESH)
    assert outcome(visitor.read_message()) == (200, "MISS", body)
    other = secure.visit_over_http2()
    assert outcome(other.read_response(other.ask(path="/a.css"))) == (200, "HIT", body)


def test_what_is_one_visitors_own_reaches_no_other(site):
    signed_in = ["Authorization: Bearer a"]
    first = site.fetch("/a.css", b"mine", FRESH, "Set-Cookie: a=b")
    assert (outcome(first), first["Set-Cookie"]) == ((200, "BYPASS", b"mine"), "a=b")
    assert outcome(site.fetch("/a.css", b"mine", FRESH, asking=signed_in)) == (200, "BYPASS", b"mine")
    first = site.fetch("/a.css", b"all", FRESH + ', private="Set-Cookie"', "Set-Cookie: a=b")
    assert (outcome(first), first["Set-Cookie"]) == ((200, "MISS", b"all"), "a=b")
    hit = site.get("/a.css")
    assert (outcome(hit), hit["Set-Cookie"]) == ((200, "HIT", b"all"), None)
    assert site.fetch("/a.css", b"mine", FRESH, asking=signed_in).body == b"mine"

    site.fetch("/b.css", b"all", FRESH + ", public", asking=signed_in)
    assert site.get("/b.css").body == site.get("/b.css", *signed_in).body == b"all"


def test_variants_lie_apart_and_a_change_outdates_them_all(site):
    variants = [(), ("X-Theme: a",), ("X-Theme: b",), ("Origin: http://a.test",), ("X-HTTP-Method-Override: PUT",)]
    for change in ({"target": "/a.css"}, {"target": "/form", "fields": [f"Location: http://{HOST}/a.css"]}):
        bodies = [f"{change} {asking}".encode() for asking in variants]
        for asking, body in zip(variants, bodies, strict=True):
            assert outcome(site.fetch("/a.css", body, FRESH, "Vary: X-Theme", asking=asking)) == (200, "MISS", body)
        site.fetch("/a.css", b"", method="POST", line="HTTP/1.1 403 Forbidden")
        assert [site.get("/a.css", *asking).body for asking in variants] == bodies
        site.fetch(change["target"], b"", *change.get("fields", ()), method="POST")

    for _ in range(2):
        looping = site.fetch("/a.css", b"", f"Location: http://{HOST}/a.css", line="HTTP/1.1 301 Moved")
        assert outcome(looping) == (301, "BYPASS", b"")


def test_a_vary_that_the_origin_has_dropped_ends_with_its_copy(site):
    site.fetch("/a.css", b"old", FRESH, "Age: 5000", "Vary: Cookie", asking=["Cookie: a=1"])
    site.fetch("/a.css", b"new", FRESH, asking=["Cookie: a=2"])
    assert outcome(site.get("/a.css", "Cookie: a=3")) == (200, "HIT", b"new")


def test_stale_copy_is_revalidated(site):
    modified = "Sat, 01 Jun 2024 12:00:00 GMT"
    site.fetch("/a.css", b"one", FRESH, AGED, 'ETag: "1"')
    changed = site.fetch("/a.css", b"two", FRESH, AGED, 'ETag: "2"', f"Last-Modified: {modified}", "A: 1", "B: 1")
    assert (outcome(changed), site.request["If-None-Match"]) == ((200, "EXPIRED", b"two"), '"1"')

    confirmed = site.fetch("/a.css", b"", "B: 2", line=NOT_MODIFIED, asking=['If-None-Match: "1"', "If_None_Match: *"])
    assert site.request["If_None_Match"] is None
    assert (site.request["If-None-Match"], site.request["If-Modified-Since"]) == ('"2"', modified)
    for response, status in ((confirmed, "REVALIDATED"), (site.get("/a.css"), "HIT")):
        assert (outcome(response), response["A"], response["B"]) == ((200, status, b"two"), "1", "2")

    site.fetch("/b.css", b"one", FRESH, AGED, 'ETag: "1"')
    personal = site.fetch("/b.css", b"", "Set-Cookie: a=b", line=NOT_MODIFIED)
    assert (personal.body, personal["Set-Cookie"]) == (b"one", "a=b")
    assert outcome(site.fetch("/b.css", b"two", FRESH)) == (200, "MISS", b"two")


def test_a_304_about_other_bytes_confirms_nothing(site):
    site.fetch("/a.css", b"one", FRESH, AGED, 'ETag: "1"')
    assert site.fetch("/a.css", b"", AGED, 'ETag: W/"1"', line=NOT_MODIFIED).body == b"one"
    visitor = site.ask("/a.css")
    site.answer(b"", 'ETag: "2"', line=NOT_MODIFIED)
    assert site.answer(b"two", FRESH, 'ETag: "2"')["If-None-Match"] is None
    assert outcome(visitor.read_message()) == (200, "EXPIRED", b"two")
    assert outcome(site.get("/a.css")) == (200, "HIT", b"two")


def test_stale_copy_stands_in_only_where_the_origin_allowed_it(site):
    site.fetch("/updating.css", b"old", FRESH + ", stale-while-revalidate=600", AGED)
    assert [outcome(site.get("/updating.css")) for _ in range(2)] == [(200, "UPDATING", b"old")] * 2
    site.answer(b"new", FRESH)
    wait_for(lambda: outcome(site.get("/updating.css")) == (200, "HIT", b"new"))

    for number, extra in enumerate(["", ", stale-if-error=50", ", stale-if-error=600, must-revalidate"]):
        site.fetch(f"/{number}.css", b"old", FRESH + extra, AGED)
        assert site.fetch(f"/{number}.css", b"down", line=DOWN).status == 503

    site.fetch("/lenient.css", b"old", FRESH + ", stale-if-error=600", AGED)
    assert outcome(site.fetch("/lenient.css", b"down", FRESH, line=DOWN)) == (200, "STALE", b"old")
    visitors = [site.ask("/lenient.css") for _ in range(2)]
    site.settle()
    for _ in visitors:
        site.origin.take_request().close()
    assert [outcome(visitor.read_message()) for visitor in visitors] == [(200, "STALE", b"old")] * 2


def test_hit_passes_the_firewall_and_counts_unless_the_limit_spares_it(site):
    zone = site.proxy.zone_of(HOST)
    limits = [rate_limit(on("/all.css"), 2), rate_limit(on("/spared.css"), 2, spares_hits=True)]
    site.proxy.edge.push(zone.delta(firewall(rule('http.user_agent eq "bad"'), limits=limits)))
    for target, statuses in {"/all.css": [200, 429, 429], "/spared.css": [200, 200, 200]}.items():
        site.fetch(target, b"", FRESH)
        assert [site.get(target).status for _ in statuses] == statuses
    assert site.get("/spared.css", "User-Agent: bad").status == 403
    assert (site.fetch("/spared.css?2", b"").status, site.get("/spared.css?3").status) == (200, 429)
