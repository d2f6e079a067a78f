"""What an asyncio loop needs to follow the database: threads for the ORM, and a wake-up call by Redis."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import ParamSpec, TypeVar

import redis
import redis.asyncio
from django.conf import settings
from django.db import connection

logger = logging.getLogger(__name__)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
RECONNECT_SECONDS = 0.5


class DatabaseThreads:
    def __init__(self, count: int) -> None:
        self._executor = ThreadPoolExecutor(count, thread_name_prefix="database")

    async def run(self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        def run_and_release() -> Result:
            try:
                return work(*args, **kwargs)
            finally:
                connection.close()  # back to the pool

        return await asyncio.get_running_loop().run_in_executor(self._executor, run_and_release)


@cache
def shared_redis() -> redis.Redis:
    return redis.Redis.from_url(settings.REDIS_URL, socket_timeout=0.5, socket_connect_timeout=0.5)


def announce(channel: str, message: bytes = b"") -> None:
    try:
        shared_redis().publish(channel, message)
    except redis.RedisError as error:
        logger.debug("Could not announce on %s: %s", channel, error)


def unclaimed_messages(queue: str) -> int:
    """Celery keeps each queue in a list of its name, and workers take all that they find there."""
    return shared_redis().llen(queue)


async def listen(channel: str, on_news: Callable[[bytes], None]) -> None:
    """Runs until cancelled. Subscribing counts as an empty message, since some may have been missed before it."""
    while True:
        try:
            client = redis.asyncio.Redis.from_url(settings.REDIS_URL, socket_timeout=None)
            async with client, client.pubsub() as subscription:
                await subscription.subscribe(channel)
                async for event in subscription.listen():
                    on_news(event["data"] if event["type"] == "message" else b"")
        except (redis.RedisError, OSError) as error:
            logger.debug("Not listening on %s: %s", channel, error)
        await asyncio.sleep(RECONNECT_SECONDS)
