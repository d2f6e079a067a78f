"""What a roll-up holds: named counts, which add up name by name."""

from collections import Counter
from collections.abc import Sequence

REQUESTS, CACHED_REQUESTS = "requests", "cached_requests"
BYTES, CACHED_BYTES = "bytes", "cached_bytes"
THREATS = "threats"
DNS_QUERIES = "dns_queries"
# What an edge answers when no origin does.
ORIGIN_FAILURES = (*range(520, 527), 530)
_STATUS, _LATENCY = "status ", "us "


def status_counter(status: int) -> str:
    return f"{_STATUS}{status}"


def latency_counter(least_microseconds: int, most_microseconds: int) -> str:
    """A histogram's bucket is named by its bounds, so that what is stored outlives the edge's way of choosing them."""
    return f"{_LATENCY}{least_microseconds} {most_microseconds}"


class Counts(Counter[str]):
    @property
    def origin_failures(self) -> int:
        return sum(self[status_counter(status)] for status in ORIGIN_FAILURES)

    @property
    def statuses(self) -> dict[int, int]:
        return dict(sorted((int(status), count) for status, count in self._named(_STATUS)))

    def in_status_class(self, first_digit: int) -> int:
        return sum(count for status, count in self.statuses.items() if status // 100 == first_digit)

    @property
    def timed_responses(self) -> int:
        return sum(count for _, count in self._named(_LATENCY))

    def latencies_ms(self, shares: Sequence[float]) -> list[float | None]:
        """The times within which those shares of the responses came, if each bucket's are spread evenly over it."""
        buckets = sorted([*map(int, bounds.split()), count] for bounds, count in self._named(_LATENCY))
        total = sum(count for _, _, count in buckets)
        return [_time_at(share * total, buckets) for share in shares]

    def _named(self, prefix: str) -> list[tuple[str, int]]:
        return [(name.removeprefix(prefix), count) for name, count in self.items() if count and name.startswith(prefix)]


def _time_at(rank: float, buckets: Sequence[Sequence[int]]) -> float | None:
    for least, most, count in buckets:
        if rank <= count:
            return round((least + (most - least) * rank / count) / 1000, 3)
        rank -= count
    return None
