"""Waiting for other people's servers, without letting slow ones take up the API's threads or database connections."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import connection

from selvedge.api.errors import TooManyRequests

RETRY_AFTER_SECONDS = 5


class Turns:
    """Counted in each process. Each use has its own, so that one cannot starve another."""

    def __init__(self, *, most: int, most_per_organization: int, waiting_for: str = "other servers") -> None:
        self._waiting_for = waiting_for
        self._most, self._most_per_organization = most, most_per_organization
        self._under_way: Counter[UUID] = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def waiting(self, organization_id: UUID) -> Iterator[None]:
        """Outside a transaction, it hands the database connection back first."""
        turn = Counter([organization_id])
        with self._lock:
            if self._under_way[organization_id] >= self._most_per_organization or self._under_way.total() >= self._most:
                raise TooManyRequests(
                    f"Too many requests are waiting for {self._waiting_for}. Try again shortly.",
                    retry_after=RETRY_AFTER_SECONDS,
                )
            self._under_way += turn
        try:
            if not connection.in_atomic_block:
                connection.close()
            yield
        finally:
            with self._lock:
                self._under_way -= turn
