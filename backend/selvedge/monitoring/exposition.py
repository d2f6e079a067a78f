from collections.abc import Iterator
from itertools import chain

from django.db import Error as DatabaseError
from prometheus_client import Metric, generate_latest
from redis import RedisError

from selvedge.api import reachability
from selvedge.monitoring import state, tallies


class _ControlPlane:
    def collect(self) -> Iterator[Metric]:
        yield from _unless_down("database", DatabaseError, _from_database())
        yield from _unless_down("redis", RedisError, chain(state.queues(), tallies.families()))


def _from_database() -> Iterator[Metric]:
    if reachability.database.is_up():
        yield from chain(state.due_work(), state.fleet())


def _unless_down(service: str, fault: type[Exception], families: Iterator[Metric]) -> list[Metric]:
    try:
        found = list(families)
    except fault:
        found = []
    return [state.gauge(f"{service}_up", "Whether it answered. If not, its metrics are left out.", bool(found)), *found]


def metrics_text() -> bytes:
    return generate_latest(_ControlPlane())
