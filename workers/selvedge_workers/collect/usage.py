"""An edge's counts of requests, as the roll-ups and top lists take them. Nothing in them is taken on trust."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from ipaddress import ip_address

from selvedge.analytics import counts as names
from selvedge.analytics.counts import Counts
from selvedge.analytics.models import Topic
from selvedge.contract.analytics_pb2 import Top, Tops, Usage
from selvedge.firewall.events.texts import to_text

# These three as in analytics.proto.
LATENCY_BUCKETS = 80
MAX_TOPS = 64
MAX_PATH = 128
# What JavaScript can still hold exactly.
MAX_COUNT = 2**53 - 1
MAX_STATUS = 999


def _bucket_start(bucket: int) -> int:
    return 128 * (bucket if bucket < 4 else (4 + bucket % 4) << (bucket // 4 - 1))


_LATENCIES = {
    each: names.latency_counter(_bucket_start(each), _bucket_start(each + 1)) for each in range(LATENCY_BUCKETS)
}
_STATUSES = {each: names.status_counter(each) for each in range(MAX_STATUS + 1)}


def read_usage(usage: Usage) -> Counts:
    """Raises ValueError or KeyError if it is malformed."""
    counts = Counts(
        {
            names.REQUESTS: usage.requests,
            names.CACHED_REQUESTS: usage.cached_requests,
            names.BYTES: usage.bytes,
            names.CACHED_BYTES: usage.cached_bytes,
            names.THREATS: usage.threats,
        }
    )
    for counters, given in ((_STATUSES, usage.statuses), (_LATENCIES, usage.origin_times)):
        for each in given:
            counts[counters[each.key]] += each.count
    parts_fit = max(usage.cached_requests, usage.threats) <= usage.requests and usage.cached_bytes <= usage.bytes
    if not parts_fit or max(counts.values()) > MAX_COUNT:
        raise ValueError
    return Counts({name: count for name, count in counts.items() if count})


def read_tops(tops: Tops) -> dict[Topic, Counter[str]]:
    """Raises ValueError if they are malformed."""
    return {
        Topic.PATHS: _counted(tops.paths, lambda raw: to_text(raw[:MAX_PATH])),
        Topic.COUNTRIES: _counted(tops.countries, _country),
        Topic.ADDRESSES: _counted(tops.addresses, lambda raw: str(ip_address(raw))),
    }


def _counted(tops: Sequence[Top], read: Callable[[bytes], str]) -> Counter[str]:
    counts = Counter[str]()
    for top in tops[:MAX_TOPS]:
        counts[read(top.value)] += min(top.requests, MAX_COUNT)
    return counts


def _country(raw: bytes) -> str:
    if not re.fullmatch(rb"[A-Z][A-Z0-9]", raw):
        raise ValueError
    return raw.decode()
