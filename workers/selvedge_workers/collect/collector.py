"""Asks one edge for its records, counts and health, on a connection of its own so that no change waits for them."""

import asyncio
import logging

from django.db import Error as DatabaseError

from selvedge.contract import edge_pb2, events_pb2
from selvedge_workers.collect.commons import Commons
from selvedge_workers.collect.health import Surveyor
from selvedge_workers.collect.meter import Meter
from selvedge_workers.collect.storing import read_bookmark, store
from selvedge_workers.collect.vitals import Examiner
from selvedge_workers.collect.watching import Watches
from selvedge_workers.push.connection import Connection, ProtocolError
from selvedge_workers.push.dialer import Dialer
from selvedge_workers.push.older_edges import Release

logger = logging.getLogger(__name__)
INTERVAL_SECONDS = 1
REPLY_SECONDS = 60
MAX_PAUSE_SECONDS = 8


class Collector:
    def __init__(self, dialer: Dialer, commons: Commons, release: Release) -> None:
        database = commons.database
        self._dialer, self._database = dialer, database
        self._edge_id, self._name = dialer.lease.edge_id, dialer.lease.name
        self._meter = Meter(self._edge_id, self._name, database) if release.knows_packets else None
        self._surveyor = Surveyor(self._edge_id, commons) if release.newest_kind >= edge_pb2.POOL else None
        self._examiner = Examiner(self._edge_id, database)
        self._watches = commons.watches if release.newest_kind >= edge_pb2.PRIVACY else Watches()
        self._pause: float = INTERVAL_SECONDS

    async def run(self) -> None:
        """Until cancelled. None of its failures ends it, since pushing matters more."""
        while True:
            await asyncio.sleep(self._pause)
            try:
                async with self._dialer.dial() as connection:
                    await self._follow(connection)
            except (OSError, ProtocolError, DatabaseError) as error:
                logger.warning("Cannot collect from %s: %s", self._name, str(error) or "it did not answer in time")
            except Exception:
                logger.exception("Collecting from %s failed", self._name)
            self._pause = min(2 * self._pause, MAX_PAUSE_SECONDS)

    async def _follow(self, connection: Connection) -> None:
        """While there is no news, it writes nothing to the database."""
        bookmark = await self._database.run(read_bookmark, self._edge_id)
        while True:
            asked = events_pb2.Collect(
                run=bookmark.run,
                positions=bookmark.positions,
                watches=self._watches.current(),
                examine=self._examiner.question(),
            )
            collected = await _collect(connection, asked)
            if asked.HasField("examine") and collected.HasField("vitals"):
                await self._examiner.take(collected.vitals)
            if collected.records:
                bookmark = await self._database.run(store, self._edge_id, self._name, asked, collected)
            if self._meter:
                await self._meter.read_if_due(connection)
            if self._surveyor:
                await self._surveyor.survey_if_due(connection)
            self._pause = INTERVAL_SECONDS
            await asyncio.sleep(0 if collected.records and collected.has_more else INTERVAL_SECONDS)


async def _collect(connection: Connection, asked: events_pb2.Collect) -> events_pb2.Collected:
    async with asyncio.timeout(REPLY_SECONDS):
        reply = await connection.exchange(edge_pb2.Request(collect=asked).SerializeToString())
    if not reply.HasField("collected"):
        raise ProtocolError("it sent no records")
    return reply.collected
