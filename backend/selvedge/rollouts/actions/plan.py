from collections.abc import Mapping
from typing import Any

from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing
from selvedge.changes.scopes import PLATFORM
from selvedge.fleet.models import Edge
from selvedge.rollouts.contents import EDITED, pack
from selvedge.rollouts.models import OPEN, Rollout, RolloutPlan, StableSetting


def edit_plan(columns: Mapping[str, Any], *, actor: Actor) -> RolloutPlan:
    """Those that are not given stay as they are."""
    with changing(PLATFORM, actor=actor) as change:
        plan = RolloutPlan.current()
        if not (changed := {name: value for name, value in columns.items() if value != getattr(plan, name)}):
            return plan
        added = set(changed.get("canaries", ())) - set(plan.canaries)
        if unknown := added - set(Edge.objects.filter(name__in=added).values_list("name", flat=True)):
            raise Invalid(f"There is no edge called {min(unknown)}.", pointer="/canaries")
        if plan._state.adding:
            plan = RolloutPlan.objects.create(**changed)
            change.created(plan)
        else:
            with change.editing(plan):
                vars(plan).update(changed)
        _refuse_to_release_candidates(plan)
        _keep_stable_settings(plan)
        change.summary = "Changed the plan for rollouts"
    return plan


def _refuse_to_release_candidates(plan: RolloutPlan) -> None:
    """Rows that are no longer staged go to every edge as they are, even if they were reverted."""
    for rollout in Rollout.objects.filter(is_candidate=True).only("subject", "status"):
        if not plan.stages(rollout.subject) and (rollout.subject in EDITED or rollout.status in OPEN):
            way_out = "take the edit back" if rollout.subject in EDITED else "revert it"
            raise Invalid(f"There is a candidate for {rollout.get_subject_display()}. Promote it or {way_out} first.")


def _keep_stable_settings(plan: RolloutPlan) -> None:
    for subject, edited in EDITED.items():
        if plan.stages(subject):
            StableSetting.objects.get_or_create(subject=subject, defaults={"content": pack(edited.lower())})
        else:
            StableSetting.objects.filter(subject=subject).delete()
