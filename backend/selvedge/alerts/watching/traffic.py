"""Trouble that shows in a zone's counts. An incident ends well below where it begins, so that it does not flap."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from selvedge.alerts.watching.findings import Finding, Key, Watch, about_zone
from selvedge.analytics.counts import CACHED_REQUESTS, REQUESTS, THREATS, Counts
from selvedge.analytics.rollups import recent_counts
from selvedge.api import sql
from selvedge.zones.models import Zone

ORIGIN_WINDOW = timedelta(minutes=2)
LEAST_FAILURES = 5
FAILING_SHARE, RECOVERED_SHARE = 0.05, 0.01

SURGE_WINDOW, USUAL_WINDOW = timedelta(minutes=5), timedelta(hours=1)
TIMES_USUAL = 5
LEAST_ERRORS, LEAST_ERROR_SHARE = 20, 0.05
LEAST_THREATS = 100


def watch_origins(watch: Watch) -> Iterator[Finding | Key]:
    for zone, key, counts in _recently(watch, ORIGIN_WINDOW, lambda counts: counts.origin_failures > 0):
        failures = counts.origin_failures
        tried = max(failures, counts[REQUESTS] - counts[CACHED_REQUESTS] - counts[THREATS])
        if failures >= max(LEAST_FAILURES, FAILING_SHARE * tried):
            text = f"The edges lately answered {failures:,} of {tried:,} requests for it with a 52x error."
            data = {"failures": failures, "requests": tried}
            yield about_zone(zone, f"An origin of {zone.name} is unreachable", text, "analytics", data=data)
        elif failures > RECOVERED_SHARE * tried or not counts.timed_responses:
            yield key  # visitors who have given up are no sign that it is back


def watch_errors(watch: Watch) -> Iterator[Finding | Key]:
    def errors(counts: Counts) -> int:
        return counts.in_status_class(5)

    for zone, key, counts, earlier in _suspects(watch, lambda counts: errors(counts) >= LEAST_ERRORS):
        usual = _usual(watch, key, errors(earlier) / max(earlier[REQUESTS], 1))
        # Capped, or a site that had a bad hour could fail entirely without an alert.
        share = min(max(LEAST_ERROR_SHARE, TIMES_USUAL * usual), (1 + usual) / 2)
        if errors(counts) >= max(LEAST_ERRORS, share * counts[REQUESTS]):
            text = (
                f"{errors(counts):,} of its last {counts[REQUESTS]:,} answers were 5xx errors. Usually {usual:.1%} are."
            )
            data = {"errors": errors(counts), "requests": counts[REQUESTS], "usual": usual}
            yield about_zone(zone, f"Errors are surging on {zone.name}", text, "analytics", data=data)
        elif errors(counts) >= (share + usual) / 2 * counts[REQUESTS]:
            yield key


def watch_threats(watch: Watch) -> Iterator[Finding | Key]:
    for zone, key, counts, earlier in _suspects(watch, lambda counts: counts[THREATS] >= LEAST_THREATS):
        usual = _usual(watch, key, earlier[THREATS] * (SURGE_WINDOW / USUAL_WINDOW))
        threshold = max(LEAST_THREATS, TIMES_USUAL * usual)
        if counts[THREATS] >= threshold:
            text = f"In about five minutes, {counts[THREATS]:,} requests were stopped. Usually {usual:,.0f} are."
            data = {"threats": counts[THREATS], "requests": counts[REQUESTS], "usual": usual}
            yield about_zone(zone, f"Attacks are surging on {zone.name}", text, "firewall", data=data)
        elif counts[THREATS] >= threshold / 2:
            yield key


class _Recent(NamedTuple):
    zone: Zone
    key: Key
    counts: Counts


def _recently(watch: Watch, window: timedelta, is_suspect: Callable[[Counts], bool]) -> Iterator[_Recent]:
    """The zones that are suspect, and those that have an incident."""
    counts = recent_counts(list(watch.zones.values_list("id", flat=True)), window)
    suspects = {zone_id for zone_id, theirs in counts.items() if is_suspect(theirs)}
    for zone in watch.zones.filter(sql.among("id", suspects | {UUID(key.subject) for key in watch.ongoing})):
        yield _Recent(zone, Key(zone.organization_id, zone.id.hex), counts[zone.id])


def _suspects(watch: Watch, is_suspect: Callable[[Counts], bool]) -> Iterator[tuple[Zone, Key, Counts, Counts]]:
    """Each with the counts of the hour before, which only these are worth reading."""
    suspects = list(_recently(watch, SURGE_WINDOW, is_suspect))
    longer = recent_counts([each.zone.id for each in suspects], SURGE_WINDOW + USUAL_WINDOW)
    for zone, key, counts in suspects:
        yield zone, key, counts, Counts(longer[zone.id] - counts)


def _usual(watch: Watch, key: Key, lately: float) -> float:
    """As it was when the incident began, or a long surge would become usual and seem to be over."""
    return float(watch.ongoing[key].data["usual"]) if key in watch.ongoing else lately
