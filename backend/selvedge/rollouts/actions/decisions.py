"""Ending a rollout, on the operator's word or on the evidence."""

from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing, reload
from selvedge.changes.scopes import PLATFORM
from selvedge.firewall.actions.managed import MANAGED_SETS, note_problem, store_release
from selvedge.firewall.managed import Catalogue, managed_key
from selvedge.firewall.models import ManagedRelease
from selvedge.rollouts.actions.candidates import catch_up, end, propose
from selvedge.rollouts.contents import EDITED, MANAGED, unpack
from selvedge.rollouts.models import OPEN, Rollout, RolloutPlan, RolloutStatus, StableSetting


def promote(rollout: Rollout, reason: str = "The operator promoted it.", *, actor: Actor) -> None:
    """Makes the candidate what every edge has, even if it was reverted."""
    with changing(PLATFORM, actor=actor) as change:
        _require_candidate(rollout)
        if rollout.subject in EDITED:
            StableSetting.objects.filter(subject=rollout.subject).update(content=rollout.content)
            change.touch(EDITED[rollout.subject].topic)
        else:
            _store_managed_set(rollout)
            change.touch(MANAGED_SETS)
        end(rollout, RolloutStatus.PROMOTED, reason)
        catch_up(rollout.subject, change)
        change.happened("promote", rollout, f"Promoted the candidate for {rollout.get_subject_display()}")
        reload(rollout)


def revert(rollout: Rollout, reason: str = "The operator reverted it.", *, actor: Actor) -> None:
    with changing(PLATFORM, actor=actor) as change:
        reload(rollout)
        if rollout.status not in OPEN:
            raise Invalid(f"This rollout has ended: it was {rollout.status}.")
        end(rollout, RolloutStatus.REVERTED, reason)
        summary = f"Reverted the candidate for {rollout.get_subject_display()}"
        change.happened("revert", rollout, summary, reason=reason)


def retry(rollout: Rollout, *, actor: Actor) -> Rollout:
    with changing(PLATFORM, actor=actor) as change:
        _require_candidate(rollout)
        if rollout.status in OPEN:
            raise Invalid("This rollout is still under way.")
        if not RolloutPlan.current().stages(rollout.subject):
            raise Invalid(f"The plan does not stage {rollout.get_subject_display()}. Promote it, or change the plan.")
        kept = ("subject", "summary", "content", "release", "catalogue")
        propose(again := Rollout(**{name: getattr(rollout, name) for name in kept}))
        change.happened("retry", again, f"Tried the candidate for {rollout.get_subject_display()} again")
    return again


def _require_candidate(rollout: Rollout) -> None:
    reload(rollout)
    if rollout.status == RolloutStatus.PROMOTED:
        raise Invalid("This candidate has already been promoted.")
    if not rollout.is_candidate:
        raise Invalid(f"There has since been another change to {rollout.get_subject_display()}.")


def _store_managed_set(rollout: Rollout) -> None:
    """What is known of the set's files stays, since they may have broken after this was made from them."""
    set_id = MANAGED[rollout.subject]
    fingerprint, problem = ManagedRelease.objects.values_list("fingerprint", "problem").get(id=set_id)
    compiled = unpack(rollout.content)[managed_key(set_id)] or b""
    catalogue = Catalogue.from_json(set_id, rollout.catalogue)
    store_release(set_id, rollout.release, compiled, catalogue, fingerprint=fingerprint)
    note_problem(set_id, problem, fingerprint=fingerprint)
