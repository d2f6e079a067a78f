"""Staging: a zone's writes are collected in a draft, and go live as one change."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from selvedge.api.errors import Invalid
from selvedge.approvals.actions.proposals import add_edits, carry_out, close, lock, new_proposal, submitting
from selvedge.approvals.capturing import MAX_EDITS, Captured, Unstorable
from selvedge.approvals.models import Proposal, Status
from selvedge.approvals.replaying import is_issuance, owner_of, replay, stored_edits
from selvedge.changes.actors import SYSTEM, Actor
from selvedge.changes.applying import net
from selvedge.changes.edits import summarize
from selvedge.changes.recording import OpenChange, changing, previewing
from selvedge.zones.models import Zone

# After its last step.
DRAFT_LASTS = timedelta(days=30)
MAX_STEPS = 200


def start_draft(zone: Zone, *, actor: Actor) -> Proposal:
    return new_proposal(zone.scope, Status.DRAFT, DRAFT_LASTS, actor=actor)


def lay_out(draft: Proposal, change: OpenChange) -> None:
    """Makes the zone what the draft would, in a transaction that will be rolled back."""
    try:
        replay(change, stored_edits(draft))
    except Invalid as refusal:
        message = f"The draft no longer fits the zone. {refusal.message} Remove that step, or discard the draft."
        raise Invalid(message, code=refusal.code) from None


@transaction.atomic
def stage(draft: Proposal, captured: Captured) -> None:
    lock(draft, Status.DRAFT)
    if captured.scope.id != draft.zone_id:
        raise Unstorable(f"It changes more than {draft.scope_name}.")
    if any(map(is_issuance, captured.edits)):
        raise Unstorable("A certificate can be used as soon as it is signed.")
    if len(draft.steps) >= MAX_STEPS or draft.edit_count + len(captured.edits) > MAX_EDITS:
        raise Unstorable(f"A draft may have at most {MAX_STEPS} steps and {MAX_EDITS:,} edits.")
    draft.secret_ids += captured.keep_rows()
    # Another request may have added a step since this one was run.
    with previewing(), changing(owner_of(draft), actor=SYSTEM) as rehearsal:
        lay_out(draft, rehearsal)
        captured.rehearse(rehearsal)
    number = 1 + max((step["number"] for step in draft.steps), default=0)
    add_edits(draft, captured, number)
    draft.steps.append({"number": number, "summary": captured.summary, "permissions": captured.permissions})
    _save(draft)


@transaction.atomic
def unstage(draft: Proposal, number: int) -> None:
    lock(draft, Status.DRAFT)
    edits = draft.edits.filter(step=number)
    if not (ids := set(edits.filter(action__in=("create", "update", "delete")).values_list("object_id", flat=True))):
        if not edits.exists():
            raise Invalid("The draft has no such step.")
    elif draft.edits.filter(step__gt=number, object_id__in=ids, before__isnull=False).exists():
        raise Invalid("A later step builds on this one. Remove that first.")
    draft.edit_count -= edits.delete()[0]
    draft.steps = [step for step in draft.steps if step["number"] != number]
    _save(draft)


def _save(draft: Proposal) -> None:
    edits = stored_edits(draft)
    rows, purges = net(edits), sum(bool(edit.event) for edit in edits)
    if len(draft.steps) == 1:
        draft.summary = draft.steps[0]["summary"]
    else:
        parts = [summarize(rows)] if rows else []
        parts += ["purged the cache" if rows else "Purged the cache"] if purges else []
        draft.summary = ", and ".join(parts)
    draft.permissions = sorted({permission for step in draft.steps for permission in step["permissions"]})
    draft.expires_on = timezone.now() + DRAFT_LASTS
    draft.save()


@transaction.atomic
def publish(draft: Proposal, *, actor: Actor) -> None:
    """Under the two-person rule, it then awaits approval."""
    lock(draft, Status.DRAFT)
    if not draft.summary:
        raise Invalid("The draft changes nothing.")
    with changing(owner_of(draft), actor=actor) as change:
        if not (must_wait := bool(change.judges)):
            carry_out(draft, change)
    if must_wait:
        edits = stored_edits(draft)
        with submitting(draft, edits, actor=actor) as rehearsal:
            replay(rehearsal, edits)
    else:
        close(draft, Status.APPLIED, actor=actor)
