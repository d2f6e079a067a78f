"""What edges did between two moments."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from selvedge.api import sql

# A connected edge is sampled about every two seconds, and this often even if nothing happens.
HEARTBEAT = timedelta(seconds=10)
# Vitals older than this say nothing about the present.
STALE_AFTER = 3 * HEARTBEAT


class Counts(NamedTuple):
    """As in vitals.proto."""

    requests: int = 0
    own_errors: int = 0
    origin_errors: int = 0
    threats: int = 0
    dns_replies: int = 0
    dns_failures: int = 0
    crashes: int = 0


class Period(NamedTuple):
    counts: Counts
    # The two samples that it lies between.
    began_on: datetime
    ended_on: datetime


_PERIODS = f"""
    SELECT edge.id, first.taken_on, last.taken_on, {", ".join(f"last.{name} - first.{name}" for name in Counts._fields)}
    FROM unnest(%s::uuid[]) AS edge (id),
    LATERAL (
        SELECT * FROM vitals_sample WHERE edge_id = edge.id AND taken_on > %s AND taken_on <= %s
        ORDER BY taken_on DESC LIMIT 1
    ) AS last,
    LATERAL (
        SELECT * FROM (
            (SELECT * FROM vitals_sample WHERE edge_id = edge.id AND taken_on <= %s ORDER BY taken_on DESC LIMIT 1)
            UNION ALL (SELECT * FROM vitals_sample WHERE edge_id = edge.id ORDER BY taken_on LIMIT 1)
        ) AS candidate ORDER BY taken_on DESC LIMIT 1
    ) AS first
"""


def periods(edge_ids: Collection[UUID], since: datetime, until: datetime | None = None) -> dict[UUID, Period]:
    """In one query. An edge that was silent throughout is left out. A count belongs to the moment of its report."""
    rows = sql.run(_PERIODS, list(edge_ids), since, until or timezone.now(), since)
    return {edge_id: Period(Counts(*counts), began_on, ended_on) for edge_id, began_on, ended_on, *counts in rows}
