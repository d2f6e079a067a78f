"""What drafts and held changes share: storing, submitting, applying and closing.

A proposal's row is always locked before its scope.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from selvedge.accounts.actors import Principal
from selvedge.api.errors import Forbidden, Invalid, NotFound
from selvedge.approvals.capturing import Captured, secrets_named_by
from selvedge.approvals.judging import used_ids
from selvedge.approvals.models import EDIT_COLUMNS, OPEN, Proposal, ProposedEdit, Status
from selvedge.approvals.people import first_lacking
from selvedge.approvals.replaying import needs, owner_of, replay, stored_edits
from selvedge.changes.actors import SYSTEM, Actor
from selvedge.changes.applying import net
from selvedge.changes.bulk import copy_values
from selvedge.changes.edits import RowEdit
from selvedge.changes.gates import CannotWait
from selvedge.changes.models import Secret
from selvedge.changes.recording import OpenChange, changing, previewing
from selvedge.changes.scopes import ScopeRef
from selvedge.organizations.authorization import Rights

WAITS_FOR = timedelta(days=7)
MAX_OPEN_PER_AUTHOR = 100
# The event that has the proposal's id.
REQUEST = "request_approval"
_STATES: dict[str, str] = {
    Status.DRAFT: "is still a draft",
    Status.AWAITING_APPROVAL: "awaits approval",
    Status.EXPIRED: "has expired",
}


def new_proposal(scope: ScopeRef, status: Status, lasts: timedelta, *, actor: Actor) -> Proposal:
    assert scope.organization_id
    theirs = Proposal.objects.open().filter(author_id=actor.user_id, author_token_id=actor.token_id)
    if theirs.filter(organization_id=scope.organization_id).count() >= MAX_OPEN_PER_AUTHOR:
        raise CannotWait(f"You have {MAX_OPEN_PER_AUTHOR} drafts and waiting changes here. Withdraw some first.")
    return Proposal.objects.create(
        organization_id=scope.organization_id,
        zone_id=None if scope.id == scope.organization_id else scope.id,
        scope_name=scope.name,
        author_id=actor.user_id,
        author_email=actor.email,
        author_token_id=actor.token_id,
        author_token_name=actor.token_name,
        status=status,
        expires_on=timezone.now() + lasts,
    )


def lock(proposal: Proposal, *statuses: Status) -> None:
    """Reads it again. Until the transaction ends, nobody else decides on it."""
    try:
        proposal.refresh_from_db(from_queryset=Proposal.objects.select_for_update())
    except Proposal.DoesNotExist:
        raise NotFound("This draft has just been discarded.") from None
    if (status := proposal.present_status) not in statuses:
        raise Invalid(f"This change {_STATES.get(status, f'has been {status}')}.")


def add_edits(proposal: Proposal, captured: Captured, step: int = 1) -> None:
    """The proposal remains to be saved."""
    edits = captured.edits
    first = proposal.edits.aggregate(last=Max("position", default=0))["last"] + 1
    rows = ((each.kind.name, each.action, each.kind.format, each.object_id, each.before, each.after) for each in edits)
    copy_values(
        ProposedEdit,
        ["proposal_id", "position", "step", *EDIT_COLUMNS],
        ((proposal.id, position, step, *row) for position, row in enumerate(rows, first)),
    )
    proposal.edit_count += len(edits)
    proposal.secret_ids += captured.keep_rows()


@transaction.atomic
def hold(captured: Captured) -> Proposal:
    """A request that is sent again while its change waits finds that one."""
    actor, fingerprint = captured.actor, captured.fingerprint
    theirs = Proposal.objects.waiting().filter(author_id=actor.user_id, author_token_id=actor.token_id)
    if twin := theirs.filter(organization_id=captured.scope.holder_id, fingerprint=fingerprint).first():
        return twin
    proposal = new_proposal(captured.scope, Status.AWAITING_APPROVAL, WAITS_FOR, actor=actor)
    proposal.summary, proposal.permissions, proposal.fingerprint = captured.summary, captured.permissions, fingerprint
    add_edits(proposal, captured)
    with submitting(proposal, captured.edits, actor=actor) as rehearsal:
        captured.rehearse(rehearsal)
    return proposal


@contextmanager
def submitting(proposal: Proposal, edits: Sequence[RowEdit], *, actor: Actor) -> Iterator[OpenChange]:
    """The block makes the edits, and is rolled back. So nobody is asked to approve what could not be applied."""
    with previewing(), changing(owner_of(proposal), actor=actor) as rehearsal:
        proposal.needs = needs(rehearsal.scope, edits)
        _require_right(rehearsal.scope, edits, actor)
        yield rehearsal
        rehearsal.further_permissions.update(proposal.permissions)
        proposal.permissions, proposal.used_ids = rehearsal.read_permissions, list(used_ids(proposal.organization_id))
    proposal.author_via, proposal.author_ip = actor.via.value, actor.ip
    proposal.request_line, proposal.user_agent = actor.request_line, actor.user_agent
    proposal.status, proposal.created_on = Status.AWAITING_APPROVAL, timezone.now()
    proposal.expires_on = proposal.created_on + WAITS_FOR
    proposal.save()
    note(proposal, REQUEST, "Asked for approval", actor=actor)


def _require_right(scope: ScopeRef, edits: Sequence[RowEdit], actor: Actor) -> None:
    if isinstance(actor, Principal) and (lacking := first_lacking(Rights(actor), scope, needs(scope, edits))):
        author = f"The token {actor.token_name}" if actor.token_id else actor.email
        raise Forbidden(f"{author} does not hold the permission {lacking}, which this change needs.")


def note(proposal: Proposal, event: str, what: str, *, actor: Actor, **details: str) -> None:
    """For the audit log and the list of changes."""
    try:
        owner = owner_of(proposal)
    except Invalid:
        return  # its log has ended, or is another organization's now
    with changing(owner, actor=actor) as change:
        change.judges.clear()
        change.id = proposal.id if event == REQUEST else change.id
        change.further_permissions.update(proposal.permissions)
        change.happened(event, owner, f"{what}: {proposal.summary}", proposal=proposal.id.hex, **details)


def carry_out(proposal: Proposal, change: OpenChange) -> None:
    """As the change's actor, who must hold the rights today."""
    edits = stored_edits(proposal)
    _require_right(change.scope, edits, change.actor)
    replay(change, edits)
    change.summary = proposal.summary
    change.further_permissions.update(proposal.permissions)
    proposal.change_id = change.id if change.edits else None
    proposal.secret_ids = list(set(proposal.secret_ids) - secrets_named_by(net(edits)))


def close(proposal: Proposal, status: Status, *, actor: Actor, reason: str = "") -> None:
    """A draft was never anybody else's business, and leaves nothing behind."""
    Secret.objects.filter(id__in=proposal.secret_ids).delete()
    if proposal.status == Status.DRAFT:
        Proposal.objects.filter(id=proposal.id).delete()
        proposal.status = status
        return
    proposal.status, proposal.secret_ids, proposal.reason = status, [], reason
    proposal.closed_by = actor.email or actor.token_name
    proposal.save()


def close_expired_proposals() -> None:
    for key in Proposal.objects.filter(status__in=OPEN, expires_on__lte=timezone.now()).values_list("id", flat=True):
        with transaction.atomic():
            for proposal in Proposal.objects.select_for_update().filter(id=key, status__in=OPEN):
                if proposal.status == Status.AWAITING_APPROVAL:
                    note(proposal, "expire_approval", "Nobody approved in time", actor=SYSTEM)
                close(proposal, Status.EXPIRED, actor=SYSTEM)
