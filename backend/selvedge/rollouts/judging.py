"""What is to become of the stage that is running. Silence is never taken for health."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from selvedge.fleet.models import Edge
from selvedge.rollouts import evidence
from selvedge.rollouts.audiences import holdings
from selvedge.rollouts.evidence import Evidence, Tally
from selvedge.rollouts.models import RolloutPlan, RolloutStatus, Stage
from selvedge.vitals.models import EdgeVitals
from selvedge.vitals.periods import HEARTBEAT, STALE_AFTER, Period, periods

LOOK_BACK = timedelta(minutes=15)
SHORTEST_PAST = timedelta(minutes=1)
# For edges to lose a candidate, and to report what they did until then.
SETTLING = 2 * HEARTBEAT
# Long enough for another push worker to take an edge over.
LONGEST_SILENCE = timedelta(seconds=30)
MOST_NAMED = 5


class Outcome(Enum):
    WAIT = auto()
    PASS = auto()
    FAIL = auto()


class Verdict(NamedTuple):
    outcome: Outcome
    reason: str = ""


def judge(stage: Stage, plan: RolloutPlan, now: datetime) -> Verdict:
    """Notes on the stage what it has seen, for the caller to save."""
    verdict = _Hearing(stage, plan, now).verdict()
    has_waited_enough = now - stage.began_on > timedelta(seconds=plan.soak_seconds + plan.patience_seconds)
    if verdict.outcome is Outcome.WAIT and has_waited_enough:
        return Verdict(Outcome.FAIL, f"It could not be judged in time. {verdict.reason}")
    return verdict


class _Hearing:
    def __init__(self, stage: Stage, plan: RolloutPlan, now: datetime) -> None:
        self._stage, self._plan, self._now = stage, plan, now
        self._names = dict(zip(stage.edge_ids, stage.edge_names, strict=True))
        self._fleet = Edge.objects.in_bulk()
        self._before = periods(self._fleet, *_time_before(stage))

    def verdict(self) -> Verdict:
        since_sent = periods(self._fleet, self._stage.began_on, self._now)
        if fault := self._refusal() or self._crashes(since_sent) or self._restarts():
            return Verdict(Outcome.FAIL, fault)
        silent = self._silent(since_sent)
        self._stage.silent_since = (self._stage.silent_since or self._now) if silent else None
        if self._stage.silent_since and self._now - self._stage.silent_since >= LONGEST_SILENCE:
            return Verdict(Outcome.FAIL, f"Nothing has been heard from {self._named(silent)}.")
        verdict = self._weigh()
        if silent and verdict.outcome is not Outcome.FAIL:
            return Verdict(Outcome.WAIT, f"Waiting to hear from {self._named(silent)}.")
        return verdict

    def _refusal(self) -> str:
        refusing = (held for held in holdings(self._stage) if held.refused_version >= self._stage.version)
        return next((f"{held.edge.name} refused it: {held.refusal}" for held in refusing), "")

    def _crashes(self, during: dict[UUID, Period]) -> str:
        if not evidence.crashes_rose(self._evidence(during)):
            return ""
        return f"{self._named(key for key in self._names if key in during and during[key].counts.crashes)} crashed."

    def _restarts(self) -> str:
        """An edge that dies whole and is started again counts no crash."""
        restarted = EdgeVitals.objects.filter(edge_id__in=self._names, started_on__gt=self._stage.began_on)
        edge_ids = list(restarted.values_list("edge_id", flat=True))
        return f"{self._named(edge_ids)} stopped and started again." if edge_ids else ""

    def _silent(self, during: dict[UUID, Period]) -> list[UUID]:
        heard = {key for key, period in during.items() if self._now - period.ended_on < STALE_AFTER}
        return [key for key in self._names if key not in heard or not self._fleet[key].is_connected]

    def _weigh(self) -> Verdict:
        stage, plan, subject = self._stage, self._plan, self._stage.rollout.subject
        if not stage.held_on:
            holders = {held.edge_id for held in holdings(stage) if held.version >= stage.version}
            if lacking := self._names.keys() - holders:
                return Verdict(Outcome.WAIT, f"Waiting for {self._named(lacking)} to take it.")
            stage.held_on = self._now
        during = periods(self._fleet, stage.held_on, self._now)
        found = self._evidence(during)
        stage.findings = [finding._asdict() for finding in evidence.findings(found, plan)]
        if harm := " ".join(evidence.harm(found, plan, subject, (self._now - stage.held_on).total_seconds())):
            return Verdict(Outcome.FAIL, harm)
        # By their reports and not by the clock, so that each has lived through all of it.
        soaked_on = stage.held_on + timedelta(seconds=plan.soak_seconds)
        if any(key not in during or during[key].ended_on < soaked_on for key in self._names):
            return Verdict(Outcome.WAIT, f"Watching its edges for {plan.soak_seconds:,} seconds.")
        if (seen := evidence.requests_seen(found, subject)) < plan.min_requests:
            return Verdict(Outcome.WAIT, f"Its edges have served {seen:,} of {plan.min_requests:,} requests.")
        return Verdict(Outcome.PASS)

    def _evidence(self, during: dict[UUID, Period]) -> Evidence:
        def tally(found: dict[UUID, Period], *, in_stage: bool) -> Tally:
            return Tally.of(period for key, period in found.items() if (key in self._names) == in_stage)

        return Evidence(
            tally(during, in_stage=True),
            tally(self._before, in_stage=True),
            tally(during, in_stage=False),
            tally(self._before, in_stage=False),
        )

    def _named(self, edge_ids: Iterable[UUID]) -> str:
        names = sorted(self._names[key] for key in edge_ids)
        more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
        return ", ".join(names[:MOST_NAMED]) + more


def _failed_stages() -> QuerySet[Stage]:
    """The newest first."""
    return Stage.objects.filter(rollout__status__in=(RolloutStatus.REVERTED, RolloutStatus.SUPERSEDED)).order_by(
        "-version"
    )


def is_settling(now: datetime) -> bool:
    """Whether harm from the last candidate may yet be reported, and be blamed on the next."""
    return _failed_stages().filter(ended_on__gt=now - SETTLING).exists()


def _time_before(stage: Stage) -> tuple[datetime, datetime]:
    """The last stretch before the rollout without another candidate, whose harm would excuse this one's."""
    until = stage.rollout.stages.earliest("version").began_on
    for earlier in _failed_stages().only("began_on", "ended_on").iterator(chunk_size=20):
        if until - (clean_since := (earlier.ended_on or until) + SETTLING) >= SHORTEST_PAST:
            return max(until - LOOK_BACK, clean_since), until
        until = earlier.began_on
    return until - LOOK_BACK, until
