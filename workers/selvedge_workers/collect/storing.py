"""Stores one collection and moves the edge's bookmark past it: both or neither."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple
from uuid import UUID

from django.db import transaction

from selvedge.analytics.rollups import Minute, add_counts
from selvedge.analytics.settings import addresses_kept
from selvedge.analytics.top_lists import add_tops
from selvedge.api import sql
from selvedge.changes.bulk import copy_values
from selvedge.contract import events_pb2
from selvedge.firewall.events.figures import MINUTE, floor
from selvedge.firewall.events.retention import MAX_UNPRUNED_ROWS, PRUNE_AFTER_ROWS, PRUNE_INTERVAL
from selvedge.firewall.events.samples import IS_UNSAMPLED
from selvedge.firewall.models.events import Bookmark, Record, Sample, SecurityEvent, Source
from selvedge_workers.collect.privacy import mask_addresses
from selvedge_workers.collect.reading import NO_RULE, Batch, Owner, Row, politely, read_batch
from selvedge_workers.collect.watching import pass_on
from selvedge_workers.push.connection import ProtocolError

MAX_POSITIONS = 10_000

# Zones that are gone, or are now another organization's, get no logbook. The order keeps collections from deadlock.
_OPEN_LOGBOOKS = """
    INSERT INTO firewall_logbook AS logbook (zone_id, organization_id, added_rows, prune_on)
    SELECT zone.id, zone.organization_id, news.count, now() + CASE WHEN news.count < %s THEN %s ELSE interval '0' END
    FROM unnest(%s::uuid[], %s::uuid[], %s::integer[]) AS news (zone_id, organization_id, count)
    JOIN zones_zone zone ON (zone.id, zone.organization_id) = (news.zone_id, news.organization_id) ORDER BY zone.id
    ON CONFLICT (zone_id, organization_id) DO UPDATE SET
        added_rows = least(logbook.added_rows + excluded.added_rows, %s),
        prune_on = CASE WHEN logbook.added_rows + excluded.added_rows < %s THEN logbook.prune_on
                        ELSE least(logbook.prune_on, now()) END
    RETURNING zone_id, organization_id, id, added_rows
"""
_UNSAMPLED = f"SELECT id FROM zones_zone WHERE id = ANY(%s) AND {IS_UNSAMPLED}"

# `{}` gives rows of these columns.
ADD_TALLIES = """
    INSERT INTO firewall_tally AS tally (logbook_id, occurred_at, source, action, rule_id, hits, verdicts, dropped)
    SELECT logbook_id, occurred_at, source, action, rule_id, sum(hits), sum(verdicts), sum(dropped)
    FROM {} AS addend (logbook_id, occurred_at, source, action, rule_id, hits, verdicts, dropped) GROUP BY 1, 2, 3, 4, 5
    ON CONFLICT (logbook_id, occurred_at, source, action, rule_id) DO UPDATE SET
        hits = tally.hits + excluded.hits,
        verdicts = tally.verdicts + excluded.verdicts,
        dropped = tally.dropped + excluded.dropped
"""
_TALLY_COLUMNS = ("logbook_id", "occurred_at", "source", "action", "rule_id", "hits", "verdicts", "dropped")
_TALLY_TYPES = ("bigint", "timestamptz", "text", "text", "uuid", "bigint", "bigint", "bigint")
_ADD_NEW_TALLIES = ADD_TALLIES.format(f"unnest({', '.join(f'%s::{kind}[]' for kind in _TALLY_TYPES)})")


class _OpenLogbook(NamedTuple):
    id: int
    is_full: bool


def read_bookmark(edge_id: UUID) -> events_pb2.Collect:
    bookmark, _ = Bookmark.objects.get_or_create(edge_id=edge_id)
    return events_pb2.Collect(run=bytes(bookmark.run), positions=bookmark.positions)


def store(edge_id: UUID, name: str, asked: events_pb2.Collect, collected: events_pb2.Collected) -> events_pb2.Collect:
    """Returns what to ask next. If another worker has moved the bookmark since `asked`, it stores nothing."""
    positions = list(collected.positions)
    if len(collected.run) != 16 or len(positions) > MAX_POSITIONS or any(each >> 63 for each in positions):
        raise ProtocolError("its records have no valid position")
    batch = read_batch(name, collected.records)
    with transaction.atomic():
        unmoved = Bookmark.objects.filter(edge_id=edge_id, run=asked.run, positions=list(asked.positions))
        if not unmoved.update(run=collected.run, positions=positions):
            return read_bookmark(edge_id)
        owners = addresses_kept(batch.zone_ids)
        mask_addresses(batch, owners)
        if batch.tallies or batch.events or batch.samples:
            _store_security_records(batch)
        _store_traffic(batch, owners)
    pass_on([(owner, row) for owner, row in batch.lines if owner in owners], asked.watches)
    return events_pb2.Collect(run=collected.run, positions=positions)


def add_tallies(tallies: Sequence[Row]) -> None:
    """Their logbooks must be locked, or two callers could deadlock."""
    if tallies:
        sql.run(_ADD_NEW_TALLIES, *([row[column] for row in tallies] for column in _TALLY_COLUMNS))


def as_dropped(event: Row, count: int = 1) -> Row:
    """What to add to its tally for an event that is not kept. The edge has counted the verdict already."""
    return {
        **{column: event[column] for column in ("logbook_id", "source", "action")},
        "occurred_at": floor(event["occurred_at"], MINUTE),
        "rule_id": (event["source"] != Source.ACCESS_RULE and event["rule_id"]) or NO_RULE,
        "hits": 0,
        "verdicts": 0,
        "dropped": count,
    }


def _store_security_records(batch: Batch) -> None:
    logbooks = _open_logbooks(Counter(owner for owner, _ in (*batch.tallies, *batch.events, *batch.samples)))
    full = {owner: logbook for owner, logbook in logbooks.items() if logbook.is_full}
    roomy = {owner: logbook for owner, logbook in logbooks.items() if not logbook.is_full}
    add_tallies([*_filed(batch.tallies, logbooks), *map(as_dropped, _filed(batch.events, full))])
    _copy(SecurityEvent, _filed(batch.events, roomy))
    if batch.samples:
        unsampled = {zone_id for (zone_id,) in sql.run(_UNSAMPLED, [owner.zone_id for owner in logbooks])}
        sampled = {owner: logbook for owner, logbook in roomy.items() if owner.zone_id not in unsampled}
        _copy(Sample, _filed(batch.samples, sampled))


def _store_traffic(batch: Batch, owners: Container[tuple[UUID, UUID]]) -> None:
    """What was counted for a zone that has gone, or is now another organization's, is left out."""

    def by_minute(rows: Sequence[tuple[Owner, Row]]) -> Iterator[tuple[Minute, Row]]:
        for owner, row in politely(rows):
            if owner in owners:
                yield Minute(owner.organization_id, owner.zone_id, row["start"]), row

    add_counts((minute, row["counts"]) for minute, row in by_minute(batch.usages))
    add_tops(
        (minute, topic, top) for minute, row in by_minute(batch.tops) for topic, top in row["lists"].items() if top
    )


def _open_logbooks(counts: Counter[Owner]) -> dict[Owner, _OpenLogbook]:
    """They stay locked until the transaction ends."""
    news = [owner.zone_id for owner in counts], [owner.organization_id for owner in counts], list(counts.values())
    rows = sql.run(_OPEN_LOGBOOKS, PRUNE_AFTER_ROWS, PRUNE_INTERVAL, *news, MAX_UNPRUNED_ROWS, PRUNE_AFTER_ROWS)
    return {Owner(*owner): _OpenLogbook(logbook_id, added >= MAX_UNPRUNED_ROWS) for *owner, logbook_id, added in rows}


def _filed(rows: Sequence[tuple[Owner, Row]], logbooks: Mapping[Owner, _OpenLogbook]) -> list[Row]:
    return [row | {"logbook_id": logbooks[owner].id} for owner, row in rows if owner in logbooks]


def _copy(model: type[Record], rows: Sequence[Row]) -> None:
    if rows:
        copy_values(model, list(rows[0]), (list(row.values()) for row in politely(rows)))
