"""Which objects a purge's marks fit, on a running edge."""

import random
from copy import deepcopy

from selvedge.caching.subjects import ZONE_SUBJECT, tag_subject
from selvedge.contract import edge_pb2
from selvedge.contract.cache_pb2 import CachePolicy
from tests.edge import scopes
from tests.edge.cache_scopes import cache_policy, mark, purge
from tests.edge.cached_site import AGED, CLOSE, FRESH, CachedSite, outcome
from tests.edge.http_peers import HOST
from tests.edge.traffic_scopes import new_url, request_rules

pytest_plugins = ["tests.edge.http_fixtures", "tests.edge.purged_site"]

OTHER_HOST = "cdn.site.test"


def test_random_purges_remove_what_they_name_and_nothing_else(shop):
    """Objects are looked at only now and then, so most meet several purges at once, and a floor that has moved."""
    chance = random.Random(8)
    paths = [f"/{folder}{name}.css" for folder in ("", "a/", "a/b/", "ab/", "b/") for name in ("a", "ab")]
    tags = {(host, path): chance.sample("uvwxyz", 2) for host in (HOST, OTHER_HOST) for path in paths}

    def body(host, path):
        return shop.body(path, {"Host": host, "Reply-Cache-Tag": " , ".join(tags[host, path]).upper()})

    seen = {key: (body(*key), 0) for key in tags}
    purged, floor = set(), 0
    for stamp in range(1, 60):
        host, path = chance.choice(list(tags))
        prefix, tag = path[: chance.randint(2, len(path))], chance.choice("uvwxyz")
        named, fitting = chance.choices(
            [
                ({"files": [host + path]}, {(host, path)}),
                ({"prefixes": [host + prefix]}, {key for key in tags if key[0] == host and key[1].startswith(prefix)}),
                ({"tags": [tag]}, {key for key in tags if tag in tags[key]}),
                ({"hosts": [host]}, {key for key in tags if key[0] == host}),
            ],
            weights=[4, 8, 2, 0.5],
        )[0]
        floor = max(0, stamp - 8)
        shop.change(purge(stamp, floor, **named))
        purged |= fitting
        for key in chance.sample(list(tags), 6):
            before, looked_at = seen[key]
            seen[key] = body(*key), stamp
            assert (seen[key][0] != before) == (key in purged or looked_at < floor), (stamp, key)
            purged.discard(key)


def test_a_url_is_purged_however_either_side_spells_it(shop):
    long = "/" + "x" * 300
    for stamp, (asked, named) in enumerate(
        (
            ("/caf%c3%a9%20%7e.css", {"files": [f"https://{HOST}:8443/café ~.css"]}),
            ("//a/./b/../c%2Fd%5ce.css", {"files": [f"{HOST}/../a//x/../c/d/e.css"]}),
            ("/q.css?b=%32&&a=1%&b=1", {"files": [f"{HOST}/q.css?a=1%25&b=1&b=2"]}),
            ("/bare.css?", {"files": [f"{HOST}/bare.css"]}),
            ("/%64ir/a.css?any", {"prefixes": [f"{HOST}/dir/"]}),
            (f"{long}/a.css", {"prefixes": [f"{HOST}{long}/"]}),
        ),
        start=1,
    ):
        before, neighbour = shop.body(asked), shop.body("/q.css?a=1")
        assert shop.body(asked) == before
        shop.change(purge(stamp, **named))
        assert shop.body(asked) != before, asked
        assert shop.body("/q.css?a=1") == neighbour


def test_a_url_that_shares_an_object_is_purged_even_if_others_have_asked_for_it_since(shop):
    rewriting = new_url('starts_with(http.request.uri.path, "/alias")', "/real.css")
    shop.change(request_rules(rewriting) | cache_policy(level=CachePolicy.IGNORE_QUERY))
    for stamp, named in enumerate(("/alias.css?v=2", "/real.css?v=2", "/real.css"), start=1):
        before = shop.body("/alias2.css")
        assert shop.body("/alias.css?v=2") == before
        shop.change(purge(stamp, files=[HOST + named]))
        assert (shop.body("/real.css") == before) == (named != "/real.css")
        assert shop.body("/alias.css?v=2") != before, named


def test_every_variant_goes_and_a_purged_object_is_neither_revalidated_nor_served_stale(shop):
    variants = [{"Reply-Vary": "X-Theme", "X-Theme": theme} for theme in ("dark", "light")]
    stale = {"Reply-Cache-Control": "max-age=1, stale-if-error=600", "Reply-Age": "5", "Reply-ETag": '"1"'}
    before = [shop.body("/a.css", headers) for headers in variants]
    kept = shop.body("/stale.css", stale)
    assert shop.body("/stale.css", {"Reply-Status": "503"}) == kept
    shop.change(purge(1, files=[f"{HOST}/a.css", f"{HOST}/stale.css"]))
    assert not set(before) & {shop.body("/a.css", headers) for headers in variants}
    assert shop.fetch("/stale.css", {"Reply-Status": "503"}).status == 503
    assert shop.requests[-1].headers["If-None-Match"] is None


def test_a_purged_response_no_longer_says_what_its_url_varies_by(shop):
    shop.body("/a.css", {"Reply-Vary": "Cookie", "Cookie": "never=again"})
    shop.change(purge(1, floor=1))
    assert shop.body("/a.css", {"Cookie": "a=1"}) == shop.body("/a.css", {"Cookie": "a=2"})


def test_an_update_that_loses_a_purge_empties_the_zones_cache_and_no_other_does(shop):
    def survives(*updates):
        before = shop.body("/a.css")
        shop.edge.push(*updates)
        return shop.body("/a.css") == before

    def instead(entries):
        """The whole scope, as from a database that was restored and has since had these."""
        shop.zone.entries = backup.entries | entries
        return shop.zone.whole()

    shop.change(purge(10, tags=["a"]))
    backup = deepcopy(shop.zone)
    (a_key,) = mark(tag_subject("a"), 10)
    assert survives(shop.zone.whole())
    assert survives(instead(purge(20, tags=["b"])))
    assert not survives(instead({}))
    assert survives(shop.zone.delta(purge(20, tags=["b"])))
    assert not survives(instead(purge(30, tags=["c"])))
    assert not survives(shop.zone.delta(mark(tag_subject("late"), 25) | mark(ZONE_SUBJECT, 40)))
    assert survives(shop.zone.delta(purge(50, floor=10) | {a_key: None}))
    assert not survives(shop.zone.delta(purge(60, floor=9)))
    assert not survives(shop.zone.delta(dict.fromkeys(mark(tag_subject("c"), 30))))
    assert not survives(scopes.Scope(id=shop.zone.id), shop.zone)


def test_a_malformed_mark_is_refused(shop):
    for entries in (
        mark(b"\x09", 1),
        mark(tag_subject("a")[:-1], 1),
        mark(b"\x03" + bytes(257), 1),
        mark(ZONE_SUBJECT, 1, floor=2),
        mark(tag_subject("a"), 2, floor=1),
        mark(tag_subject("a"), 0),
    ):
        (result,) = shop.edge.offer(deepcopy(shop.zone).delta(entries))
        assert (result.outcome, "a purge" in result.reason) == (edge_pb2.Result.REFUSED, True)


def test_a_fetch_that_began_before_a_purge_serves_only_those_who_asked_before_it(proxy):
    site, zone = CachedSite(proxy), proxy.zone_of(HOST)
    for stamp, (target, named) in enumerate((("/a.css", {"files": [f"{HOST}/a.css"]}), ("/b.css", {"tags": ["b"]})), 1):
        early, link = site.ask(target), proxy.origin.take_request()
        proxy.edge.push(zone.delta(purge(stamp, **named)))
        late = site.ask(target)
        site.settle()
        link.respond(b"old", FRESH, CLOSE, "Cache-Tag: b")
        site.answer(b"new", FRESH, "Cache-Tag: b")
        assert (early.read_message().body, late.read_message().body) == (b"old", b"new")
        assert outcome(site.get(target)) == (200, "HIT", b"new")

    site.fetch("/c.css", b"old", FRESH, AGED, 'ETag: "1"')
    early, link = site.ask("/c.css"), proxy.origin.take_request()
    proxy.edge.push(zone.delta(purge(3, floor=3)))
    link.respond(b"", FRESH, CLOSE, "Age: 0", 'ETag: "1"', line="HTTP/1.1 304 Not Modified")
    assert early.read_message().body == b"old"
    assert (site.fetch("/c.css", b"new", FRESH).body, site.request["If-None-Match"]) == (b"new", None)
