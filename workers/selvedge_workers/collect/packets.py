"""From an edge's running counts to tallies. The counts last tallied are stored with them, so none is added twice."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import add
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from selvedge.analytics.counts import DNS_QUERIES, Counts
from selvedge.analytics.rollups import Minute, add_counts
from selvedge.api import sql
from selvedge.contract.packet_report_pb2 import InterfaceState, PacketReport
from selvedge.firewall.events.figures import HOUR, floor
from selvedge.firewall.events.texts import to_text
from selvedge.fleet.models import Edge
from selvedge.packets.actions.rules import MAX_SIGNATURES
from selvedge.packets.counters import REASONS_BY_NUMBER, SOCKET_BUFFER, TRAFFIC
from selvedge.packets.models import EdgeReading
from selvedge.packets.retention import TALLIES_LAST
from selvedge_workers.collect.floods import MAX_COUNT, Sighting, read_floods, store_floods
from selvedge_workers.collect.reading import politely

MAX_INTERFACES = 64
MAX_TEXT = 500
_MODES = {InterfaceState.NATIVE: "native", InterfaceState.GENERIC: "generic"}

# Each adds its rows in order, which keeps two workers from deadlock.
_ADD_TALLIES = """
    INSERT INTO packets_packettally AS tally (span, start, counter, count)
    SELECT * FROM unnest(%s::interval[], %s::timestamptz[]) AS period, unnest(%s::text[], %s::bigint[]) AS addend
    ORDER BY 1, 3
    ON CONFLICT (span, start, counter) DO UPDATE SET count = least(tally.count + excluded.count, %s)
"""
_ADD_ZONE_TALLIES = """
    INSERT INTO packets_zonetally AS tally (zone_id, organization_id, start, by_xdp, by_socket)
    SELECT zone.id, zone.organization_id, %s, addend.by_xdp, addend.by_socket
    FROM unnest(%s::uuid[], %s::bigint[], %s::bigint[]) AS addend (zone_id, by_xdp, by_socket)
    JOIN zones_zone zone ON zone.id = addend.zone_id ORDER BY zone.id
    ON CONFLICT (zone_id, organization_id, start) DO UPDATE SET
        by_xdp = least(tally.by_xdp + excluded.by_xdp, %s), by_socket = least(tally.by_socket + excluded.by_socket, %s)
    RETURNING organization_id, zone_id
"""


@dataclass(frozen=True)
class Reading:
    """Two are equal if the later has no news."""

    run: bytes
    microseconds: int = field(compare=False)
    counts: dict[str, int]
    # The other columns of an EdgeReading.
    state: dict[str, Any]
    floods: frozenset[Sighting]


def read_report(report: PacketReport, last: Reading | None) -> Reading:
    """Whatever the edge sent, the result can be stored."""
    drops = {REASONS_BY_NUMBER[each.reason]: each.packets for each in report.drops if each.reason in REASONS_BY_NUMBER}
    given = {name: getattr(report, name) for name in TRAFFIC} | drops | {SOCKET_BUFFER: report.socket_drops}
    counts = {name: min(count, MAX_COUNT) for name, count in given.items() if count}
    rates = {}
    if last and last.run == report.run and (elapsed := report.microseconds - last.microseconds) > 0:
        # Rounded up, so that a trickle does not show as nothing.
        rates = {name: -(-gain * 1_000_000 // elapsed) for name, gain in _gains(counts, last.counts).items()}
    state = {
        "interfaces": [
            {"name": _text(each.name), "mode": _MODES.get(each.mode, "off"), "reason": _text(each.reason)}
            for each in report.interfaces[:MAX_INTERFACES]
        ],
        "fault": _text(report.fault),
        "hot_answers": report.hot_answers,
        "rates": rates,
        "signature_hits": {each.id[:16].hex(): each.packets for each in report.signatures[:MAX_SIGNATURES]},
    }
    return Reading(report.run, report.microseconds, counts, state, read_floods(report))


@transaction.atomic
def store_reading(edge_id: UUID, name: str, reading: Reading, last: Reading | None) -> None:
    """`last` is the one that this worker stored before, if any."""
    if not (stored := _locked_reading(edge_id, "run", "counts")):
        return
    now = timezone.now()
    if gains := _gains(reading.counts, stored.counts if bytes(stored.run) == reading.run else {}):
        periods = list(TALLIES_LAST), [floor(now, span) for span in TALLIES_LAST]
        sql.run(_ADD_TALLIES, *periods, list(gains), list(gains.values()), MAX_COUNT)
    EdgeReading.objects.filter(edge_id=edge_id).update(run=reading.run, counts=reading.counts, **reading.state)
    if not last or reading.floods != last.floods:
        store_floods(edge_id, name, reading.floods, known=last.floods if last else frozenset())


@transaction.atomic
def store_zone_counts(edge_id: UUID, packed: bytes) -> None:
    if not (stored := _locked_reading(edge_id, "zone_counts")):
        return
    report, tallied = PacketReport.FromString(packed), PacketReport.FromString(bytes(stored.zone_counts))
    before = _by_zone(tallied) if tallied.run == report.run else {}
    ids, by_xdp, by_socket = [], [], []
    for zone_id, counts in politely(_by_zone(report).items()):
        gains = [max(0, count - old) for count, old in zip(counts, before.get(zone_id, (0, 0)), strict=True)]
        if any(gains):
            ids.append(UUID(bytes=zone_id))
            by_xdp.append(gains[0])
            by_socket.append(gains[1])
    if ids:
        now, queries = timezone.now(), dict(zip(ids, map(add, by_xdp, by_socket), strict=True))
        owners = sql.run(_ADD_ZONE_TALLIES, floor(now, HOUR), ids, by_xdp, by_socket, MAX_COUNT, MAX_COUNT)
        add_counts((Minute(owner, key, now), Counts({DNS_QUERIES: queries[key]})) for owner, key in politely(owners))
    EdgeReading.objects.filter(edge_id=edge_id).update(zone_counts=packed)


def _locked_reading(edge_id: UUID, *columns: str) -> EdgeReading | None:
    """None if the edge has just been taken out of service."""
    locked = EdgeReading.objects.select_for_update().only(*columns).filter(edge_id=edge_id)
    if not (reading := locked.first()) and Edge.objects.filter(id=edge_id).exists():
        reading = EdgeReading.objects.create(edge_id=edge_id)
    return reading


def _gains(counts: Mapping[str, int], before: Mapping[str, int]) -> dict[str, int]:
    return {name: count - before.get(name, 0) for name, count in counts.items() if count > before.get(name, 0)}


def _by_zone(report: PacketReport) -> dict[bytes, tuple[int, int]]:
    zones = (each for each in politely(report.zones) if len(each.zone_id) == 16)
    return {each.zone_id: (min(each.by_xdp, MAX_COUNT), min(each.by_socket, MAX_COUNT)) for each in zones}


def _text(given: str) -> str:
    return to_text(given[:MAX_TEXT].encode())
