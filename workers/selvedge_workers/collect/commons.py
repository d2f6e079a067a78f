"""What all the collectors of one push worker share, so that more edges cost no more queries or subscriptions."""

import asyncio
import time

from selvedge.analytics import tail
from selvedge.api import sql
from selvedge.fleet.background import DatabaseThreads, listen
from selvedge_workers.collect.watching import Watches

FRESH_SECONDS = 0.5


class Commons:
    def __init__(self, database: DatabaseThreads) -> None:
        self.database = database
        self.watches = Watches()
        self._pool_owners: list[bytes] = []
        self._stale_after = 0.0
        self._reading = asyncio.Lock()

    async def run(self) -> None:
        await listen(tail.CHANNEL, self.watches.on_announcement)

    async def organizations_with_pools(self) -> list[bytes]:
        async with self._reading:
            if time.monotonic() >= self._stale_after:
                rows = await self.database.run(sql.run, "SELECT DISTINCT organization_id FROM balancing_pool")
                self._pool_owners = [each.bytes for (each,) in rows]
                self._stale_after = time.monotonic() + FRESH_SECONDS
        return self._pool_owners
