"""Adds counts to the roll-ups, and sums them up again."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db.models import DecimalField, Q, QuerySet, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone

from selvedge.analytics.counts import REQUESTS, Counts
from selvedge.analytics.models import Rollup, still_owned
from selvedge.analytics.periods import SPANS, Period
from selvedge.api import sql
from selvedge.firewall.events.figures import EPOCH, MINUTE, floor

# The order keeps two collections from deadlock.
_ADD = """
    INSERT INTO analytics_rollup AS rollup (organization_id, zone_id, span, start, counts)
    SELECT * FROM unnest(%s::uuid[], %s::uuid[], %s::interval[], %s::timestamptz[], %s::jsonb[]) ORDER BY 1, 2, 3, 4
    ON CONFLICT (organization_id, zone_id, span, start) DO UPDATE SET counts = rollup.counts || (
        SELECT jsonb_object_agg(key, value::numeric + coalesce((rollup.counts -> key)::numeric, 0))
        FROM jsonb_each(excluded.counts)
    )
"""
# Materialized, or the group would be worked out again for each count.
_SUM = """
    WITH grouped AS MATERIALIZED (SELECT {group} AS label, counts FROM ({rows}) AS rollup (zone_id, start, counts))
    SELECT label, json_object_agg(key, total)::text FROM (
        SELECT label, key COLLATE "C", sum(value::numeric) AS total FROM grouped, jsonb_each(counts) GROUP BY 1, 2
    ) AS summed GROUP BY 1
"""
_REQUESTS = Cast(KT(f"counts__{REQUESTS}"), DecimalField(max_digits=30, decimal_places=0))


class Minute(NamedTuple):
    """Of one zone."""

    organization_id: UUID
    zone_id: UUID
    start: datetime


class Subject(NamedTuple):
    """Whose traffic is meant: one zone's, that of the zones which a member may read, or a whole organization's."""

    organization_id: UUID
    # Their names, by id.
    zones: dict[UUID, str]
    is_whole_organization: bool = False

    def of_zones(self, zone_ids: Collection[UUID] | None = None) -> Q:
        chosen = self.zones if zone_ids is None else zone_ids
        return Q(organization_id=self.organization_id) & sql.among("zone_id", chosen)

    def rollups(self) -> QuerySet[Rollup]:
        return Rollup.objects.filter(self.of_zones([self.organization_id] if self.is_whole_organization else None))


def add_counts(news: Iterable[tuple[Minute, Counts]]) -> None:
    """The rows stay locked until the transaction ends."""
    addends = defaultdict[tuple[UUID, UUID, timedelta, datetime], Counts](Counts)
    for minute, counts in news:
        for span in SPANS:
            for owner_id in (minute.zone_id, minute.organization_id):
                addends[minute.organization_id, owner_id, span, floor(minute.start, span)].update(counts)
    if rows := [(*key, json.dumps(counts)) for key, counts in addends.items() if counts]:
        sql.run(_ADD, *map(list, zip(*rows, strict=True)))


def counts_over_time(subject: Subject, period: Period) -> dict[datetime, Counts]:
    """By each step's start. Steps in which nothing was counted are included."""
    found = _summed(subject.rollups().filter(period.rows()), "date_bin(%s, start, %s)", period.step, EPOCH)
    return {start: found[start] for start in period.starts}


def requests_by_zone(subject: Subject, period: Period) -> dict[UUID, int]:
    """The busiest first."""
    rollups = Rollup.objects.filter(subject.of_zones(), period.fewest_rows(), counts__has_key=REQUESTS)
    totals = rollups.values("zone_id").annotate(total=Sum(_REQUESTS))
    return {
        zone_id: int(total) for zone_id, total in totals.order_by("-total", "zone_id").values_list("zone_id", "total")
    }


def recent_counts(zone_ids: Collection[UUID], age: timedelta) -> defaultdict[UUID, Counts]:
    """Each zone's since the start of the minute that was `age` ago, in one query. `age` is at most two days."""
    recent = Rollup.objects.filter(span=MINUTE, start__gte=floor(timezone.now() - age, MINUTE))
    return _summed(recent.filter(sql.among("zone_id", zone_ids), still_owned()), "zone_id")


def _summed(rollups: QuerySet[Rollup], group: str, *group_parameters: Any) -> defaultdict[Any, Counts]:
    sums = defaultdict[Any, Counts](Counts)
    try:
        rows, parameters = rollups.values_list("zone_id", "start", "counts").query.sql_with_params()
    except EmptyResultSet:
        return sums
    for label, counts in sql.run(_SUM.format(group=group, rows=rows), *group_parameters, *parameters):
        sums[label] = Counts(json.loads(counts))
    return sums
