"""`Prefer: wait`. It acts outside Django, after the view is done, so a waiting caller holds no thread or connection."""

import asyncio
import logging
import re
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import UUID

from django.db import Error as DatabaseError

from selvedge.api import sql
from selvedge.api.asgi import Application, Event, Receive, Scope, Send, header
from selvedge.fleet.background import DatabaseThreads, listen
from selvedge.fleet.receipts import RECEIPTS_CHANNEL, Receipt, State, Version, receipts

logger = logging.getLogger(__name__)
MAX_WAIT_SECONDS = 60
POLL_SECONDS = 0.2
_WAIT = re.compile(r'(?:^|,)\s*wait\s*=\s*"?(\d{1,9})', re.IGNORECASE | re.ASCII)


@dataclass(eq=False)
class _Waiter:
    change_id: UUID
    deadline: float
    version: Version | None = None
    receipt: Receipt | None = None
    done: asyncio.Event = field(default_factory=asyncio.Event)


class WaitingRoom:
    """Looks up the receipts of all waiting callers together, whenever a push worker has news and now and then."""

    def __init__(self) -> None:
        self._waiters: set[_Waiter] = set()
        self._news = asyncio.Event()
        self._database = DatabaseThreads(1)
        self._tasks: list[asyncio.Task[None]] = []

    async def wait(self, change_id: UUID, seconds: int) -> Receipt | None:
        """The receipt once it is settled or the time is up. None if the database could not be asked."""
        if not self._tasks:
            self._tasks = [
                asyncio.create_task(self._watch()),
                asyncio.create_task(listen(RECEIPTS_CHANNEL, lambda _: self._news.set())),
            ]
        waiter = _Waiter(change_id, asyncio.get_running_loop().time() + seconds)
        self._waiters.add(waiter)
        self._news.set()
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(waiter.done.wait(), seconds + 5 * POLL_SECONDS)
        finally:
            self._waiters.discard(waiter)
        return waiter.receipt

    async def _watch(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS if self._waiters else None):
                    await self._news.wait()
            self._news.clear()
            if not (waiters := [waiter for waiter in self._waiters if not waiter.done.is_set()]):
                continue
            try:
                await self._database.run(_look_up, waiters)
            except DatabaseError as error:
                logger.warning("Could not read receipts: %s", error)
            now = asyncio.get_running_loop().time()
            for waiter in waiters:
                if now >= waiter.deadline or (waiter.receipt and waiter.receipt.is_settled):
                    waiter.done.set()


def _look_up(waiters: list[_Waiter]) -> None:
    if new := {waiter.change_id: waiter for waiter in waiters if waiter.version is None}:
        versions = sql.run("SELECT id, scope_id, version FROM changes_change WHERE id = ANY(%s)", list(new))
        for change_id, scope_id, number in versions:
            new[change_id].version = Version(scope_id, number)
    found = receipts({waiter.version for waiter in waiters if waiter.version})
    for waiter in waiters:
        if waiter.version:
            waiter.receipt = found[waiter.version]


def wait_for_edges(application: Application) -> Application:
    room = WaitingRoom()

    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        if not (preference := _WAIT.search(header(scope, b"prefer"))):
            await application(scope, receive, send)
            return
        held: list[Event] = []

        async def hold_if_changed(event: Event) -> None:
            if held or (event["type"] == "http.response.start" and header(event, b"selvedge-change")):
                held.append(event)
            else:
                await send(event)

        await application(scope, receive, hold_if_changed)
        if not held:
            return
        start, *body = held
        seconds = min(int(preference[1]), MAX_WAIT_SECONDS)
        if receipt := await room.wait(UUID(header(start, b"selvedge-change")), seconds):
            live = b"%d/%d" % (receipt.count(State.SERVING), len(receipt.edges))
            start = {**start, "headers": [*start["headers"], (b"Selvedge-Live", live)]}
        for event in (start, *body):
            await send(event)

    return handle
