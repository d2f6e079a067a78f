"""What processes count. Each adds its counts to Redis every few seconds, so it does not matter how many there are
or which one is scraped. Flushing Redis resets the counters, which Prometheus expects."""

import atexit
import json
import logging
import os
import threading
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

import redis
from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily

from selvedge.fleet.background import shared_redis

logger = logging.getLogger(__name__)
KEY = "selvedge:metrics"
FLUSH_SECONDS = 5
BOUNDS = (0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0)
_BUCKETS = (*map(str, BOUNDS), "+Inf")

# A metric's name, the values of its labels and, for a histogram, a bucket or "sum".
Series = tuple[str, ...]


class _Pending:
    def __init__(self) -> None:
        self.forget()
        os.register_at_fork(after_in_child=self.forget)
        atexit.register(self.flush)

    def forget(self) -> None:
        self._lock, self._flushing, self._has_flusher = threading.Lock(), threading.Lock(), False
        self._amounts = defaultdict[Series, float](float)

    def add(self, series: Series, amount: float) -> None:
        with self._lock:
            self._amounts[series] += amount
            if not self._has_flusher:
                self._has_flusher = True
                threading.Thread(target=self._keep_flushing, name="metrics", daemon=True).start()

    def _keep_flushing(self) -> None:
        while True:
            time.sleep(FLUSH_SECONDS)
            self.flush()

    def flush(self) -> None:
        """Counting never waits for Redis. A scrape waits for a flush that is under way, or it would miss that."""
        with self._flushing:
            with self._lock:
                amounts, self._amounts = self._amounts, defaultdict(float)
            if amounts and not _add_to_redis(amounts):
                for series, amount in amounts.items():
                    self.add(series, amount)


def _add_to_redis(amounts: dict[Series, float]) -> bool:
    pipeline = shared_redis().pipeline()
    for series, amount in amounts.items():
        pipeline.hincrbyfloat(KEY, json.dumps(series), amount)
    try:
        pipeline.execute()
    except redis.RedisError as error:
        logger.debug("Could not add to the metrics: %s", error)
        return False
    return True


_pending = _Pending()


@dataclass(frozen=True)
class Counter:
    """Its labels' values must come from the code, never from a request."""

    name: str
    help: str
    labels: tuple[str, ...]

    def add(self, *values: str) -> None:
        _pending.add((self.name, *values), 1)

    def family(self, amounts: dict[Series, float]) -> Metric:
        family = CounterMetricFamily(self.name, self.help, labels=self.labels)
        for values, amount in sorted(amounts.items()):
            family.add_metric(values, amount)
        return family


@dataclass(frozen=True)
class Durations:
    name: str
    help: str
    label: str

    def add(self, value: str, seconds: float) -> None:
        _pending.add((self.name, value, _BUCKETS[bisect_left(BOUNDS, seconds)]), 1)
        _pending.add((self.name, value, "sum"), seconds)

    def family(self, amounts: dict[Series, float]) -> Metric:
        family = HistogramMetricFamily(self.name, self.help, labels=[self.label])
        for value in sorted({series[0] for series in amounts}):
            counts = accumulate(amounts.get((value, bucket), 0) for bucket in _BUCKETS)
            family.add_metric([value], list(zip(_BUCKETS, counts, strict=True)), amounts.get((value, "sum"), 0))
        return family


REQUESTS = Counter("selvedge_api_requests_total", "Requests to the API and dashboard.", ("method", "route", "status"))
REQUEST_TIMES = Durations("selvedge_api_request_duration_seconds", "Without any wait for the edges.", "method")
TASKS = Counter("selvedge_tasks_total", "Tasks that the workers have finished.", ("task", "outcome"))
TASK_TIMES = Durations("selvedge_task_duration_seconds", "From a task's start to its end.", "task")


def families() -> Iterator[Metric]:
    _pending.flush()
    by_name = defaultdict[str, dict[Series, float]](dict)
    for field, amount in shared_redis().hgetall(KEY).items():
        name, *values = json.loads(field)
        by_name[name][tuple(values)] = float(amount)
    for tally in (REQUESTS, REQUEST_TIMES, TASKS, TASK_TIMES):
        yield tally.family(by_name[tally.name])
