"""The most frequent paths, countries and addresses. Each list has a bound, however many values there are."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from selvedge.analytics.models import Topic, TopList
from selvedge.analytics.periods import SPANS, Period
from selvedge.analytics.rollups import Minute, Subject, requests_by_zone
from selvedge.api import sql
from selvedge.firewall.events.figures import MINUTE, floor
from selvedge.zones.names import to_unicode

MAX_VALUES = 100
# An organization's lists are made from those of its busiest zones.
MAX_ZONES = 20
ZONES = "zones"
# The span of a minute's list until it is folded into the roll-ups, which are too large to rewrite each second.
FRESH = timedelta(0)
FOLDED_AT_ONCE = 100
# The slow queue has other work too.
FOLDING_TURN = timedelta(seconds=20)

# For each value: its requests since it entered the list, and its weight, by which it stays there.
Entries = dict[str, list[int]]

_KEYS = "unnest(%s::uuid[], %s::uuid[], %s::interval[], %s::timestamptz[], %s::text[])"
_READ = f"""
    SELECT organization_id, zone_id, span, start, topic, entries FROM analytics_toplist
    JOIN {_KEYS} AS wanted (organization_id, zone_id, span, start, topic)
    USING (organization_id, zone_id, span, start, topic)
"""
# One path in two zones is two pages, while one address is one visitor.
_SUM = """
    SELECT topic, zone_id, key, requests FROM (
        SELECT *, row_number() OVER (PARTITION BY topic ORDER BY requests DESC, key, zone_id) AS rank FROM (
            SELECT topic, CASE WHEN topic = 'paths' THEN zone_id END AS zone_id, key COLLATE "C" AS key,
                   sum((value -> 0)::numeric) AS requests
            FROM ({rows}) AS list (zone_id, topic, entries), jsonb_each(entries) GROUP BY 1, 2, 3
        ) AS summed
    ) AS ranked WHERE rank <= %s ORDER BY rank
"""


class Key(NamedTuple):
    organization_id: UUID
    zone_id: UUID
    span: timedelta
    start: datetime
    topic: str


def merged(lists: Iterable[Iterable[tuple[str, list[int]]]]) -> Entries:
    """Misra and Gries' summary. With too many values, all lose weight and those left without any go.

    So a value that comes late can still displace others, and one with over a hundredth of all requests always stays.
    """
    sums: Entries = {}
    for entries in lists:
        for value, (requests, weight) in entries:
            before = sums.get(value, (0, 0))
            sums[value] = [before[0] + requests, before[1] + weight]
    if len(sums) <= MAX_VALUES:
        return sums
    ranked = sorted(sums.items(), key=lambda entry: (entry[1][1], entry[1][0]), reverse=True)
    loss = ranked[MAX_VALUES][1][1]
    return {value: [requests, weight - loss] for value, (requests, weight) in ranked[:MAX_VALUES]}


def lock_top_lists() -> None:
    """Until the transaction ends. Rows cannot be locked instead, since they may not exist yet."""
    sql.run("SELECT pg_advisory_xact_lock(hashtextextended('analytics top lists', 0))")


def add_tops(news: Iterable[tuple[Minute, Topic, Mapping[str, int]]]) -> None:
    """Within a transaction."""
    addends = defaultdict[Key, list[Entries]](list)
    for minute, topic, counts in news:
        key = Key(minute.organization_id, minute.zone_id, FRESH, minute.start, topic.value)
        addends[key].append({value: [count, count] for value, count in counts.items()})
    if addends:
        lock_top_lists()
        _add(addends)


def fold_fresh() -> None:
    """Moves the lists of minutes that are over into their minute, hour and day."""
    now = timezone.now()
    while _fold_some(floor(now, MINUTE)) and timezone.now() < now + FOLDING_TURN:
        pass


@transaction.atomic
def _fold_some(before: datetime) -> bool:
    """Returns whether there may be more."""
    lock_top_lists()
    fresh = list(TopList.objects.filter(span=FRESH, start__lt=before).order_by("start")[:FOLDED_AT_ONCE])
    addends = defaultdict[Key, list[Entries]](list)
    for row in fresh:
        for span in SPANS:
            addends[Key(row.organization_id, row.zone_id, span, floor(row.start, span), row.topic)].append(row.entries)
    if fresh:
        _add(addends)
        TopList.objects.filter(pk__in=[row.pk for row in fresh]).delete()
    return len(fresh) == FOLDED_AT_ONCE


def _add(addends: dict[Key, list[Entries]]) -> None:
    for *key, entries in sql.run(_READ, *map(list, zip(*addends, strict=True))):
        addends[Key(*key)].insert(0, json.loads(entries))
    rows = [TopList(**key._asdict(), entries=merged(each.items() for each in lists)) for key, lists in addends.items()]
    TopList.objects.bulk_create(
        rows, batch_size=500, update_conflicts=True, unique_fields=Key._fields, update_fields=["entries"]
    )


def top_lists(subject: Subject, period: Period, limit: int) -> dict[str, Any]:
    by_zone, limit = requests_by_zone(subject, period), min(limit, MAX_VALUES)
    zones = {zone_id: {"id": zone_id, "name": to_unicode(subject.zones[zone_id])} for zone_id in by_zone}
    lists: dict[str, Any] = {topic: {"is_estimate": True, "entries": []} for topic in Topic.values}
    for topic, zone_id, value, requests in _summed(subject.of_zones(list(by_zone)[:MAX_ZONES]), period, limit):
        lists[topic]["entries"].append({"value": value, "requests": requests, "zone": zones.get(zone_id)})
    busiest = [{"value": zone["name"], "requests": by_zone[key], "zone": zone} for key, zone in zones.items()]
    lists[ZONES] = {"is_estimate": False, "entries": busiest[:limit]}
    return {"since": period.since, "until": period.until, "requests": sum(by_zone.values()), **lists}


def _summed(whose: Q, period: Period, limit: int) -> list[tuple[Any, ...]]:
    """In one statement, so that a list that is being folded counts once."""
    fresh = Q(span=FRESH, start__gte=period.since, start__lt=period.until)
    lists = TopList.objects.filter(whose, period.fewest_rows() | fresh).values_list("zone_id", "topic", "entries")
    try:
        rows, parameters = lists.query.sql_with_params()
    except EmptyResultSet:
        return []
    return sql.run(_SUM.format(rows=rows), *parameters, limit)
