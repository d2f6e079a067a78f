"""From what an edge counts to what the API shows: exact at every roll-up, and only to its owners."""

import csv
import io
import random
from collections import Counter
from datetime import datetime, timedelta
from ipaddress import ip_address
from uuid import UUID

import pytest
from django.utils import timezone

from selvedge.analytics import tail, top_lists
from selvedge.analytics.models import AnalyticsSetting, Rollup, TopList
from selvedge.analytics.retention import forget_old_counts
from selvedge.analytics.rollups import recent_counts
from selvedge.analytics.scrubbing import scrub_due
from selvedge.changes.actors import SYSTEM
from selvedge.contract import events_pb2
from selvedge.contract.analytics_pb2 import Privacy
from selvedge.contract.packet_report_pb2 import PacketReport
from selvedge.firewall.events.figures import MINUTE, floor
from selvedge.firewall.events.samples import recent_visits
from selvedge.fleet.actions import set_edge
from selvedge.fleet.background import shared_redis
from selvedge.fleet.models import Edge
from selvedge.zones.models import Zone
from selvedge_workers.collect.packets import store_zone_counts
from selvedge_workers.collect.storing import read_bookmark, store
from selvedge_workers.compile.analytics import PRIVACY_KEY
from tests.support.api import policy

MONTH = -30 * 24 * 60


class Shop:
    """A zone, and the records that an edge would write for it."""

    def __init__(self, member, name="shop.test"):
        self.member, self.path = member, member.add_zone(name)
        self.id = UUID(self.path[-32:])
        self.whose = {"zone_id": self.id.bytes, "organization_id": member.organization.id.bytes}

    def at(self, minutes_ago):
        return {**self.whose, "minute": int(timezone.now().timestamp() // 60) - minutes_ago}

    def usage(self, requests=1, minutes_ago=0, status=200, **fields):
        statuses = [{"key": status, "count": requests}]
        return {**self.at(minutes_ago), "requests": requests, "statuses": statuses, **fields}

    def tops(self, minutes_ago=0, **lists):
        entries = {name: [{"value": key, "requests": each[key]} for key in each] for name, each in lists.items()}
        return self.at(minutes_ago) | entries

    def get(self, what, **query):
        return self.member.get(f"{self.path}/analytics/{what}", **query)

    def ranked(self, topic, **query):
        return ranking(self.get("top", **query)[topic])


def ranking(top_list):
    return [(entry["value"], entry["requests"]) for entry in top_list["entries"]]


def requests(caller, holder, **query):
    return caller.get(f"{holder}/analytics/dashboard", **query)["totals"]["requests"]["all"]


def packed(address):
    return ip_address(address).packed


@pytest.fixture
def shop(owner):
    return Shop(owner)


@pytest.fixture
def edge_id(db):
    set_edge("edge-1", "127.0.0.1:1", ["192.0.2.1"], actor=SYSTEM)
    return Edge.objects.get().id


@pytest.fixture
def collect(edge_id):
    def collect(asked=None, watches=(), **records):
        asked = asked or read_bookmark(edge_id)
        asked.watches.extend(watches)
        rings = [events_pb2.Records(**records).SerializeToString()]
        store(
            edge_id,
            "edge-1",
            asked,
            events_pb2.Collected(run=b"r" * 16, positions=[sum(asked.positions) + 1], records=rings),
        )
        return asked

    return collect


@pytest.fixture
def clock(monkeypatch):
    """It stands still, except when it is moved on."""
    times = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: times[-1])
    return lambda **passing: times.append(times[-1] + timedelta(**passing))


def test_every_period_adds_up_to_what_was_counted_in_it(shop, collect, clock):
    chance, present = random.Random(9), floor(timezone.now(), MINUTE)
    ages = [0, 2870, *(chance.randrange(most) for most in (90, 3000, 40_000, 500_000) for _ in range(30))]
    for part in (ages[::2], ages[1::2]):
        usages = [shop.usage(age + 1, age, bytes=10 * age) for age in part]
        asked = collect(usages=usages, tops=[shop.tops(age, paths={b"/": age + 1}) for age in part])
        collect(asked, usages=usages)  # as by a second worker
        top_lists.fold_fresh()
    forget_old_counts()

    def expected(period):
        since, until = (datetime.fromisoformat(period[end]) for end in ("since", "until"))
        return sum(age + 1 for age in ages if since <= present - age * MINUTE < until)

    steps = set()
    for since, until in ((30, 0), (500, 7), (1440, 0), (2900, 2850), (10_080, 0), (43_200, 999), (9_000_000, 0)):
        chart, top = (shop.get(what, since=-since, until=f"-{until}") for what in ("dashboard", "top"))
        assert [each["requests"]["all"] for each in chart["timeseries"]] == list(map(expected, chart["timeseries"]))
        assert chart["totals"]["requests"]["all"] == expected(chart) > 0
        assert chart == shop.member.get(f"{shop.member.account}/analytics/dashboard", since=-since, until=f"-{until}")
        assert (top["requests"], ranking(top["paths"])) == (expected(top), [("/", expected(top))])
        steps.add(chart["step_seconds"] // 60)
    assert steps == {1, 5, 15, 180, 360, 1440}
    assert shop.get("dashboard", since="2999-01-01T00:00:00Z")["totals"]["threats"] == {"all": 0}
    assert "later than until" in shop.member.refusal("GET", f"{shop.path}/analytics/top?since=-1&until=-2")["message"]

    clock(days=33)
    forget_old_counts()
    assert (TopList.objects.exclude(span=top_lists.FRESH).count(), Rollup.objects.filter(span=MINUTE).count()) == (0, 0)
    assert requests(shop.member, shop.path, since=-9_000_000) == expected(shop.get("dashboard", since=-9_000_000)) > 0


def test_figures_merge_across_servers_and_minutes_and_malformed_ones_are_left_out(shop, collect, edge_id):
    quick, slow = {"key": 16, "count": 49}, {"key": 44, "count": 2}  # 4.096 to 5.12 ms, and 524 to 655 ms
    good = [
        shop.usage(60, 0, bytes=900, cached_requests=11, cached_bytes=100, origin_times=[quick]),
        shop.usage(51, 3, origin_times=[quick, slow]),
        shop.usage(4, -500, 522),
        shop.usage(2, 1, 403, threats=2),
    ]
    bad = [{"status": 1000}, {"cached_requests": 2}, {"bytes": 2**63}, {"zone_id": b"short"}, {"zone_id": bytes(16)}]
    bad += [{"origin_times": [{"key": 80, "count": 1}]}, {"organization_id": bytes(16)}]
    tops = [shop.tops(addresses={b"short": 1}), shop.tops(countries={b"\0\0": 1}), shop.tops(countries={b"NL": 3})]
    collect(usages=good + [shop.usage(**fault) for fault in bad], tops=tops)
    for count in (5, 5, 7):
        zones = [{"zone_id": shop.id.bytes, "by_xdp": count, "by_socket": 1}]
        store_zone_counts(edge_id, PacketReport(run=b"r" * 16, zones=zones).SerializeToString())

    totals = shop.get("dashboard", since=MONTH)["totals"]
    assert totals["requests"] == {
        "all": 117,
        "cached": 11,
        "uncached": 106,
        "http_status": {"200": 111, "403": 2, "522": 4},
    }
    assert totals["bandwidth"] == {"all": 900, "cached": 100, "uncached": 800}
    assert totals["origin"] == {"responses": 100, "failures": 4, "p50_ms": 4.618, "p90_ms": 5.036, "p99_ms": 589.824}
    assert (totals["threats"], totals["dns"]) == ({"all": 2}, {"queries": 8})
    assert (shop.ranked("countries"), shop.ranked("addresses")) == ([("NL", 3)], [])
    assert recent_counts([shop.id], timedelta(minutes=30))[shop.id].in_status_class(5) == 4


def test_a_flood_of_paths_stays_bounded_and_hides_no_frequent_path_that_comes_late():
    chance, entries, truth = random.Random(9), {}, Counter()
    for turn in range(600):
        news = {f"/{chance.random()}": 1 for _ in range(60)} | {f"/early/{each}": 9 for each in range(100) if turn < 20}
        news |= {"/late": 5} if turn > 300 else {}
        truth.update(news)
        entries = top_lists.merged([entries.items(), ((path, [count, count]) for path, count in news.items())])
    assert len(entries) == top_lists.MAX_VALUES
    assert max(entries, key=entries.get) == "/late"
    assert all(truth[path] - truth.total() / 100 <= count <= truth[path] for path, (count, _) in entries.items())


def test_each_sees_only_the_traffic_and_the_changes_of_their_own_zones(owner, stranger, member, shop, collect):
    blog, visitor = Shop(owner, "blog.test"), packed("192.0.2.7")
    tops = [each.tops(paths={b"/": count}, addresses={visitor: count}) for each, count in ((shop, 5), (blog, 2))]
    collect(usages=[shop.usage(5), blog.usage(2)], tops=tops)
    top = owner.get(f"{owner.account}/analytics/top")
    assert [(each["zone"]["name"], each["requests"]) for each in top["paths"]["entries"]] == ranking(top["zones"])
    assert (ranking(top["zones"]), ranking(top["addresses"])) == (
        [("shop.test", 5), ("blog.test", 2)],
        [("192.0.2.7", 7)],
    )

    analyst = member("analyst")
    owner.admit(analyst, {"id": owner.role("Analytics"), "zones": [blog.id.hex]})
    all_but_shop = owner.token(
        policy(["Analytics Read"], {"com.cloudflare.api.account.zone.*": "*"}),
        policy(["Analytics Read"], {f"com.cloudflare.api.account.zone.{shop.id.hex}": "*"}, "deny"),
    )
    added = owner.send("POST", f"{blog.path}/dns_records", {"name": "www", "type": "A", "content": "192.0.2.1"})
    for holder in (blog.path, owner.account):
        assert owner.get(f"{holder}/analytics/changes")["changes"][0]["id"] == added["Selvedge-Change"]
    assert added["Selvedge-Change"] not in str([shop.get("changes"), blog.get("changes", until=-120)])
    for caller in (analyst, all_but_shop):
        assert requests(caller, owner.account) == 2
        assert ranking(caller.get(f"{owner.account}/analytics/top")["addresses"]) == [("192.0.2.7", 2)]
        marks = caller.get(f"{owner.account}/analytics/changes")["changes"]
        assert [mark["zone"]["name"] for mark in marks] == ["blog.test"]  # its creation, and not the record
        caller.refusal("GET", f"{owner.account}/analytics/tail", status=403)

    Zone.objects.filter(id=shop.id).update(organization=stranger.organization)
    owner.call("DELETE", blog.path)
    collect(usages=[shop.usage(5), blog.usage(2)])
    for holder in (shop.path, Shop(stranger, "blog.test").path, stranger.account):
        assert (requests(stranger, holder), stranger.get(f"{holder}/analytics/top")["paths"]["entries"]) == (0, [])
    assert (requests(owner, owner.account), recent_counts([shop.id], timedelta(hours=1))) == (7, {})


def test_an_export_keeps_numbers_as_numbers_and_paths_as_text(shop, collect):
    paths = {b"=cmd|' /c calc'!A1": 3, b'/caf\xc3\xa9,"x"\r\n\xff': 2}
    collect(usages=[shop.usage(3), shop.usage(2, 5, 404)], tops=[shop.tops(paths=paths)])

    def table(**query):
        response = shop.member.send("GET", f"{shop.path}/analytics/export", query_params=query)
        return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig")), quoting=csv.QUOTE_NONNUMERIC))

    counted = [(row["requests"], row["status_200"], row["status_404"]) for row in table(since=-30) if row["requests"]]
    assert counted == [(2, 0, 2), (3, 3, 0)]
    assert [list(row.values()) for row in table(table="paths")] == [
        ["'=cmd|' /c calc'!A1", "shop.test", 3],
        [r'/café,"x"\x0d\x0a\xff', "shop.test", 2],
    ]


def test_privacy_holds_for_what_is_stored_already_and_for_what_an_older_edge_sends(owner, shop, collect, clock):
    blog, security = Shop(owner, "blog.test"), f"{shop.path}/security"

    def visit(zone, *addresses):
        now = int(timezone.now().timestamp() * 1e6)
        for address in addresses:
            seen = {**zone.whose, "visit": {"microseconds": now - 1, "client_address": packed(address), "target": b"/"}}
            matches = [{"field": b"ip.src", "text": address.encode()}]
            event = seen | {"verdict": {"source": "SECURITY_LEVEL", "action": "CHALLENGE", "matches": matches}}
            collect(
                events=[event], samples=[seen], usages=[zone.usage()], tops=[zone.tops(addresses={packed(address): 1})]
            )

    def recorded(zone):
        events = owner.get(f"{zone.path}/security/events")
        samples = [str(ip_address(each.client_address)) for each in recent_visits(Zone.objects.get(id=zone.id))]
        in_events = Counter(event["client_ip"] for event in events)
        assert in_events == Counter(samples) == Counter(event["matches"][0]["text"] for event in events)
        return in_events, dict(zone.ranked("addresses"))

    def keep(value):
        owner.call("PATCH", f"{shop.path}/settings/visitor_addresses", {"value": value})
        visit(shop, "192.0.2.9")

    for zone in (shop, blog):
        visit(zone, "192.0.2.7", "192.0.2.8", "2001:db8:1:2::3")
    clock(minutes=1)
    top_lists.fold_fresh()
    whole = recorded(blog)
    keep("truncated")
    assert recorded(shop) == (whole[0] | {"192.0.2.0": 1},) * 2
    scrub_due()
    assert recorded(shop) == ({"192.0.2.0": 3, "2001:db8:1::": 1},) * 2
    assert owner.get(f"{security}/groups")["groups"][0]["expression"] == "ip.src in {192.0.2.0/24}"
    exception = f"{security}/events/{owner.get(f'{security}/events')[0]['id']}/exception"
    assert (owner.get(exception)["rule"], owner.get(exception)["is_only_for_everyone"]) == (None, True)
    assert "ip.src" not in owner.get(exception, for_everyone=True)["rule"]["expression"]

    keep("omitted")
    scrub_due()
    assert recorded(shop) == ({"0.0.0.0": 4, "::": 1}, {})
    assert owner.get(f"{security}/groups")["groups"][0]["expression"] is None
    assert recorded(blog) == whole
    owner.call("DELETE", blog.path)
    forget_old_counts()
    assert not TopList.objects.exists()


def test_a_header_or_a_match_that_repeats_the_address_is_concealed_with_it(owner, shop, collect):
    def visit():
        headers = [{"name": b"Via-Client", "value": b"for=192.0.2.7"}, {"name": b"Accept", "value": b"*/*"}]
        seen = {"microseconds": int(timezone.now().timestamp() * 1e6) - 1, "client_address": packed("192.0.2.7")}
        record = {**shop.whose, "visit": {**seen, "target": b"/", "headers": headers}}
        matches = [{"field": b"http.request.headers", "text": header["value"]} for header in headers]
        verdicts = [{"source": "SECURITY_LEVEL", "action": "CHALLENGE", "matches": each} for each in (matches, [])]
        collect(events=[record | {"verdict": verdict} for verdict in verdicts], samples=[record])

    visit()
    owner.call("PATCH", f"{shop.path}/settings/visitor_addresses", {"value": "truncated"})
    visit()
    scrub_due()
    matched = [[match["text"] for match in event["matches"]] for event in owner.get(f"{shop.path}/security/events")]
    assert sorted(matched) == [[], [], ["MASKED", "*/*"], ["MASKED", "*/*"]]
    samples = recent_visits(Zone.objects.get(id=shop.id))
    kept = [([header.value for header in each.headers], list(each.masked)) for each in samples]
    assert kept == [([b"MASKED", b"*/*"], [b"via-client"])] * 2


def test_erasing_addresses_needs_the_right_to_the_firewall_too_even_by_undo(owner, shop):
    def holding(*groups):
        return owner.token(policy(groups, {f"com.cloudflare.api.account.zone.{shop.id.hex}": "*"}))

    setting, omitted = f"{shop.path}/settings/visitor_addresses", {"value": "omitted"}
    weak, able = holding("Zone Settings Write"), holding("Zone Settings Write", "Zone WAF Write")
    able.call("PATCH", setting, omitted)
    undo = f"{owner.account}/changes/{able.send('PATCH', setting, {'value': 'full'})['Selvedge-Change']}/undo"
    together = {"items": [{"id": "visitor_addresses", **omitted}]}
    for attempt in (("PATCH", setting, omitted), ("PATCH", f"{shop.path}/settings", together), ("POST", undo)):
        assert "Zone WAF Write" in weak.refusal(*attempt, status=403)["message"]
    holding("Zone WAF Write").refusal("PATCH", setting, omitted, status=403)
    assert owner.get(setting)["value"] == "full"


def test_addresses_are_erased_again_when_an_undo_brings_a_stricter_value_back(owner, shop, collect):
    setting = f"{shop.path}/settings/visitor_addresses"
    owner.call("PATCH", setting, {"value": "omitted"})
    AnalyticsSetting.objects.update(modified_on=timezone.now() - 9 * MINUTE, applied_on=timezone.now() - MINUTE)
    loosened = owner.send("PATCH", setting, {"value": "full"})["Selvedge-Change"]
    collect(usages=[shop.usage()], tops=[shop.tops(addresses={packed("192.0.2.7"): 1})])
    assert shop.ranked("addresses") == [("192.0.2.7", 1)]
    owner.call("POST", f"{owner.account}/changes/{loosened}/undo")
    scrub_due()
    assert shop.ranked("addresses") == []


def test_the_edges_are_told_of_privacy_only_where_it_is_not_the_default(site):
    for value, entry in (("omitted", Privacy(addresses="OMITTED").SerializeToString()), ("full", None)):
        site.publish()
        site.member.call("PATCH", f"{site.path}/settings/visitor_addresses", {"value": value})
        assert site.entries().get(PRIVACY_KEY) == entry


def test_the_tail_gives_each_line_once_and_counts_what_it_left_out(owner, shop, collect, monkeypatch):
    monkeypatch.setattr(tail, "MAX_LINES", 3)
    monkeypatch.setattr(tail, "WATCH_SECONDS", 3600)
    blog, query = Shop(owner, "blog.test"), {"status": "5xx", "path.contains": r"\xff"}
    watch = tail.watch_for(owner.organization.id, shop.id, {"status": "5xx", "path__contains": r"\xff"})
    assert (watch.lowest_status, watch.highest_status, watch.path_part) == (500, 599, b"\xff")

    def arrive(*paths, zone=shop, **fields):
        collect(watches=[watch], lines=[{**zone.whose, "watch_id": watch.id, "path": path, **fields} for path in paths])

    def poll():
        answer = shop.get("tail", **query)
        query["cursor"] = answer["cursor"]
        return [line["path"] for line in answer["requests"]], answer["skipped"]

    arrive(b"/before")
    assert poll() == ([], 0)
    arrive(b"/a", b"/\xff", skipped=2)
    arrive(b"/theirs", zone=blog)
    assert [poll(), poll()] == [(["/a", r"/\xff"], 4), ([], 0)]
    arrive(b"/1", b"/2", b"/3", b"/4", b"/5")
    assert poll() == (["/3", "/4", "/5"], 2)
    shared_redis().flushdb()
    arrive(b"/afresh")
    assert poll() == (["/afresh"], 0)

    for number in range(1, tail.MAX_WATCHES_OF_ORGANIZATION):
        blog.get("tail", host=f"h{number}.blog.test")
    assert "12 different live tails" in owner.refusal("GET", f"{blog.path}/analytics/tail", status=429)["message"]
    assert poll() == ([], 0)
    shared_redis().flushdb()
