"""Gives an edge each sealing key before it needs it, and takes one away only when it no longer does."""

import asyncio
import logging
import time
from collections.abc import Set
from uuid import UUID

from selvedge.contract import edge_pb2
from selvedge.fleet.background import DatabaseThreads
from selvedge.tls.actions.sealing import sealing_keys
from selvedge.tls.models import SealingKey
from selvedge_workers.push.backlog import Backlog
from selvedge_workers.push.connection import Exchange, sole_result
from selvedge_workers.push.targets import Targets

logger = logging.getLogger(__name__)
RETRY_SECONDS = 5


def sealing_key_ids() -> set[UUID]:
    return set(SealingKey.objects.values_list("id", flat=True))


class Keyring:
    """What one edge has been sent since it connected. It may also hold keys that the database no longer has."""

    def __init__(self, name: str, database: DatabaseThreads, targets: Targets, backlog: Backlog) -> None:
        self._name, self._database, self._targets, self._backlog = name, database, targets, backlog
        self._sent: set[UUID] = set()
        self._holds_no_others = False
        self._paused_until = 0.0
        # Or an exclusive keyring on one connection could overtake a newer one on the other.
        self._turn = asyncio.Lock()

    async def provide(self, key_ids: Set[UUID], exchange: Exchange) -> None:
        if not key_ids <= self._sent:
            async with self._turn:
                await self._send(await self._database.run(sealing_keys), exchange, is_exclusive=False)

    async def follow(self, key_ids: Set[UUID], exchange: Exchange) -> None:
        """Moves the edge towards holding these and no others."""
        if (self._holds_no_others and key_ids == self._sent) or time.monotonic() < self._paused_until:
            return
        await self.provide(key_ids, exchange)
        if self._backlog.is_settled():
            async with self._turn:
                # In this order: a key is retired only after all that needed it has been published again.
                keys = await self._database.run(sealing_keys)
                await self._targets.poll()
                if self._backlog.is_settled():
                    await self._send(keys, exchange, is_exclusive=True)

    def doubt(self) -> None:
        """An update has failed, perhaps for want of a key."""
        self._sent, self._holds_no_others = set(), False

    async def _send(self, keys: dict[UUID, bytes], exchange: Exchange, *, is_exclusive: bool) -> None:
        listed = [edge_pb2.SealingKey(id=key_id.bytes, secret=secret) for key_id, secret in keys.items()]
        request = edge_pb2.Request(keyring=edge_pb2.Keyring(keys=listed, is_exclusive=is_exclusive))
        result = await sole_result(exchange, request)
        if result.outcome == edge_pb2.Result.APPLIED:
            self._sent, self._holds_no_others = set(keys), is_exclusive
        else:
            logger.warning("%s did not take the sealing keys: %s", self._name, result.reason)
            self._paused_until = time.monotonic() + RETRY_SECONDS
