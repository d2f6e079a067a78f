"""Keeps one edge's PoolReadings. A new verdict is stored at once, and figures that merely drift only now and then."""

import asyncio
import time
from collections.abc import Collection, Mapping
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from selvedge.api import sql
from selvedge.api.fields import TimeField
from selvedge.balancing.health import STATES, Sighting
from selvedge.balancing.limits import MAX_ORIGINS_IN_POOL
from selvedge.balancing.models import PoolReading
from selvedge.contract import edge_pb2
from selvedge.contract.balancing_pb2 import HealthReport, OriginHealth, PoolHealth, Survey
from selvedge.firewall.events.texts import to_text
from selvedge_workers.collect.commons import Commons
from selvedge_workers.push.connection import Connection, ProtocolError

INTERVAL_SECONDS = 0.9
FIGURES_SECONDS = 10
REPLY_SECONDS = 60
# The edge is asked more rarely the more origins there are, so that they cost at most this many a second.
ORIGINS_PER_SECOND = 2000
# The loop that pushes changes waits while one reply is read.
ORGANIZATIONS_AT_ONCE = 20
MAX_REASON = 300


class Reading(NamedTuple):
    is_healthy: bool
    origins: dict[str, Sighting]

    @property
    def verdicts(self) -> object:
        states = {key: (seen["state"], seen["failure_reason"]) for key, seen in self.origins.items()}
        return self.is_healthy, states


class Surveyor:
    def __init__(self, edge_id: UUID, commons: Commons) -> None:
        self._edge_id, self._commons, self._database = edge_id, commons, commons.database
        self._stored: dict[UUID, Reading] | None = None
        self._due = self._figures_due = 0.0

    async def survey_if_due(self, connection: Connection) -> None:
        if (now := time.monotonic()) < self._due:
            return
        if self._stored is None:
            self._stored = await self._database.run(stored_readings, self._edge_id)
        stored, readings = self._stored, dict[UUID, Reading]()
        organizations = await self._commons.organizations_with_pools()
        for start in range(0, len(organizations), ORGANIZATIONS_AT_ONCE):
            report = await _survey(connection, organizations[start : start + ORGANIZATIONS_AT_ONCE])
            readings |= read_report(report, stored)
        pause = max(INTERVAL_SECONDS, sum(len(each.origins) for each in readings.values()) / ORIGINS_PER_SECOND)
        self._due = now + pause
        if with_figures := now >= self._figures_due:
            self._figures_due = now + FIGURES_SECONDS * pause
        news = {key: new for key, new in readings.items() if _is_news(new, stored.get(key), with_figures)}
        if (gone := stored.keys() - readings.keys()) or news:
            await self._database.run(store_readings, self._edge_id, news, gone)
            self._stored = {key: news.get(key) or stored[key] for key in readings}


def _is_news(new: Reading, old: Reading | None, with_figures: bool) -> bool:
    return new != old and (with_figures or old is None or new.verdicts != old.verdicts)


async def _survey(connection: Connection, organization_ids: list[bytes]) -> HealthReport:
    request = edge_pb2.Request(survey=Survey(organization_ids=organization_ids))
    async with asyncio.timeout(REPLY_SECONDS):
        reply = await connection.exchange(request.SerializeToString())
    if not reply.HasField("health_report"):
        raise ProtocolError("it sent no health report")
    return reply.health_report


def read_report(report: HealthReport, earlier: Mapping[UUID, Reading]) -> dict[UUID, Reading]:
    """Whatever the edge sent, the result can be stored."""
    now = TimeField().to_representation(timezone.now())
    pools = {UUID(bytes=pool.id): pool for pool in report.pools if len(pool.id) == 16}
    return {key: _reading(pool, earlier[key].origins if key in earlier else {}, now) for key, pool in pools.items()}


def _reading(pool: PoolHealth, earlier: Mapping[str, Sighting], now: str) -> Reading:
    origins = {origin.id[:32].hex(): origin for origin in pool.origins[:MAX_ORIGINS_IN_POOL]}
    return Reading(pool.is_healthy, {key: _sighting(origin, earlier.get(key), now) for key, origin in origins.items()})


def _sighting(origin: OriginHealth, earlier: Sighting | None, now: str) -> Sighting:
    state = STATES[origin.state if 0 <= origin.state < len(STATES) else OriginHealth.UNKNOWN]
    return Sighting(
        state=state,
        since=earlier["since"] if earlier and earlier["state"] == state else now,
        failure_reason=to_text(origin.reason[:MAX_REASON].encode()),
        response_code=origin.status,
        rtt_ms=origin.round_trip_ms,
        outstanding_requests=origin.outstanding,
    )


def stored_readings(edge_id: UUID) -> dict[UUID, Reading]:
    rows = PoolReading.objects.filter(edge_id=edge_id).values_list("pool_id", *Reading._fields)
    return {pool_id: Reading(*rest) for pool_id, *rest in rows}


@transaction.atomic
def store_readings(edge_id: UUID, news: Mapping[UUID, Reading], gone: Collection[UUID]) -> None:
    PoolReading.objects.filter(sql.among("pool_id", [*news, *gone]), edge_id=edge_id).delete()
    rows = (PoolReading(pool_id=key, edge_id=edge_id, **reading._asdict()) for key, reading in news.items())
    PoolReading.objects.bulk_create(rows, batch_size=1000)
