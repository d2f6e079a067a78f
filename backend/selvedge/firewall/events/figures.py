"""Events and tallies, added up."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Count, DateTimeField, F, Func, Max, Q, QuerySet, Sum, Value
from django.utils import timezone

from selvedge.firewall.events.retention import MINUTES_LAST
from selvedge.firewall.models.events import Outcome, SecurityEvent, Source, Tally

EPOCH = datetime.fromtimestamp(0, UTC)
MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
STEPS = (MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR)
MAX_BUCKETS = 120


def floor(time: datetime, step: timedelta) -> datetime:
    return time - (time - EPOCH) % step


def finest_step(since: datetime) -> timedelta:
    return HOUR if since < timezone.now() - MINUTES_LAST else MINUTE


def step_for(since: datetime, until: datetime) -> timedelta:
    steps = [step for step in STEPS if step >= finest_step(since)]
    return next((step for step in steps if until - since <= MAX_BUCKETS * step), steps[-1])


def tallies_between(whose: Q, since: datetime, until: datetime) -> QuerySet[Tally]:
    """With the whole of the first and the last minute."""
    return Tally.objects.filter(whose, occurred_at__gte=floor(since, finest_step(since)), occurred_at__lt=until)


def count_groups(events: QuerySet[SecurityEvent], column: str, limit: int) -> list[dict[str, Any]]:
    groups = events.values(value=F(column)).annotate(
        count=Count("*"), blocked=Count("id", filter=Q(action=Outcome.BLOCK)), last_seen=Max("occurred_at")
    )
    return [dict(group) for group in groups.order_by("-count", "-last_seen")[:limit]]


def count_hits(tallies: QuerySet[Tally]) -> list[Mapping[str, Any]]:
    of_rules = tallies.exclude(source__in=[Source.ACCESS_RULE, Source.SECURITY_LEVEL, Source.WORK_BUDGET])
    totals = of_rules.filter(hits__gt=0).values("rule_id").annotate(total=Sum("hits"), last_hit=Max("occurred_at"))
    return list(totals.order_by("-total", "rule_id"))


def count_over_time(
    rows: QuerySet[Tally] | QuerySet[SecurityEvent], since: datetime, until: datetime, step: timedelta
) -> list[dict[str, Any]]:
    """`since` must be the start of a bucket. Empty buckets are included."""
    starts = (since + index * step for index in range(-((since - until) // step)))
    buckets: dict[datetime, dict[str, Any]] = {
        start: {"start": start, "actions": dict.fromkeys(Outcome.values, 0), "dropped": 0} for start in starts
    }
    binned = Func(Value(step), "occurred_at", Value(EPOCH), function="date_bin", output_field=DateTimeField())
    count, dropped = (Sum("verdicts"), Sum("dropped")) if rows.model is Tally else (Count("*"), Value(0))
    # `tallies_between` may have gone back to a whole hour.
    rows = rows.filter(occurred_at__gte=since)
    totals = rows.exclude(action="").values("action", start=binned).annotate(count=count, lacking=dropped)
    for start, action, counted, lacking in totals.values_list("start", "action", "count", "lacking"):
        buckets[start]["actions"][action] = counted
        buckets[start]["dropped"] += lacking
    return list(buckets.values())
