"""Taking the rollouts one step further. One runs at a time, so that harm has one suspect."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Max
from django.utils import timezone

from selvedge.accounts.models import User
from selvedge.changes.actors import SYSTEM
from selvedge.changes.recording import changing
from selvedge.changes.scopes import PLATFORM
from selvedge.fleet.models import Edge
from selvedge.mail.actions import queue_mail
from selvedge.rollouts.actions.candidates import publish_candidate
from selvedge.rollouts.actions.decisions import promote, revert
from selvedge.rollouts.audiences import first_audience, next_audience
from selvedge.rollouts.judging import Outcome, is_settling, judge
from selvedge.rollouts.models import OPEN, Rollout, RolloutPlan, RolloutStatus

NO_CANARY = "No canary is connected, undrained and new enough to try it."
REVERTED_MAIL = """\
A change to {subject} was reverted. Every edge serves what it did before.

The change: {summary}
Why: {reason}

It stays the candidate until you change it, try it again or promote it:
{url}/operator/rollouts
"""


def has_open_rollouts() -> bool:
    return Rollout.objects.filter(is_candidate=True, status__in=OPEN).exists()


def advance_rollouts() -> None:
    with changing(PLATFORM, actor=SYSTEM):
        plan, now = RolloutPlan.current(), timezone.now()
        candidates = Rollout.objects.filter(is_candidate=True).defer("content", "catalogue").order_by("created_on")
        if running := candidates.filter(status=RolloutStatus.RUNNING).first():
            _go_on(running, plan, now)
        elif queued := candidates.filter(status=RolloutStatus.QUEUED).first():
            _start(queued, plan, now)


def _start(rollout: Rollout, plan: RolloutPlan, now: datetime) -> None:
    if is_settling(now):
        _note(rollout, "Waiting for the edges to settle after the last candidate.")
        return
    if canaries := first_audience(plan):
        _begin_stage(rollout, canaries, now)
        return
    last_ended_on = Rollout.objects.aggregate(last=Max("ended_on"))["last"] or rollout.created_on
    if now - max(rollout.created_on, last_ended_on) > timedelta(seconds=plan.patience_seconds):
        _give_up(rollout, NO_CANARY)
    else:
        _note(rollout, NO_CANARY)


def _go_on(rollout: Rollout, plan: RolloutPlan, now: datetime) -> None:
    stage = rollout.stages.get(ended_on=None)
    verdict = judge(stage, plan, now)
    stage.ended_on = None if verdict.outcome is Outcome.WAIT else now
    stage.save()
    if verdict.outcome is Outcome.WAIT:
        _note(rollout, verdict.reason)
    elif verdict.outcome is Outcome.FAIL:
        _give_up(rollout, verdict.reason)
    elif edges := next_audience(plan, stage):
        _begin_stage(rollout, edges, now)
    else:
        promote(rollout, "Errors and crashes stayed level in every stage.", actor=SYSTEM)


def _begin_stage(rollout: Rollout, edges: Sequence[Edge], now: datetime) -> None:
    rollout.stages.create(
        edge_ids=[edge.id for edge in edges],
        edge_names=[edge.name for edge in edges],
        version=publish_candidate(),
        began_on=now,
    )
    Rollout.objects.filter(id=rollout.id).update(status=RolloutStatus.RUNNING, reason="Sending it to the edges.")


def _note(rollout: Rollout, reason: str) -> None:
    Rollout.objects.filter(id=rollout.id).exclude(reason=reason).update(reason=reason)


def _give_up(rollout: Rollout, reason: str) -> None:
    revert(rollout, reason, actor=SYSTEM)
    subject = rollout.get_subject_display()
    body = REVERTED_MAIL.format(subject=subject, summary=rollout.summary, reason=reason, url=settings.PUBLIC_URL)
    for address in User.objects.filter(is_operator=True).values_list("email", flat=True):
        queue_mail(address, f"Reverted: a change to {subject}", body)
