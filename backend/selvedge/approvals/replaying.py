"""A proposal's edits: which can be stored and made later, and making them."""

from collections.abc import Sequence

from selvedge.accounts.permissions import Permission
from selvedge.api.errors import Invalid
from selvedge.approvals.judging import changed_columns
from selvedge.approvals.models import EDIT_COLUMNS, Proposal
from selvedge.caching.actions import purge, purge_everything
from selvedge.changes.applying import apply, needs_of, read_edit
from selvedge.changes.edits import RowEdit
from selvedge.changes.models import Edit
from selvedge.changes.recording import OpenChange
from selvedge.changes.scopes import ScopeRef
from selvedge.changes.undoing import Need
from selvedge.organizations.models import Organization
from selvedge.zones.models import Zone

# The one event that says all that was done.
PURGE = "purge"
_DNSSEC = "DNSSEC's steps are timed from the moment that they are taken."
_GIVES_AWAY = "It would let another organization change the zone's names alone."
_REASONS = {"dnssec": _DNSSEC, "dnssec_key": _DNSSEC, "zone_grant": _GIVES_AWAY, "zone_transfer": _GIVES_AWAY}
NOT_DESCRIBED = "Its edits do not say all that it does."


def obstacle_to_storing(edits: Sequence[RowEdit]) -> str:
    """Why these cannot be made later, exactly as they are now. "" if they can."""
    # The last first, which in a deletion is the owner of the rest.
    return next(filter(None, map(_obstacle, reversed(edits))), "")


def _obstacle(edit: RowEdit) -> str:
    if edit.event:
        return "" if edit.event == PURGE else NOT_DESCRIBED
    if edit.kind.model is Organization and edit.after is None:
        return "It would delete the organization, and the rule with it."
    if edit.kind.model is Zone:
        if edit.before is None:
            return "The new zone would answer for names of a zone above it."
        if edit.after is None or "organization_id" in changed_columns(edit):
            return "A zone can be neither deleted nor moved that way."
    if edit.kind.is_final or not edit.kind.writers:
        return _REASONS.get(edit.kind.name, NOT_DESCRIBED)
    return ""


def is_issuance(edit: RowEdit) -> bool:
    """Of a certificate for a member's key. Whoever has seen it can use it, approved or not."""
    return edit.before is None and not edit.event and "pem" in (edit.after or {})


def stored_edits(proposal: Proposal) -> list[RowEdit]:
    return [read_edit(Edit(**row)) for row in proposal.edits.order_by("position").values(*EDIT_COLUMNS)]


def owner_of(proposal: Proposal) -> Zone | Organization:
    owner: Zone | Organization | None
    if proposal.zone_id:
        owner = Zone.objects.filter(id=proposal.zone_id, organization_id=proposal.organization_id).first()
    else:
        owner = Organization.objects.filter(id=proposal.organization_id).first()
    if owner:
        return owner
    raise Invalid(f"{proposal.scope_name} has since been deleted or moved.")


def needs(scope: ScopeRef, edits: Sequence[RowEdit]) -> list[Need]:
    """Ask before they are made."""
    of_purges: list[Need] = [(Permission.CACHE_PURGE,)] if any(edit.event for edit in edits) else []
    return needs_of(scope, [edit for edit in edits if not edit.event]) + of_purges


def replay(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    """With today's validation, provided that each row is still its edit's `before`. Checks no permission."""
    apply(change, edits)
    for details in (edit.after or {} for edit in edits if edit.event):
        zone = Zone.objects.get(id=change.scope.id)
        if details.get("purge_everything"):
            purge_everything(zone, actor=change.actor)
        else:
            purge(zone, details, actor=change.actor)
