"""The conversation with one edge. Whatever happens to it, no other edge waits."""

import asyncio
import logging
import ssl
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from uuid import UUID

from cryptography.fernet import InvalidToken

from selvedge.contract import edge_pb2
from selvedge.fleet.actions import note_filled
from selvedge.fleet.background import DatabaseThreads
from selvedge_workers.collect.collector import Collector
from selvedge_workers.collect.commons import Commons
from selvedge_workers.push import leases
from selvedge_workers.push.backlog import EXAMINED_AT_ONCE, Backlog, Lane
from selvedge_workers.push.connection import Connection, Exchange, ProtocolError
from selvedge_workers.push.dialer import Dialer, Redial
from selvedge_workers.push.keyring import Keyring
from selvedge_workers.push.ledger import Ledger, Note, write_inventory, write_late_arrivals
from selvedge_workers.push.older_edges import Release
from selvedge_workers.push.parcels import Packer, Parcel, Want
from selvedge_workers.push.stock import NOTHING, Stock
from selvedge_workers.push.targets import Target, Targets

logger = logging.getLogger(__name__)
PING = edge_pb2.Request(ping=edge_pb2.Ping()).SerializeToString()
FILLED = edge_pb2.Request(ping=edge_pb2.Ping(holds_everything=True)).SerializeToString()
PING_SECONDS = 1
REPLY_SECONDS = 4
BULK_SECONDS = 20
BULK_BYTES_PER_SECOND = 256 << 10
RETRY_FAILED_SECONDS = 5
MAX_BULK_PAUSE_SECONDS = 30
RECONNECT_SECONDS = (0.1, 0.25, 0.5, 1)
MAX_REASON_LENGTH = 500
WRONG_WRAPPING_KEY = "its secrets are encrypted under a key that this worker lacks"


@dataclass
class Services:
    """What all links share."""

    from_files: ssl.SSLContext | None
    holder: leases.Holder
    database: DatabaseThreads
    bulk_database: DatabaseThreads
    collecting: Commons
    targets: Targets
    ledger: Ledger
    packers: dict[Lane, Packer]
    sealing_key_ids: set[UUID] = field(default_factory=set)
    # By `time.monotonic`. After it, another worker may have taken any of the edges.
    leases_end: float = 0


class Link:
    def __init__(self, lease: leases.Lease, services: Services) -> None:
        self._services = services
        self._dialer = Dialer(lease, services.database, services.from_files)
        self._backlog: Backlog | None = None
        # From a Hello until there is a backlog: the targets that it was made from, where they have changed.
        self._superseded: dict[UUID, Target] | None = None
        # None for an edge from before HTTPS.
        self._keyring: Keyring | None = None
        self._work = {lane: asyncio.Event() for lane in Lane}
        self._is_sending_bulk = False
        self._knows_it_is_filled = False
        self._failures = 0
        self._problem = ""

    @property
    def lease(self) -> leases.Lease:
        return self._dialer.lease

    @property
    def is_idle(self) -> bool:
        return self._backlog is not None and self._backlog.is_idle()

    def on_published(self, scope_id: UUID, previous: Target) -> None:
        if self._superseded is not None:
            self._superseded.setdefault(scope_id, previous)
        elif self._backlog is not None:
            self._backlog.on_published({scope_id: previous})
            self._note_if_current(self._backlog, scope_id)
            self._wake_lanes()

    async def on_renewed(self, lease: leases.Lease) -> None:
        self._dialer.lease = lease
        if lease.removals_confirmed and self._backlog is not None:
            self._backlog.release_removals()
            self._wake_lanes()
            await self._services.database.run(self._services.holder.report_up, self.lease.edge_id, 0)

    async def run(self) -> None:
        while True:
            problem = None
            try:
                # In Python 3.11 a failed TaskGroup can leave its task marked as being cancelled, and the next timeout
                # in that task then ends it without a word. So each conversation has a task of its own.
                await asyncio.create_task(self._converse())
            except* Redial:
                pass
            except* (OSError, ProtocolError) as group:
                problem = str(group.exceptions[0]) or "it did not answer in time"
            except* InvalidToken:
                problem = WRONG_WRAPPING_KEY
            self._backlog = self._superseded = None
            if problem:
                await self._report_and_pause(problem)

    async def _report_and_pause(self, problem: str) -> None:
        if problem != self._problem:
            self._problem = problem
            logger.warning("Cannot reach %s: %s", self.lease.name, problem)
            await self._services.database.run(self._services.holder.report_down, self.lease.edge_id, problem)
            await self._services.database.run(write_late_arrivals)
        await asyncio.sleep(RECONNECT_SECONDS[min(self._failures, len(RECONNECT_SECONDS) - 1)])
        self._failures += 1

    async def _converse(self) -> None:
        async with self._dialer.dial() as connection:
            backlog, differing = await self._take_stock(connection)
            self._failures, self._problem, self._knows_it_is_filled = 0, "", False
            keyring = Keyring(self.lease.name, self._services.database, self._services.targets, backlog)
            self._keyring = keyring if backlog.release.knows_tls else None
            async with asyncio.TaskGroup() as lanes:
                lanes.create_task(self._quick_lane(connection, backlog))
                lanes.create_task(self._bulk_lane(backlog))
                lanes.create_task(self._audit(backlog, differing))
                if backlog.release.knows_firewall:
                    lanes.create_task(Collector(self._dialer, self._services.collecting, backlog.release).run())

    async def _take_stock(self, connection: Connection) -> tuple[Backlog, list[UUID]]:
        """Takes off the record what the edge does not hold, and only then calls it connected. Says where it differs."""
        services, edge_id = self._services, self.lease.edge_id
        superseded: dict[UUID, Target] = {}
        self._superseded = superseded
        hello = edge_pb2.Request(hello=edge_pb2.Hello(shelf_digests=services.targets.shelves.digests()))
        async with asyncio.timeout(BULK_SECONDS):
            reply = await connection.exchange(hello.SerializeToString())
        await services.targets.poll()
        stock = Stock.of(edge_id, reply, services.targets, superseded)
        differing = list(stock.differences)
        lacking = [key for key, held in stock.differences.items() if held is NOTHING]
        notes = [
            Note(edge_id, key, held.digest, None) for key, held in stock.differences.items() if held is not NOTHING
        ]
        backlog = Backlog(edge_id, services.targets, stock, Release.of(reply.inventory))
        self._superseded = superseded = {}
        await services.ledger.flush()
        await services.bulk_database.run(write_inventory, services.holder.id, edge_id, lacking, notes)
        # Not before, or what it acknowledged as an older edge would vouch for certificates that it lacks.
        await services.database.run(services.holder.report_abilities, edge_id, reply.inventory)
        await services.database.run(services.holder.report_up, edge_id, backlog.withheld_zones)
        self._backlog, self._superseded = backlog, None
        backlog.on_published(superseded)
        for scope_id in superseded:
            self._note_if_current(backlog, scope_id)
        logger.info("Connected to %s, which differs in %d scopes", self.lease.name, len(differing))
        if backlog.withheld_zones:
            logger.warning(
                "%s would lose %d zones. It keeps them until you run `selvedge manage confirm_removals %s`.",
                *(self.lease.name, backlog.withheld_zones, self.lease.name),
            )
        return backlog, differing

    async def _audit(self, backlog: Backlog, differing: list[UUID]) -> None:
        """Puts on record what the edge held already, as when the last worker died before it could. No change waits."""
        for count, scope_id in enumerate(await self._services.ledger.unrecorded(self.lease.edge_id, differing), 1):
            self._note_if_current(backlog, scope_id)
            if count % EXAMINED_AT_ONCE == 0:
                await self._services.ledger.flush()

    async def _quick_lane(self, connection: Connection, backlog: Backlog) -> None:
        exchange = partial(self._exchange_promptly, connection)
        while True:
            self._dialer.check(connection)
            if self._keyring:
                await self._keyring.follow(self._services.sealing_key_ids, exchange)
                await self._dialer.renew_if_due(connection, exchange)
            await self._tell_if_filled(backlog, exchange)
            if await self._has_work(backlog, Lane.QUICK, within=PING_SECONDS):
                await self._deliver(connection, backlog, Lane.QUICK)
            else:
                await exchange(PING)

    async def _bulk_lane(self, backlog: Backlog) -> None:
        """Its failures leave the quick lane alone, which is the judge of whether the edge is there."""
        pause = RECONNECT_SECONDS[0]
        while await self._has_work(backlog, Lane.BULK, within=None):
            try:
                async with self._dialer.dial() as connection:
                    while await self._has_work(backlog, Lane.BULK, within=PING_SECONDS):
                        await self._deliver(connection, backlog, Lane.BULK)
                        await self._tell_if_filled(backlog, partial(self._exchange_bulk, connection))
                pause = RECONNECT_SECONDS[0]
            except (OSError, ProtocolError) as error:
                logger.warning("A transfer to %s failed: %s", self.lease.name, str(error) or "it took too long")
                await asyncio.sleep(pause)
                pause = min(2 * pause, MAX_BULK_PAUSE_SECONDS)

    async def _tell_if_filled(self, backlog: Backlog, exchange: Exchange) -> None:
        if not self._knows_it_is_filled and backlog.is_filled():
            await exchange(FILLED)
            await self._services.database.run(note_filled, self.lease.edge_id)
            self._knows_it_is_filled = True

    async def _has_work(self, backlog: Backlog, lane: Lane, *, within: float | None) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(within):
                while not backlog.has_work(lane):
                    self._work[lane].clear()
                    await self._work[lane].wait()
        return backlog.has_work(lane)

    def _wake_lanes(self) -> None:
        for lane, work in self._work.items():
            if self._backlog is not None and self._backlog.has_work(lane):
                work.set()

    async def _exchange_promptly(self, connection: Connection, request: bytes) -> edge_pb2.Reply:
        """An edge has one writer, so it may be slow here while it stores a bulk parcel, which has its own limit."""
        await self._wait_while_in_doubt()
        exchange = asyncio.create_task(connection.exchange(request))
        try:
            while True:
                was_busy = self._is_sending_bulk
                if (await asyncio.wait([exchange], timeout=REPLY_SECONDS))[0]:
                    return exchange.result()
                if not was_busy and not self._is_sending_bulk:
                    raise TimeoutError
        finally:
            exchange.cancel()

    async def _exchange_bulk(self, connection: Connection, request: bytes) -> edge_pb2.Reply:
        await self._wait_while_in_doubt()
        self._is_sending_bulk = True
        try:
            async with asyncio.timeout(BULK_SECONDS + len(request) / BULK_BYTES_PER_SECOND):
                return await connection.exchange(request)
        finally:
            self._is_sending_bulk = False

    async def _wait_while_in_doubt(self) -> None:
        """A worker that was frozen must not set an edge back with what it packed before. The next renewal decides."""
        while time.monotonic() >= self._services.leases_end:  # noqa: ASYNC110
            await asyncio.sleep(leases.RENEW_SECONDS / 10)

    async def _deliver(self, connection: Connection, backlog: Backlog, lane: Lane) -> None:
        parcel = await self._services.packers[lane].pack(backlog.take(lane), backlog.release)
        for want, target in parcel.premature:
            self._services.targets.learn(want.scope_id, target)
            backlog.premature(want.scope_id)
        for want in parcel.too_large:
            backlog.too_large(want.scope_id)
        for want, target in parcel.contents:
            self._services.targets.learn(want.scope_id, target)
        if parcel.contents:
            exchange = partial(self._exchange_promptly if lane is Lane.QUICK else self._exchange_bulk, connection)
            try:
                if self._keyring:
                    await self._keyring.provide(parcel.sealing_keys, exchange)
                results = (await exchange(parcel.request)).results.results
                if len(results) != len(parcel.contents):
                    raise ProtocolError(f"it sent {len(results)} results for {len(parcel.contents)} updates")
            except (OSError, ProtocolError):
                for want, _ in parcel.contents:
                    backlog.unanswered(want.scope_id)
                raise
            for (want, target), result in zip(parcel.contents, results, strict=True):
                self._settle(backlog, want, target.seen_by(self.lease.edge_id), parcel, result)
        self._wake_lanes()

    def _settle(self, backlog: Backlog, want: Want, target: Target, parcel: Parcel, result: edge_pb2.Result) -> None:
        scope_id, ledger = want.scope_id, self._services.ledger
        if result.outcome == edge_pb2.Result.APPLIED:
            backlog.applied(scope_id, target, parcel.digests[scope_id], is_bare=scope_id in parcel.firewalled)
            ledger.note(Note(self.lease.edge_id, scope_id, target.digest, target.version))
        elif result.outcome == edge_pb2.Result.WRONG_BASE and want.base_digest:
            backlog.wrong_base(scope_id)
        else:
            reason = result.reason[:MAX_REASON_LENGTH].replace("\0", "") or "The edge gave no reason."
            logger.warning("%s refused version %d of %s: %s", self.lease.name, target.version, scope_id.hex, reason)
            backlog.refused(scope_id, target.version, is_failure=result.outcome == edge_pb2.Result.FAILED)
            ledger.note(Note(self.lease.edge_id, scope_id, backlog.held(scope_id).digest, None, target.version, reason))
            if result.outcome == edge_pb2.Result.FAILED:
                asyncio.get_running_loop().call_later(RETRY_FAILED_SECONDS, self._retry, backlog, scope_id)
        self._note_if_current(backlog, scope_id)

    def _retry(self, backlog: Backlog, scope_id: UUID) -> None:
        if self._keyring:
            self._keyring.doubt()
        backlog.retry(scope_id)
        self._wake_lanes()

    def _note_if_current(self, backlog: Backlog, scope_id: UUID) -> None:
        """A version that compiled to what the edge has acknowledged already needs no sending."""
        if backlog.is_current(scope_id):
            target = backlog.target(scope_id)
            self._services.ledger.note(Note(self.lease.edge_id, scope_id, target.digest, target.version))
