"""Counts, in the shape in which the API shows them."""

from datetime import datetime
from typing import Any

from selvedge.analytics import counts as names
from selvedge.analytics.counts import Counts
from selvedge.analytics.periods import Period
from selvedge.analytics.rollups import Subject, counts_over_time

PERCENTILES = {"p50_ms": 0.5, "p90_ms": 0.9, "p99_ms": 0.99}


def dashboard(subject: Subject, period: Period) -> dict[str, Any]:
    steps, totals = counts_over_time(subject, period), Counts()
    for counts in steps.values():
        totals.update(counts)
    return {
        "since": period.since,
        "until": period.until,
        "step_seconds": period.step.total_seconds(),
        "totals": _figures(totals, period.since, period.until),
        "timeseries": [_figures(counts, start, start + period.step) for start, counts in steps.items()],
    }


def _figures(counts: Counts, since: datetime, until: datetime) -> dict[str, Any]:
    latencies = dict(zip(PERCENTILES, counts.latencies_ms(list(PERCENTILES.values())), strict=True))
    return {
        "since": since,
        "until": until,
        "requests": _split(counts[names.REQUESTS], counts[names.CACHED_REQUESTS]) | {"http_status": counts.statuses},
        "bandwidth": _split(counts[names.BYTES], counts[names.CACHED_BYTES]),
        "threats": {"all": counts[names.THREATS]},
        "origin": {"responses": counts.timed_responses, "failures": counts.origin_failures, **latencies},
        "dns": {"queries": counts[names.DNS_QUERIES]},
    }


def _split(total: int, cached: int) -> dict[str, Any]:
    return {"all": total, "cached": cached, "uncached": total - cached}
