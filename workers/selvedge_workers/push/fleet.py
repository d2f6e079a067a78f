"""Holds this worker's share of the leases, and runs a link for each."""

import asyncio
import logging
import ssl
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import UUID

from django.db import Error as DatabaseError

from selvedge.fleet.background import DatabaseThreads, listen
from selvedge.fleet.receipts import LEASES_CHANNEL
from selvedge_workers.collect.commons import Commons
from selvedge_workers.push import leases
from selvedge_workers.push.backlog import Lane
from selvedge_workers.push.keyring import sealing_key_ids
from selvedge_workers.push.ledger import Ledger
from selvedge_workers.push.link import Link, Services
from selvedge_workers.push.parcels import Packer
from selvedge_workers.push.targets import SetBack, Target, Targets

logger = logging.getLogger(__name__)
RESTART_SECONDS = 0.5


@dataclass(frozen=True)
class Threads:
    """Apart, so that neither a lease nor a change queues behind slow work."""

    leases: DatabaseThreads = field(default_factory=lambda: DatabaseThreads(1))
    quick: DatabaseThreads = field(default_factory=lambda: DatabaseThreads(4))
    bulk: DatabaseThreads = field(default_factory=lambda: DatabaseThreads(2))
    audits: DatabaseThreads = field(default_factory=lambda: DatabaseThreads(1))
    records: DatabaseThreads = field(default_factory=lambda: DatabaseThreads(1))


async def run_forever(from_files: ssl.SSLContext | None) -> None:
    """After any doubt about the database, all that was remembered is dropped and read again."""
    threads = Threads()
    while True:
        try:
            await asyncio.create_task(Fleet(from_files, threads).run())  # for the reason given in `Link.run`
        except* (DatabaseError, SetBack) as group:
            logger.warning("Starting over: %s", _first(group))
        except* Exception:
            logger.exception("Starting over after a fault")
        await asyncio.sleep(RESTART_SECONDS)


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


class Fleet:
    def __init__(self, from_files: ssl.SSLContext | None, threads: Threads) -> None:
        self._links: dict[UUID, Link] = {}
        self._running: dict[UUID, asyncio.Task[None]] = {}
        self._database = threads.leases
        self._holder = leases.Holder()
        self._services = Services(
            from_files=from_files,
            holder=self._holder,
            database=threads.quick,
            bulk_database=threads.bulk,
            collecting=Commons(threads.records),
            targets=Targets(threads.quick, self._on_published),
            ledger=Ledger(self._holder.id, threads.quick, threads.audits),
            packers={
                Lane.QUICK: Packer(threads.quick, only_small=True),
                Lane.BULK: Packer(threads.bulk, only_small=False),
            },
        )

    def _on_published(self, scope_id: UUID, previous: Target) -> None:
        for link in self._links.values():
            link.on_published(scope_id, previous)

    async def run(self) -> None:
        services, leases_are_free = self._services, asyncio.Event()
        try:
            await self._database.run(self._holder.enlist)
            # Before it takes any edge from a worker that is ready.
            await services.targets.poll()
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(services.targets.follow())
                tasks.create_task(services.ledger.run())
                tasks.create_task(services.collecting.run())
                tasks.create_task(listen(LEASES_CHANNEL, lambda _: leases_are_free.set()))
                while True:
                    leases_are_free.clear()
                    await self._renew(tasks)
                    with suppress(TimeoutError):
                        async with asyncio.timeout(leases.RENEW_SECONDS):
                            await leases_are_free.wait()
        finally:
            with suppress(DatabaseError):
                await self._database.run(self._holder.leave)

    async def _renew(self, tasks: asyncio.TaskGroup) -> None:
        services = self._services
        services.sealing_key_ids = await self._database.run(sealing_key_ids)
        caught_up = {key: services.targets.read_until for key, link in self._links.items() if link.is_idle}
        began = time.monotonic()
        renewal = await self._database.run(self._holder.renew, caught_up)
        # An edge that is connected already is the last to be given away.
        held = sorted(renewal.leases, key=lambda lease: lease.edge_id not in self._links)
        kept, surplus = held[: renewal.share], [lease.edge_id for lease in held[renewal.share :]]
        surplus += [lease.edge_id for lease in kept if self._has_moved(lease)]
        renewed = {lease.edge_id for lease in kept if lease.was_ours}.difference(surplus)
        await self._end_links(self._links.keys() - renewed)
        services.leases_end = began + leases.LEASE.total_seconds()
        if surplus:
            await self._database.run(self._holder.hand_over, surplus)
        for lease in kept:
            if lease.edge_id in self._links:
                await self._links[lease.edge_id].on_renewed(lease)
            elif lease.edge_id not in surplus:
                self._links[lease.edge_id] = Link(lease, services)
                self._running[lease.edge_id] = tasks.create_task(self._links[lease.edge_id].run())

    def _has_moved(self, lease: leases.Lease) -> bool:
        link = self._links.get(lease.edge_id)
        return link is not None and link.lease.control_address != lease.control_address

    async def _end_links(self, edge_ids: Collection[UUID]) -> None:
        """Returns once their connections are closed, so that no two workers ever speak to one edge."""
        for edge_id in edge_ids:
            logger.info("No longer holding %s", self._links.pop(edge_id).lease.name)
            self._running[edge_id].cancel()
        if edge_ids:
            await asyncio.wait([self._running.pop(edge_id) for edge_id in edge_ids])
