"""Which roll-ups answer for a stretch of time, and how long each is kept."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Q
from django.utils import timezone

from selvedge.api.errors import Invalid
from selvedge.firewall.events.figures import HOUR, MINUTE, floor

DAY = timedelta(days=1)
# Finest first. Each is a multiple of the one before.
SPANS = (MINUTE, HOUR, DAY)
KEPT = {MINUTE: 49 * HOUR, HOUR: 62 * DAY, DAY: 400 * DAY}
# They name visitors, so they go sooner.
TOP_LISTS_KEPT = {MINUTE: 25 * HOUR, HOUR: 31 * DAY, DAY: 31 * DAY}
STEPS = (MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY)
MAX_BUCKETS = 125


class Period(NamedTuple):
    """A whole number of steps."""

    since: datetime
    until: datetime
    step: timedelta

    @property
    def starts(self) -> list[datetime]:
        return [self.since + index * self.step for index in range((self.until - self.since) // self.step)]

    @property
    def span(self) -> timedelta:
        """The coarsest roll-ups of which its steps are made."""
        return max(span for span in SPANS if span <= self.step)

    def rows(self) -> Q:
        return Q(span=self.span, start__gte=self.since, start__lt=self.until)

    def fewest_rows(self) -> Q:
        """For a sum over all of it: its whole days, the whole hours around those, and the minutes around those."""
        condition = Q(pk__in=[])
        # Nothing lies in the future, so the present hour and day are as good as whole.
        end = _ceiling(self.until, DAY) if self.until > timezone.now() else self.until
        for span, since, until in _cover(self.since, end, SPANS):
            condition |= Q(span=span, start__gte=since, start__lt=until)
        return condition


def _cover(
    since: datetime, until: datetime, spans: tuple[timedelta, ...]
) -> Iterator[tuple[timedelta, datetime, datetime]]:
    if since >= until:
        return
    first, last = _ceiling(since, spans[-1]), floor(until, spans[-1])
    if first < last:
        yield spans[-1], first, last
        yield from _cover(since, first, spans[:-1])
        yield from _cover(last, until, spans[:-1])
    else:
        yield from _cover(since, until, spans[:-1])


def _ceiling(time: datetime, step: timedelta) -> datetime:
    return time if floor(time, step) == time else floor(time, step) + step


def period_of(query: Mapping[str, Any], kept: Mapping[timedelta, timedelta] = KEPT) -> Period:
    """What was asked for, cut to what is kept and widened to whole steps. By default the last 24 hours."""
    now = timezone.now()
    if "since" in query and "until" in query and query["since"] > query["until"]:
        raise Invalid("Invalid parameter since: This must not be later than until.")
    oldest = now - kept[DAY]
    until = max(oldest, min(query.get("until", now), now))
    since = min(until, max(query.get("since", until - DAY), oldest))
    finest = next(span for span in SPANS if since >= now - kept[span])
    step = next((step for step in STEPS if step >= finest and until - since <= MAX_BUCKETS * step), DAY)
    return Period(floor(since, step), _ceiling(until, step), step)
