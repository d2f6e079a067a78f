"""What the edges should hold: the publications, kept in memory."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from selvedge.api import sql
from selvedge.fleet.background import DatabaseThreads, listen
from selvedge.fleet.receipts import PUBLISHED_CHANNEL
from selvedge_workers.digest import EMPTY
from selvedge_workers.push.shelves import Shelves

POLL_SECONDS = 1
# Publications do not commit in the order of their times, so each poll looks back this far.
POLL_OVERLAP = timedelta(seconds=5)
POLLS_PER_COUNT = 60
LONG_AGO = datetime.min.replace(tzinfo=UTC)


class Target(NamedTuple):
    version: int
    digest: bytes
    size: int
    requires: UUID | None
    requires_version: int = 0
    has_firewall: bool = False
    # The only edges that get it, unless all do.
    audience: list[UUID] | None = None

    def seen_by(self, edge_id: UUID | None) -> "Target":
        """Its removal, too, waits for what it requires, which may be what replaces it."""
        if self.audience is None or edge_id in self.audience:
            return self
        return Target(self.version, EMPTY, 0, self.requires, self.requires_version)


ABSENT = Target(0, EMPTY, 0, None)


class SetBack(Exception):
    """The database no longer has something that it once had."""


class Targets:
    def __init__(self, database: DatabaseThreads, on_change: Callable[[UUID, Target], None]) -> None:
        """`on_change` is given the scope and its previous target."""
        self.by_scope: dict[UUID, Target] = {}
        self.shelves = Shelves()
        # The scopes that have an audience, and those that others require or once did.
        self.restricted: set[UUID] = set()
        self.required: set[UUID] = set()
        # By the database's clock. All that was published before is known.
        self.read_until = LONG_AGO
        self._database = database
        self._on_change = on_change
        self._sum_of_versions = 0
        self._last_learnt: tuple[UUID, Target] | None = None
        self._announced: set[UUID] = set()
        self._news = asyncio.Event()

    def __getitem__(self, scope_id: UUID) -> Target:
        return self.by_scope.get(scope_id, ABSENT)

    def learn(self, scope_id: UUID, target: Target) -> None:
        """Reads overlap, so an older version is no news."""
        if target.version <= (previous := self[scope_id]).version:
            return
        self.by_scope[scope_id] = target
        self.shelves.replace(scope_id, previous.digest, target.digest)
        if target.audience is not None:
            self.restricted.add(scope_id)
        elif previous.audience is not None:
            self.restricted.remove(scope_id)
        if target.requires:
            self.required.add(target.requires)
        self._sum_of_versions += target.version - previous.version
        self._last_learnt = scope_id, target
        self._on_change(scope_id, previous)

    async def poll(self, *, everything: bool = False) -> None:
        now, rows = await self._database.run(_read_since, LONG_AGO if everything else self.read_until)
        for scope_id, target in rows:
            self.learn(scope_id, target)
        self.read_until = now - POLL_OVERLAP

    async def look_for_missed(self) -> None:
        """A publication may commit later than a poll looks back. Versions only rise, so their sum gives it away."""
        expected = await self._database.run(_sum_of_versions)
        await self.poll()
        if self._sum_of_versions < expected:
            await self.poll(everything=True)

    async def refuse_if_set_back(self) -> None:
        """The leases show this too, but not if the database went back by less than one renewal."""
        if self._last_learnt:
            scope_id, known = self._last_learnt
            rows = await self._database.run(_read_scopes, [scope_id])
            if not any(now == known or now.version > known.version for _, now in rows):
                raise SetBack("the database was set back")

    async def follow(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(listen(PUBLISHED_CHANNEL, self._hear))
            tasks.create_task(self._read_announced())
            while True:
                for count in range(1, POLLS_PER_COUNT + 1):
                    await asyncio.sleep(POLL_SECONDS)
                    await self.refuse_if_set_back()
                    await (self.look_for_missed() if count == POLLS_PER_COUNT else self.poll())

    def _hear(self, message: bytes) -> None:
        with suppress(ValueError):
            self._announced.add(UUID(bytes=message))
            self._news.set()

    async def _read_announced(self) -> None:
        while await self._news.wait():
            self._news.clear()
            announced, self._announced = self._announced, set()
            for scope_id, target in await self._database.run(_read_scopes, announced):
                self.learn(scope_id, target)


def _read(condition: str, parameter: object) -> list[tuple[UUID, Target]]:
    rows = sql.run(f"SELECT scope_id, {', '.join(Target._fields)} FROM fleet_publication WHERE {condition}", parameter)
    return [(scope_id, Target(*target)) for scope_id, *target in rows]


def _read_scopes(scope_ids: Collection[UUID]) -> list[tuple[UUID, Target]]:
    return _read("published_on IS NOT NULL AND scope_id = ANY(%s)", list(scope_ids))


def _read_since(since: datetime) -> tuple[datetime, list[tuple[UUID, Target]]]:
    return sql.run("SELECT statement_timestamp()")[0][0], _read("published_on > %s", since)


def _sum_of_versions() -> int:
    return int(sql.run("SELECT coalesce(sum(version), 0) FROM fleet_publication WHERE published_on IS NOT NULL")[0][0])
