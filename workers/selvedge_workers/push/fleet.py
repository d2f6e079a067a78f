"""Holds the leases, and runs a link for each."""

import asyncio
import logging
import ssl
from contextlib import suppress
from uuid import UUID

from django.db import Error as DatabaseError

from selvedge.fleet.background import DatabaseThreads
from selvedge_workers.push import leases
from selvedge_workers.push.backlog import Lane
from selvedge_workers.push.keyring import sealing_key_ids
from selvedge_workers.push.ledger import Ledger
from selvedge_workers.push.link import Link, Services
from selvedge_workers.push.parcels import Packer
from selvedge_workers.push.targets import SetBack, Targets

logger = logging.getLogger(__name__)
RESTART_SECONDS = 0.5


class LeaseLost(Exception):
    pass


async def run_forever(from_files: ssl.SSLContext | None) -> None:
    """After any doubt about the database, all that was remembered is dropped and read again."""
    database, bulk_database, records_database = DatabaseThreads(4), DatabaseThreads(2), DatabaseThreads(1)
    while True:
        try:
            await Fleet(from_files, database, bulk_database, records_database).run()
        except* (DatabaseError, LeaseLost, SetBack) as group:
            logger.warning("Starting over: %s", _first(group))
        except* Exception:
            logger.exception("Starting over after a fault")
        await asyncio.sleep(RESTART_SECONDS)


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


class Fleet:
    def __init__(
        self,
        from_files: ssl.SSLContext | None,
        database: DatabaseThreads,
        bulk_database: DatabaseThreads,
        records_database: DatabaseThreads,
    ) -> None:
        self._links: dict[UUID, Link] = {}
        packers = {Lane.QUICK: Packer(database, only_small=True), Lane.BULK: Packer(bulk_database, only_small=False)}
        targets = Targets(database, self._on_published)
        holder, ledger = leases.Holder(), Ledger(database)
        self._services = Services(
            from_files, holder, database, bulk_database, records_database, targets, ledger, packers
        )

    def _on_published(self, scope_id: UUID) -> None:
        for link in self._links.values():
            link.on_published(scope_id)

    async def run(self) -> None:
        services = self._services
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(services.ledger.run())
                while True:
                    services.sealing_key_ids = await services.database.run(sealing_key_ids)
                    await self._reconcile(await services.database.run(services.holder.renew), tasks)
                    await asyncio.sleep(leases.RENEW_SECONDS)
        finally:
            with suppress(DatabaseError):
                await services.database.run(services.holder.release)

    async def _reconcile(self, held: list[leases.Lease], tasks: asyncio.TaskGroup) -> None:
        renewed = {lease.edge_id: lease.control_address for lease in held if lease.was_ours}
        for edge_id, link in self._links.items():
            if renewed.get(edge_id) != link.lease.control_address:
                raise LeaseLost(
                    f"{link.lease.name} was removed or taken over, or the database was restarted or set back"
                )
        if held and not self._links:
            # Not before: only a lease shows that the database has not been set back since it was read.
            tasks.create_task(self._services.targets.follow())
        for lease in held:
            if lease.edge_id not in self._links:
                self._links[lease.edge_id] = Link(lease, self._services)
                tasks.create_task(self._links[lease.edge_id].run())
            else:
                await self._links[lease.edge_id].on_renewed(lease)
