"""What the edges should hold: the publications, kept in memory."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from selvedge.api import sql
from selvedge.fleet.background import DatabaseThreads, listen
from selvedge.fleet.receipts import PUBLISHED_CHANNEL
from selvedge_workers.digest import EMPTY

POLL_SECONDS = 1
# Publications do not commit in the order of their times, so each poll looks back this far.
POLL_OVERLAP = timedelta(seconds=5)
POLLS_PER_FULL_READ = 60


class Target(NamedTuple):
    version: int
    digest: bytes
    size: int
    requires: UUID | None
    requires_version: int = 0
    has_firewall: bool = False


ABSENT = Target(0, EMPTY, 0, None)


class SetBack(Exception):
    """The database no longer has something that it once had."""


class Targets:
    def __init__(self, database: DatabaseThreads, on_change: Callable[[UUID], None]) -> None:
        self.by_scope: dict[UUID, Target] = {}
        self._database = database
        self._on_change = on_change
        self._newest: datetime | None = None
        self._last_learnt: tuple[UUID, Target] | None = None
        self._announced: set[UUID] = set()
        self._news = asyncio.Event()

    def __getitem__(self, scope_id: UUID) -> Target:
        return self.by_scope.get(scope_id, ABSENT)

    def learn(self, scope_id: UUID, target: Target) -> None:
        """Reads overlap, so an older version is no news."""
        if target.version > self[scope_id].version:
            self.by_scope[scope_id] = target
            self._last_learnt = scope_id, target
            self._on_change(scope_id)

    async def poll(self, *, everything: bool = False) -> None:
        since = None if everything or self._newest is None else self._newest - POLL_OVERLAP
        for scope_id, published_on, target in await self._database.run(_read, since=since):
            self._newest = max(self._newest or published_on, published_on)
            self.learn(scope_id, target)

    async def refuse_if_set_back(self) -> None:
        """The leases show this too, but not if the database went back by less than one renewal."""
        if self._last_learnt:
            scope_id, known = self._last_learnt
            rows = await self._database.run(_read, scope_ids=[scope_id])
            if not any(now == known or now.version > known.version for _, _, now in rows):
                raise SetBack("the database was set back")

    async def follow(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(listen(PUBLISHED_CHANNEL, self._hear))
            tasks.create_task(self._read_announced())
            while True:
                for count in range(1, POLLS_PER_FULL_READ + 1):
                    await asyncio.sleep(POLL_SECONDS)
                    await self.refuse_if_set_back()
                    await self.poll(everything=count == POLLS_PER_FULL_READ)

    def _hear(self, message: bytes) -> None:
        with suppress(ValueError):
            self._announced.add(UUID(bytes=message))
            self._news.set()

    async def _read_announced(self) -> None:
        while await self._news.wait():
            self._news.clear()
            announced, self._announced = self._announced, set()
            for scope_id, _, target in await self._database.run(_read, scope_ids=announced):
                self.learn(scope_id, target)


def _read(*, since: datetime | None = None, scope_ids: Collection[UUID] = ()) -> list[tuple[UUID, datetime, Target]]:
    query = f"SELECT scope_id, published_on, {', '.join(Target._fields)} FROM fleet_publication"
    if scope_ids:
        rows = sql.run(f"{query} WHERE published_on IS NOT NULL AND scope_id = ANY(%s)", list(scope_ids))
    else:
        rows = sql.run(f"{query} WHERE published_on > %s", since or "-infinity")
    return [(scope_id, published_on, Target(*target)) for scope_id, published_on, *target in rows]
