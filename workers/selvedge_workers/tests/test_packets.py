"""The operator's packet rules on their way to the edges, and the edges' reports on their way back."""

import random
from datetime import timedelta
from uuid import UUID

import pytest
from django.db.models import F
from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.changes.scopes import PLATFORM
from selvedge.contract import edge_pb2
from selvedge.contract import packet_report_pb2 as reports
from selvedge.contract.floods_pb2 import FloodLimits
from selvedge.contract.packet_pb2 import ListedRange, PacketRules, PacketSignature
from selvedge.fleet.actions import refresh_platform, set_edge
from selvedge.fleet.models import Edge, Entry, Holding, Publication
from selvedge.fleet.receipts import WITHOUT_PACKETS, Version, receipts
from selvedge.operators.actions.operators import promote
from selvedge.packets.lowering import FLOOD_LIMITS_KEY, PACKET_RULES_KEY
from selvedge.packets.models import Flood, PacketTally, ZoneTally
from selvedge.packets.retention import forget_old_reports
from selvedge.zones.models import Zone
from selvedge_workers.collect.packets import read_report, store_reading, store_zone_counts
from selvedge_workers.digest import digest_of
from selvedge_workers.publishing import publish

PACKETS = "/operator/packets"
RUN, NEXT_RUN = b"1" * 16, b"2" * 16


@pytest.fixture
def operator(member):
    created = member("operator")
    promote(created.user, actor=SYSTEM)
    return created


@pytest.fixture
def edge(db):
    added = set_edge("edge-1", "127.0.0.1:1", [], actor=SYSTEM)
    Edge.objects.update(link_is_up=True, lease_ends_on=timezone.now() + timedelta(hours=1))
    return added


def published():
    """The packet path's entries."""
    publish(PLATFORM.id, quick=False)
    entries = dict(Entry.objects.filter(scope_id=PLATFORM.id, value__isnull=False).values_list("key", "value"))
    assert Publication.objects.get(scope_id=PLATFORM.id).digest == digest_of(entries)
    return {key: value for key, value in entries.items() if edge_pb2.PACKET_RULES <= key[0] <= edge_pb2.FLOOD_LIMITS}


def test_the_entries_follow_the_lists_whatever_else_is_published_with_them(transactional_db, operator):
    ranges = {"192.0.2.7": "c000020720", "192.0.2.0/24": "c000020018", "2001:db8::/32": f"20010db8{'00' * 12}20"}
    chance, lists = random.Random(7), {"block": set(), "allow": set()}
    for step in range(16):
        name, method = chance.choice(list(lists)), chance.choice(["POST", "PUT", "DELETE"])
        given = set(chance.sample(list(ranges), chance.randrange(3)))
        operator.call(method, f"{PACKETS}/{name}_list", [{"ip": value} for value in sorted(given)])
        lists[name] = {"POST": lists[name] | given, "PUT": given, "DELETE": lists[name] - given}[method]
        if step % 4 == 0:
            refresh_platform()
        expected = {ranges[value]: ListedRange.BLOCKED for value in lists["block"]}
        expected |= {ranges[value]: ListedRange.ALLOWED for value in lists["allow"]}
        assert {key[1:].hex(): ListedRange.FromString(value).listing for key, value in published().items()} == expected


def test_signatures_and_limits_compile_and_an_older_edge_does_not_show_as_serving_them(
    transactional_db, operator, edge
):
    def reason_of_the_older_edge():
        version = Version(PLATFORM.id, Publication.objects.get(scope_id=PLATFORM.id).version)
        Holding.objects.update_or_create(scope_id=PLATFORM.id, edge=edge, defaults={"version": version.number})
        return receipts([version])[version].edges[0].reason

    Edge.objects.update(predates_packets=True)
    operator.call("POST", f"{PACKETS}/signatures", {"name": "Off", "action": "drop", "lengths": 1, "enabled": False})
    assert (published(), reason_of_the_older_edge()) == ({}, "")

    root = {"name": "Root", "action": "count", "query_name": ".", "query_type": "any", "source_ports": "0"}
    signature = operator.call("POST", f"{PACKETS}/signatures", root)
    operator.call("PATCH", f"{PACKETS}/limits", {"reflection_ports": [123, 19, 123], "syn_packets_per_second": 9})
    rules = PacketRules.FromString(published().pop(PACKET_RULES_KEY))
    conditions = {"query_name": b"\0", "query_type": 255, "source_ports": {"first": 0, "last": 0}}
    assert list(rules.signatures) == [PacketSignature(id=UUID(signature["id"]).bytes, only_counts=True, **conditions)]
    assert (list(rules.reflection_ports), rules.source_rates.syn_packets) == ([19, 123], 9)
    assert reason_of_the_older_edge() == WITHOUT_PACKETS

    operator.call("PATCH", f"{PACKETS}/limits", {"responses_per_second": 0})
    unchanged = {"slip": 1, "flood_queries_per_second": 20_000, "calm_seconds": 30}
    assert FloodLimits.FromString(published()[FLOOD_LIMITS_KEY]) == FloodLimits(**unchanged)


def report(edge, last=None, *, run=RUN, second=0, **fields):
    """As the meter does it. Without `last`, as a worker that has just taken the edge over."""
    message = reports.PacketReport(run=run, microseconds=second * 10**6, **fields)
    reading = read_report(message, last)
    store_reading(edge.id, edge.name, reading, last)
    store_zone_counts(edge.id, message.SerializeToString())
    return reading


def total(timeline, *path):
    counts = [bucket["counts"] for bucket in timeline["buckets"]]
    for name in path:
        counts = [each[name] for each in counts]
    return sum(counts)


def test_each_packet_is_counted_once_across_takeovers_and_restarts(operator, owner, edge):
    zone = owner.add_zone("shop.test")

    def counts(number):
        queries = {"zone_id": Zone.objects.get().id.bytes, "by_xdp": number, "by_socket": 1}
        return {"drops": [{"reason": "BLOCK_LIST", "packets": number}], "zones": [queries]}

    report(edge, **counts(10))
    last = report(edge, second=1, **counts(30))
    last = report(edge, last, second=3, interfaces=[{"name": "eth0", "mode": "GENERIC"}], **counts(130))
    (shown,) = operator.get(f"{PACKETS}/edges")
    assert (shown["per_second"]["drops"]["block_list"], shown["interfaces"][0]["mode"]) == (50, "generic")
    report(edge, last, second=4, run=NEXT_RUN, **counts(200))

    assert operator.get(f"{PACKETS}/edges")[0]["per_second"]["drops"]["block_list"] == 0
    for since in ("-60", "-10080"):
        assert total(operator.get(f"{PACKETS}/timeline", since=since), "drops", "block_list") == 330
    queries = owner.get(f"{zone}/dns_traffic/queries")
    assert (total(queries, "by_xdp"), total(queries, "by_socket")) == (330, 2)


def test_a_flood_is_followed_to_its_end_and_shown_only_to_its_zones_organization(operator, owner, stranger, edge):
    def statuses(caller, path):
        return [(flood["status"], flood["mitigated"]) for flood in caller.get(path)]

    zone, other = owner.add_zone("shop.test"), stranger.add_zone("other.test")
    zone_id = Zone.objects.get(name="shop.test").id.bytes
    first, second = ({"id": number, "zone_id": zone_id, "started_at": number} for number in (1, 2))
    stray = {"id": 3, "kind": "STRAY", "started_at": 3, "ended_at": 4}
    last = report(edge, floods=[first | {"mitigated": 5}], zones=[{"zone_id": zone_id, "by_socket": 9}])
    last = report(edge, last, floods=[first | {"mitigated": 8}, second | {"ended_at": 3}, stray])
    assert statuses(owner, f"{zone}/dns_traffic/floods") == [("ongoing", 8), ("ended", 0)]
    assert [flood["zone_name"] for flood in operator.get(f"{PACKETS}/floods")] == ["shop.test", "", "shop.test"]
    assert stranger.get(f"{other}/dns_traffic/floods") == []

    Flood.objects.update(seen_on=F("seen_on") - timedelta(hours=1))
    assert statuses(owner, f"{zone}/dns_traffic/floods")[0] == ("unknown", 8)
    report(edge, last, run=NEXT_RUN)
    assert statuses(owner, f"{zone}/dns_traffic/floods") == [("ended", 0), ("ended", 8)]

    Zone.objects.update(organization=stranger.organization)
    assert stranger.get(f"{zone}/dns_traffic/floods") == []
    assert total(stranger.get(f"{zone}/dns_traffic/queries"), "by_socket") == 0


def test_what_is_kept_is_bounded_whatever_an_edge_reports(operator, owner, edge, monkeypatch):
    monkeypatch.setattr("selvedge.packets.retention.MAX_FLOODS", 10)
    owner.add_zone("shop.test")
    zone_id, most = Zone.objects.get().id.bytes, 2**64 - 1
    floods = [{"id": 0, "zone_id": zone_id}, {"id": 1, "kind": 99}]
    floods += [{"id": number, "zone_id": b"short", "started_at": most, "peak_rate": most} for number in range(2, 30)]
    zones = [{"zone_id": zone_id, "by_xdp": most}, {"zone_id": b"short"}, {"zone_id": bytes(16), "by_xdp": 1}]
    odd = {"fault": "\0" * 9999, "interfaces": [{"name": "\0", "mode": 99}], "drops": [{"reason": 99, "packets": 1}]}
    for run in (RUN, NEXT_RUN):
        report(edge, run=run, floods=floods, zones=zones, socket_drops=most, **odd)
    assert operator.get(f"{PACKETS}/edges")[0]["interfaces"] == [{"name": r"\x00", "mode": "off", "reason": ""}]
    assert (len(operator.get(f"{PACKETS}/floods")), Flood.objects.filter(zone_name="shop.test").count()) == (9, 2)

    for days, kept in ((2, [1, 1, 9]), (8, [0, 0, 9]), (91, [0, 0, 0])):
        later = timezone.now() + timedelta(days=days)
        with monkeypatch.context() as future:
            future.setattr(timezone, "now", lambda later=later: later)
            forget_old_reports()
        assert [model.objects.count() for model in (PacketTally, ZoneTally, Flood)] == kept
