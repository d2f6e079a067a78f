"""What the edge counts of each zone's requests, its live tail, and how much of an address it records."""

import time
from collections import Counter
from ipaddress import ip_address

from selvedge.contract import edge_pb2
from selvedge.contract.analytics_pb2 import Privacy, Watch
from selvedge.contract.firewall_pb2 import LOG
from tests.edge.firewall_scopes import on, rule
from tests.edge.guarded_site import TRUSTED_PROXY, TRUSTED_RANGE
from tests.edge.metered_site import Collector, privacy
from tests.support.geoip import place, write_geoip
from tests.support.waiting import wait_for

pytest_plugins = ["tests.edge.firewall_fixtures"]

CACHEABLE = "X-Field: Cache-Control: max-age=600"
WEB_TOKEN = "eyJhbGciOiJub25lIn0.e30.signature"
GERMAN, SWISS = "198.51.100.77", "2001:db8:0:5::9"


def start(start_site, tmp_path):
    geoip = write_geoip(
        tmp_path / "geo.mmdb", {"198.51.100.64/26": place("DE", "EU"), "2001:db8::/48": place("CH", "EU")}
    )
    site = start_site(f"--trusted-proxy={TRUSTED_RANGE}", f"--geoip={geoip}", cores=2)
    return site, Collector(site.edge)


def fetch_as(client, site, target="/", *fields):
    return site.fetch(target, f"X-Forwarded-For: {client}", *fields, source=TRUSTED_PROXY)


def total(records, field):
    return sum(getattr(record, field) for record in records)


def counts(usages, field):
    return sum((Counter({each.key: each.count}) for usage in usages for each in getattr(usage, field)), Counter())


def top(all_tops, field):
    return sum((Counter({each.value: each.requests}) for tops in all_tops for each in getattr(tops, field)), Counter())


def test_each_request_counts_once_in_its_own_zone(start_site, tmp_path):
    site, collector = start(start_site, tmp_path)
    other, first_minute = site.neighbour(), time.time() // 60
    site.set(rule(on("/staff")), rule(on("/"), LOG))
    responses = []
    for site.protocol in ("h1", "h2"):
        responses += [fetch_as(GERMAN, site, "/logo.png?v=1", CACHEABLE) for _ in range(2)]
        responses += [site.fetch(), site.fetch("/staff"), site.fetch(f"/reset/{WEB_TOKEN}", "X-Status: 410")]
    assert other.status(host="nowhere.test") == 404
    origin, visitor = other.use_manual_origin(), other.visit().ask()
    origin.take_request()
    visitor.reset()
    collector.wait_for_requests(11)

    usages = collector.usages(site)
    assert {usage.organization_id for usage in usages} == {site.organization.id}
    assert all(first_minute - 1 <= usage.minute <= time.time() // 60 for usage in usages)
    assert counts(usages, "statuses") == {200: 6, 403: 2, 410: 2}
    hits = sum(response["CF-Cache-Status"] == "HIT" for response in responses)
    assert hits
    expected = {"requests": 10, "threats": 2, "cached_requests": hits, "cached_bytes": hits * len(b"origin")}
    expected |= {"bytes": sum(len(response.body) for response in responses), "later_minutes": 0}
    assert {field: total(usages, field) for field in expected} == expected
    assert counts(usages, "origin_times").total() == len(site.origin.requests)
    assert counts(collector.usages(other), "statuses") == {499: 1}
    assert total(collector.collect().usages, "requests") == 11

    tops = collector.tops(site)
    assert top(tops, "paths") == {b"/logo.png": 4, b"/": 2, b"/staff": 2, b"/reset/eyJMASKED": 2}
    assert top(tops, "addresses") == {ip_address(GERMAN).packed: 4, ip_address("127.0.0.1").packed: 6}
    assert top(tops, "countries") == {b"DE": 4}


def test_the_tail_has_what_each_watch_asks_for_and_nothing_otherwise(start_site, tmp_path):
    site, collector = start(start_site, tmp_path)
    sibling, stranger = site.neighbour(is_sibling=True), site.neighbour()
    site.set(rule(on("/staff")))
    site.fetch("/unwatched")
    everything = ["/a.css", "/a.css", "/form", "/staff"]
    wishes = [
        ({}, everything),
        ({"zone_id": b""}, [*everything, "/sibling"]),
        ({"zone_id": b"", "host": sibling.host.encode()}, ["/sibling"]),
        ({"zone_id": stranger.zone.id}, []),
        ({"lowest_status": 400, "highest_status": 499}, ["/staff"]),
        ({"lowest_status": 500}, ["/form"]),
        ({"method": b"POST"}, ["/form"]),
        ({"path_part": b"taf"}, ["/staff"]),
        ({"path_part": b"x" * 257}, []),
        ({"client_address": ip_address(SWISS).packed}, ["/staff"]),
        ({"country": b"CH"}, ["/staff"]),
        ({"cache_status": b"HIT"}, ["/a.css"]),
        ({"only_threats": True}, ["/staff"]),
    ]
    owner = {"zone_id": site.zone.id, "organization_id": site.organization.id}
    collector.watch(*(Watch(id=number, **owner | wish) for number, (wish, _) in enumerate(wishes)))
    for _ in range(2):
        site.fetch("/a.css", CACHEABLE)
    posted = site.fetch("/form?token=s3&n=1", "X-Status: 500", "User-Agent: tester", body=b"x")
    fetch_as(SWISS, site, "/staff")
    stranger.fetch("/stranger")
    sibling.fetch("/sibling")
    wait_for(lambda: len(collector.collect().lines) >= sum(len(paths) for _, paths in wishes))
    collector.watch()
    site.fetch("/unwatched")
    lines = collector.collect().lines

    seen = [sorted(line.path.decode() for line in lines if line.watch_id == number) for number in range(len(wishes))]
    assert seen == [sorted(paths) for _, paths in wishes]
    line = next(line for line in lines if line.path == b"/form")
    assert (line.ray.decode(), line.query, line.user_agent) == (posted["CF-Ray"], b"token=MASKED&n=1", b"tester")
    assert 0 < line.origin_microseconds <= line.duration_microseconds + 1


def test_a_zone_keeps_addresses_out_of_every_record_but_not_from_rules_or_origins(start_site, tmp_path):
    truncating, collector = start(start_site, tmp_path)
    omitting = truncating.neighbour(is_sibling=True)
    organization = {"organization_id": omitting.organization.id}
    collector.watch(Watch(**organization), Watch(id=1, client_address=ip_address(GERMAN).packed, **organization))
    for site, addresses in ((truncating, Privacy.TRUNCATED), (omitting, Privacy.OMITTED)):
        site.set(rule(f"ip.src in {{{GERMAN} {SWISS}}}", LOG), rule('http.request.headers["x-peer"][0] ne ""', LOG))
        site.change(privacy(addresses))
        for client in (GERMAN, SWISS):
            fetch_as(client, site, "/", f"X-Peer: {client}")
            assert site.origin.requests[-1]["CF-Connecting-IP"] == client
    collector.wait_for_requests(4)

    records = collector.records
    for client in (GERMAN, SWISS):
        assert client.encode() not in records.SerializeToString()
        assert ip_address(client).packed not in records.SerializeToString()
    networks = [ip_address("198.51.100.0").packed, ip_address("2001:db8::").packed]
    assert top(collector.tops(truncating), "addresses") == dict.fromkeys(networks, 1)
    assert top(collector.tops(omitting), "addresses") == {}
    assert top(collector.tops(omitting), "countries") == {b"DE": 1, b"CH": 1}
    assert sorted(line.client_address for line in records.lines) == sorted([*networks, b"", b""])
    assert len(records.events) == 8
    for visits in (records.events, records.samples):
        assert {each.visit.client_address for each in visits} == {*networks, bytes(4), bytes(16)}

    [result] = omitting.edge.offer(omitting.zone.delta(privacy(3)))
    assert result.outcome == edge_pb2.Result.REFUSED
