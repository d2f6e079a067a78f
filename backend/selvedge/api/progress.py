"""How far a long request has got, for its caller to ask meanwhile. It is kept in Redis, outside the transaction."""

import json
import logging
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypedDict, TypeVar
from uuid import UUID

from django.conf import settings
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

logger = logging.getLogger(__name__)

HEADER = "Selvedge-Progress"
# Also before the first report, so that a quick request makes none.
INTERVAL_SECONDS = 0.4
KEPT_SECONDS = 120
_TIMEOUT_SECONDS = 0.25

Item = TypeVar("Item")


class Progress(TypedDict):
    stage: str | None
    done: int
    total: int


@cache
def _redis(url: str) -> Redis:
    return Redis.from_url(
        url, socket_timeout=_TIMEOUT_SECONDS, socket_connect_timeout=_TIMEOUT_SECONDS, retry=Retry(NoBackoff(), 0)
    )


def _key(caller_id: UUID | None, work_id: UUID) -> str:
    return f"progress:{caller_id}:{work_id}"


class Reporter:
    """Says nothing until it is told for whom."""

    def __init__(self) -> None:
        self.key: str | None = None
        self.due = time.monotonic() + INTERVAL_SECONDS

    def address(self, caller_id: UUID | None, work_id: UUID) -> None:
        self.key = _key(caller_id, work_id)

    def report(self, progress: Progress) -> None:
        self.due = time.monotonic() + INTERVAL_SECONDS
        try:
            if self.key:
                _redis(settings.REDIS_URL).set(self.key, json.dumps(progress), ex=KEPT_SECONDS)
        except (RedisError, OSError) as error:
            self.key = None
            logger.warning("A request goes on without reporting its progress: %s", error)


_reporter: ContextVar[Reporter | None] = ContextVar("reporter", default=None)


@contextmanager
def reporting() -> Iterator[Reporter]:
    reporter = Reporter()
    token = _reporter.set(reporter)
    try:
        yield reporter
    finally:
        _reporter.reset(token)


def counted(items: Collection[Item], stage: str) -> Iterator[Item]:
    """Yields the items. If the request's caller follows its progress, they read `stage` and how many are done."""
    reporter = _reporter.get()
    if not reporter or not reporter.key:
        yield from items
        return
    is_shown = False
    for done, item in enumerate(items):
        if time.monotonic() >= reporter.due:
            reporter.report(Progress(stage=stage, done=done, total=len(items)))
            is_shown = True
        yield item
    if is_shown:
        reporter.report(Progress(stage=stage, done=len(items), total=len(items)))


def latest(caller_id: UUID | None, work_id: UUID) -> Progress:
    try:
        stored = _redis(settings.REDIS_URL).get(_key(caller_id, work_id))
    except (RedisError, OSError):
        stored = None
    progress: Progress = json.loads(stored) if isinstance(stored, bytes) else Progress(stage=None, done=0, total=0)
    return progress
