"""Approving, rejecting and withdrawing."""

from django.db import transaction
from django.utils import timezone

from selvedge.accounts import ceremonies
from selvedge.accounts.actions.answers import WRONG_ANSWERS, check_key
from selvedge.accounts.actors import Principal
from selvedge.accounts.models import User
from selvedge.accounts.throttling import attempting
from selvedge.accounts.tickets import Purpose
from selvedge.api.errors import Forbidden, Invalid
from selvedge.approvals.actions.proposals import carry_out, close, lock, note
from selvedge.approvals.models import Proposal, Status
from selvedge.approvals.people import (
    approvals_needed,
    approver_ids,
    author_today,
    users_who_may_approve,
    why_not_approver,
)
from selvedge.approvals.replaying import owner_of
from selvedge.changes.recording import changing
from selvedge.organizations.authorization import Rights


def challenge(proposal: Proposal, user: User, *, actor: Principal) -> ceremonies.Json:
    """Its answer approves this proposal, whose edits are fixed, and nothing else."""
    if proposal.present_status != Status.AWAITING_APPROVAL:
        raise Invalid("This change does not await approval.")
    _require_approver(proposal, actor)
    if not user.security_keys.exists():
        raise Invalid("Approving takes a security key. Add one under Security.")
    return ceremonies.request_options(Purpose.APPROVAL, user, proposal.id.hex)


def approve(proposal: Proposal, credential: ceremonies.Json, *, actor: Principal) -> None:
    """With the last approval that it needs, the change is made in its author's name."""
    _require_approver(proposal, actor)
    # Outside the transaction, so that the challenge stays spent and a failure stays counted.
    with attempting(actor, WRONG_ANSWERS.of(actor.user_id, Purpose.APPROVAL)):
        key = ceremonies.named_key(credential)
        if key.user_id != actor.user_id:
            raise ceremonies.WrongAnswer("This security key is not one of yours.")
        check_key(key, credential, Purpose.APPROVAL, proposal.id.hex, actor=actor)
    with transaction.atomic():
        lock(proposal, Status.AWAITING_APPROVAL)
        author = author_today(proposal)
        own = {"user_id": key.user_id.hex, "email": actor.email, "approved_on": timezone.now().isoformat()}
        note(proposal, "approve", "Approved", actor=actor, key=key.name)  # and takes the scope's lock
        _require_approver(proposal, actor)
        # An approval lapses with its giver's right to give it.
        standing = {user.id.hex for user in users_who_may_approve(proposal)} - {own["user_id"]}
        proposal.approvals = [*(each for each in proposal.approvals if each["user_id"] in standing), own]
        if len(proposal.approvals) < approvals_needed(proposal, approver_ids(proposal.organization_id)):
            proposal.save()
            return
        with changing(owner_of(proposal), actor=author) as change:
            change.judges.clear()
            carry_out(proposal, change)
            change.summary += f" (approved by {' and '.join(each['email'] for each in proposal.approvals)})"
        close(proposal, Status.APPLIED, actor=actor)


@transaction.atomic
def reject(proposal: Proposal, reason: str, *, actor: Principal) -> None:
    """It takes no key, since it leaves everything as it is."""
    lock(proposal, Status.AWAITING_APPROVAL)
    _require_approver(proposal, actor)
    note(proposal, "reject", "Rejected", actor=actor, reason=reason)
    close(proposal, Status.REJECTED, actor=actor, reason=reason)


def may_withdraw(proposal: Proposal, actor: Principal) -> bool:
    """In their browser, a user may also withdraw what their tokens asked for."""
    return actor.user_id == proposal.author_id and actor.token_id in (None, proposal.author_token_id)


@transaction.atomic
def withdraw(proposal: Proposal, *, actor: Principal) -> None:
    lock(proposal, Status.DRAFT, Status.AWAITING_APPROVAL)
    if not may_withdraw(proposal, actor):
        raise Forbidden("Only its author can withdraw a change. An approver can reject it.")
    if proposal.status == Status.AWAITING_APPROVAL:
        note(proposal, "withdraw", "Withdrew", actor=actor)
    close(proposal, Status.WITHDRAWN, actor=actor)


def _require_approver(proposal: Proposal, actor: Principal) -> None:
    if reason := why_not_approver(proposal, Rights(actor), approver_ids(proposal.organization_id)):
        raise Forbidden(reason)
