"""Stored edits as a new change, with today's permissions and validation. Undo, restore and approvals end here."""

from collections.abc import Sequence

from selvedge.accounts.actors import Principal
from selvedge.accounts.permissions import GROUPS, Permission
from selvedge.api.errors import Forbidden
from selvedge.changes.actors import Actor
from selvedge.changes.applying import apply, needs_of
from selvedge.changes.edits import RowEdit
from selvedge.changes.recording import changing
from selvedge.changes.scopes import Scoped, ScopeKind, ScopeRef
from selvedge.organizations.authorization import Rights


def holds_in(rights: Rights, permission: str, scope: ScopeRef) -> bool:
    if scope.organization_id is None or permission not in GROUPS:
        return False
    return rights.holds(
        Permission(permission), scope.organization_id, scope.id if scope.kind == ScopeKind.ZONE else None
    )


def require_right_to_make(rights: Rights, scope: ScopeRef, edits: Sequence[RowEdit]) -> None:
    """Ask before the edits are applied."""
    for need in needs_of(scope, edits):
        if need[0] not in GROUPS:
            raise Forbidden("This can be changed only through its own route.")
        if not any(holds_in(rights, permission, scope) for permission in need):
            raise Forbidden(f"This needs the permission {GROUPS[Permission(need[0])].name}.")


def apply_edits(owner: Scoped, edits: Sequence[RowEdit], *, actor: Actor) -> None:
    """All of them, if each `before` still holds. The system and the operator, being plain Actors, need no right."""
    with changing(owner, actor=actor) as change:
        if isinstance(actor, Principal):
            require_right_to_make(Rights(actor), change.scope, edits)
        apply(change, edits)
