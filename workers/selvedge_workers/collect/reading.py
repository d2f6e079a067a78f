"""From an edge's records to rows. A server faces the Internet, so nothing in them is taken on trust."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from ipaddress import ip_address
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

from django.utils import timezone
from google.protobuf.message import DecodeError

from selvedge.api.fields import TimeField
from selvedge.contract import analytics_pb2, events_pb2, firewall_pb2
from selvedge.firewall.events.drafting import CUT_AT
from selvedge.firewall.events.figures import EPOCH, MINUTE, floor
from selvedge.firewall.events.texts import to_text
from selvedge.firewall.models.events import Outcome, Passage, Source
from selvedge_workers.collect.usage import read_tops, read_usage

logger = logging.getLogger(__name__)
Record = TypeVar(
    "Record",
    events_pb2.Tally,
    events_pb2.Event,
    events_pb2.Sample,
    analytics_pb2.Usage,
    analytics_pb2.Tops,
    analytics_pb2.RequestLine,
)
Row = dict[str, Any]

MAX_MATCHES = 16
MAX_SHORT_TEXT = 300
MAX_SAMPLE_BYTES = 8 << 10
MAX_COUNT = 1 << 40
NO_RULE = UUID(int=0)
RECORDS_PER_TURN = 8

_SOURCES = {events_pb2.Verdict.Source.Value(each.name): each.value for each in Source}
_OUTCOMES = {firewall_pb2.Action.Value(each.name): each.value for each in Outcome}
_PASSAGES = {events_pb2.Verdict.Passage.Value(each.name): each.value for each in Passage}
_iso_time = TimeField().to_representation


class Owner(NamedTuple):
    zone_id: UUID
    organization_id: UUID


@dataclass
class Batch:
    tallies: list[tuple[Owner, Row]] = field(default_factory=list)
    events: list[tuple[Owner, Row]] = field(default_factory=list)
    samples: list[tuple[Owner, Row]] = field(default_factory=list)
    usages: list[tuple[Owner, Row]] = field(default_factory=list)
    tops: list[tuple[Owner, Row]] = field(default_factory=list)
    lines: list[tuple[Owner, Row]] = field(default_factory=list)

    @property
    def zone_ids(self) -> set[UUID]:
        return {owner.zone_id for rows in vars(self).values() for owner, _ in rows}


def politely(items: Iterable[Any]) -> Iterator[Any]:
    """Hands over the interpreter's lock often, or the push loop would wait 5 ms for it after each system call."""
    for count, item in enumerate(items, 1):
        yield item
        if count % RECORDS_PER_TURN == 0:
            time.sleep(0)


def read_batch(edge_name: str, packed: Iterable[bytes]) -> Batch:
    batch, reader = Batch(), _Reader(edge_name)
    for ring in packed:
        try:
            records = events_pb2.Records.FromString(ring)
        except DecodeError:
            reader.faults += 1
            continue
        batch.tallies += reader.rows(records.tallies, reader.tally)
        batch.events += reader.rows(records.events, reader.event)
        batch.samples += reader.rows(records.samples, reader.sample)
        batch.usages += reader.rows(records.usages, reader.usage)
        batch.tops += reader.rows(records.tops, reader.tops)
        batch.lines += reader.rows(records.lines, reader.line)
        for noun, lost in (("hits", sum(records.lost_hits)), ("requests", sum(records.lost_requests))):
            if lost:
                logger.warning("%s could not count %d %s while nobody collected from it", edge_name, lost, noun)
    if reader.faults:
        logger.warning("Left out %d malformed records from %s", reader.faults, edge_name)
    return batch


def _id(raw: bytes) -> UUID | None:
    return UUID(bytes=raw) if raw else None


def _text(raw: bytes, limit: int = MAX_SHORT_TEXT) -> str:
    return to_text(raw[:limit])


class _Reader:
    def __init__(self, edge_name: str) -> None:
        self._edge_name = edge_name
        self._now = timezone.now()
        self.faults = 0

    def rows(self, records: Iterable[Record], read: Callable[[Record], Row]) -> Iterator[tuple[Owner, Row]]:
        for record in politely(records):
            try:
                yield Owner(UUID(bytes=record.zone_id), UUID(bytes=record.organization_id)), read(record)
            except (KeyError, ValueError, OverflowError):
                self.faults += 1

    def _time(self, microseconds: int) -> datetime:
        """An edge's clock may be ahead, and what lies in the future would be neither shown nor pruned."""
        return min(EPOCH + timedelta(microseconds=microseconds), self._now)

    def _minute(self, since_1970: int) -> datetime:
        return floor(self._time(since_1970 * 60_000_000), MINUTE)

    def usage(self, usage: analytics_pb2.Usage) -> Row:
        return {"start": self._minute(usage.minute), "counts": read_usage(usage)}

    def tops(self, tops: analytics_pb2.Tops) -> Row:
        return {"start": self._minute(tops.minute), "lists": read_tops(tops)}

    def line(self, line: analytics_pb2.RequestLine) -> Row:
        shown = {
            "zone_id": UUID(bytes=line.zone_id).hex,
            "occurred_at": _iso_time(self._time(line.microseconds)),
            "ray_id": _text(line.ray),
            "client_ip": str(ip_address(line.client_address)) if line.client_address else "",
            **{name: _text(getattr(line, name)) for name in ("country", "method", "host", "version", "cache_status")},
            **{name: _text(getattr(line, name), CUT_AT) for name in ("path", "query", "user_agent", "referer")},
            **{name: getattr(line, name) for name in ("is_secure", "status", "bytes", "is_threat")},
            "duration_ms": line.duration_microseconds / 1000,
            "origin_ms": line.origin_microseconds / 1000 or None,
        }
        return {"watch_id": line.watch_id, "skipped": min(line.skipped, MAX_COUNT), "line": shown}

    def tally(self, tally: events_pb2.Tally) -> Row:
        if not tally.dropped <= tally.verdicts <= tally.hits <= MAX_COUNT:
            raise ValueError
        return {
            "occurred_at": self._minute(tally.minute),
            "source": _SOURCES[tally.source],
            "action": _OUTCOMES[tally.action] if tally.action else "",
            "rule_id": _id(tally.rule_id) or NO_RULE,
            "hits": tally.hits,
            "verdicts": tally.verdicts,
            "dropped": tally.dropped,
        }

    def sample(self, sample: events_pb2.Sample) -> Row:
        visit = sample.visit
        if visit.ByteSize() > MAX_SAMPLE_BYTES or visit.body or len(visit.client_address) not in (4, 16):
            raise ValueError
        return {"occurred_at": self._time(visit.microseconds), "visit": visit.SerializeToString()}

    def event(self, event: events_pb2.Event) -> Row:
        return self._request(event.visit) | _verdict(event.verdict)

    def _request(self, visit: events_pb2.Visit) -> Row:
        path, _, query = visit.target.partition(b"?")
        headers = {header.name: header.value for header in visit.headers}
        return {
            "occurred_at": self._time(visit.microseconds),
            "ray": _text(visit.ray.partition(b"-")[0]),
            "edge": self._edge_name,
            "client_ip": str(ip_address(visit.client_address)),
            "country": _text(visit.country.encode(), 2),
            "asn": visit.as_number or None,
            "method": _text(visit.method),
            "is_secure": visit.is_secure,
            "version": _text(visit.version.encode()),
            "host": _text(visit.host),
            "path": _text(path, CUT_AT),
            "query": _text(query, CUT_AT),
            "user_agent": _text(headers.get(b"user-agent", b""), CUT_AT),
            "referer": _text(headers.get(b"referer", b""), CUT_AT),
        }


def _verdict(verdict: events_pb2.Verdict) -> Row:
    return {
        "source": _SOURCES[verdict.source],
        "action": _OUTCOMES[verdict.action],
        "passage": _PASSAGES.get(verdict.passage, ""),
        "ruleset_id": _id(verdict.ruleset_id),
        "rule_id": _id(verdict.rule_id),
        "executor_id": _id(verdict.executor_id),
        "score": verdict.score,
        "threshold": verdict.threshold,
        "matches": [_match(match) for match in verdict.matches[:MAX_MATCHES]],
    }


def _match(match: events_pb2.Match) -> Row:
    rule_id = _id(match.rule_id)
    return {
        "rule_id": rule_id.hex if rule_id else None,
        "field": _text(match.field),
        "text": _text(match.text),
        "score": match.score,
    }
