"""Making a candidate of what would otherwise go to every edge at once."""

from uuid import UUID

from django.utils import timezone

from selvedge.api.tasks import PUBLISH_QUEUE, wake_on_commit
from selvedge.changes.actors import SYSTEM
from selvedge.changes.edits import summarize
from selvedge.changes.recording import OpenChange, changing
from selvedge.changes.scopes import CANDIDATE, EVERYTHING, PLATFORM
from selvedge.firewall.actions.managed import note_problem, store_release
from selvedge.firewall.managed import Catalogue, compiled_sets, managed_key
from selvedge.rollouts.contents import EDITED, MANAGED, pack
from selvedge.rollouts.models import OPEN, Rollout, RolloutPlan, RolloutStatus, StableSetting

AS_IT_WAS = "It is again as the fleet has it."


def stage_edits(change: OpenChange) -> None:
    """At the end of every change, so that no route or command can go round the stages."""
    if change.scope.id != PLATFORM.id:
        return
    touched = [subject for subject, edited in EDITED.items() if edited.topic in change.topics]
    for stable in StableSetting.objects.filter(subject__in=touched):
        if (content := pack(EDITED[stable.subject].lower())) == bytes(stable.content):
            catch_up(stable.subject, change)
        elif _is_new(stable.subject, content):
            summary = change.summary or summarize(change.edits)
            propose(Rollout(subject=stable.subject, summary=summary, content=content, change_version=change.version))


def offer_release(set_id: UUID, release: str, compiled: bytes, catalogue: Catalogue, *, fingerprint: str) -> None:
    """A set's first release is not staged, since zones may be waiting for it and there is nothing to go back to."""
    subject = next(subject for subject, its_id in MANAGED.items() if its_id == set_id)
    with changing(PLATFORM, actor=SYSTEM) as change:
        if not RolloutPlan.current().stages(subject) or compiled_sets().get(set_id) in (None, compiled):
            store_release(set_id, release, compiled, catalogue, fingerprint=fingerprint)
            _retire(subject, AS_IT_WAS)
            return
        note_problem(set_id, "", fingerprint=fingerprint)
        if _is_new(subject, content := pack({managed_key(set_id): compiled})):
            details = {"content": content, "release": release, "catalogue": catalogue.as_json()}
            propose(rollout := Rollout(subject=subject, summary=f"Release {release}", **details))
            change.happened("propose", rollout, f"Found a new release of {rollout.get_subject_display()}: {release}")


def _is_new(subject: str, content: bytes) -> bool:
    """What was reverted is tried again only on the operator's word."""
    return not Rollout.objects.filter(subject=subject, is_candidate=True, content=content).exists()


def propose(rollout: Rollout) -> None:
    _retire(rollout.subject, "A newer candidate took its place.")
    rollout.save()
    wake_on_commit("advance_rollouts", queue=PUBLISH_QUEUE)


def catch_up(subject: str, change: OpenChange) -> None:
    """With this change, which must be one that is published, the fleet has all that was held back of the subject."""
    Rollout.objects.filter(subject=subject, live_version=None).update(live_version=change.version)
    _retire(subject, AS_IT_WAS)


def _retire(subject: str, reason: str) -> None:
    candidates = Rollout.objects.filter(subject=subject, is_candidate=True)
    for rollout in candidates.filter(status__in=OPEN):
        end(rollout, RolloutStatus.SUPERSEDED, reason)
    candidates.update(is_candidate=False, content=b"", catalogue={})


def end(rollout: Rollout, status: RolloutStatus, reason: str) -> None:
    """Takes the candidate off the edges that have it."""
    if rollout.status == RolloutStatus.RUNNING:
        publish_candidate()
        wake_on_commit("advance_rollouts", queue=PUBLISH_QUEUE)
    rollout.status, rollout.reason, rollout.ended_on = status, reason, timezone.now()
    rollout.save(update_fields=["status", "reason", "ended_on"])
    rollout.stages.filter(ended_on=None).update(ended_on=rollout.ended_on)


def publish_candidate() -> int:
    """Gives the version of the candidate's scope that will show what the transaction has done."""
    with changing(CANDIDATE, actor=SYSTEM) as change:
        change.touch(EVERYTHING)
    return change.version
