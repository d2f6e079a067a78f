"""How a kind says who may write it, and which of its edits can be taken back."""

from collections.abc import Callable, Iterable
from typing import Any

from selvedge.changes.scopes import ScopeKind, ScopeRef

# Permissions of which any one will do. The first is the one to ask for.
Need = tuple[str, ...]
# Given the scope and the edits of the kind's app, before they are applied.
Writers = Callable[[ScopeRef, Any], Iterable[Need]]
# Given a row before and after an edit, why that cannot be taken back, or "" if it can.
Undo = Callable[[dict[str, Any] | None, dict[str, Any] | None], str]


def needing(permission: str, *, in_organization: str = "") -> Writers:
    return lambda scope, edits: [((scope.kind == ScopeKind.ORGANIZATION and in_organization) or permission,)]


def always(before: object, after: object) -> str:
    return ""


def never(reason: str) -> Undo:
    return lambda before, after: reason


UNDECIDED = never("Changes of this kind can only be made anew.")
OPERATORS = never("Only the operator decides this.")
