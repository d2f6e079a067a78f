"""The live tails that one edge is asked for, and the way of its lines to those who watch."""

import time
from collections import defaultdict
from collections.abc import Sequence

from selvedge.analytics import tail
from selvedge.contract.analytics_pb2 import Watch
from selvedge_workers.collect.reading import Owner, Row


class Watches:
    """Learns of them from the API's announcements, so that nothing is looked up while nobody watches."""

    def __init__(self) -> None:
        self._by_id: dict[int, tuple[Watch, float]] = {}

    def on_announcement(self, message: bytes) -> None:
        if message:
            watch = Watch.FromString(message)
            self._by_id[watch.id] = watch, time.monotonic() + tail.WATCH_SECONDS

    def current(self) -> list[Watch]:
        now = time.monotonic()
        self._by_id = {key: (watch, end) for key, (watch, end) in self._by_id.items() if end > now}
        return [watch for watch, _ in self._by_id.values()]


def pass_on(lines: Sequence[tuple[Owner, Row]], watches: Sequence[Watch]) -> None:
    """Each line goes only to a watch of its own zone or organization."""
    by_id, news = {watch.id: watch for watch in watches}, defaultdict[int, list[Row]](list)
    for owner, row in lines:
        if (watch := by_id.get(row["watch_id"])) and _covers(watch, owner):
            news[watch.id].append(row)
    for watch_id, rows in news.items():
        tail.append(watch_id, [row["line"] for row in rows], sum(row["skipped"] for row in rows))


def _covers(watch: Watch, owner: Owner) -> bool:
    return watch.organization_id == owner.organization_id.bytes and watch.zone_id in (b"", owner.zone_id.bytes)
