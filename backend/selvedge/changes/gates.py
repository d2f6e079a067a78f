"""Keeping a change back. `changing` asks here, so no route or action can go round it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from django.db import connection, transaction

from selvedge.api.errors import ApiError
from selvedge.changes.actors import Actor, Via
from selvedge.changes.scopes import ScopeRef

if TYPE_CHECKING:
    from selvedge.changes.recording import OpenChange

# Given a finished change, says whether it must wait.
Judge = Callable[["OpenChange"], bool]
# Asked with the scope locked and not yet edited, so that a change cannot take away its own judge.
Gate = Callable[[ScopeRef, Actor], Judge | None]
# Given a finished change and its scope as it began, raises if the change may not be made at all.
Check = Callable[["OpenChange", ScopeRef], None]

_gates: list[Gate] = []
_checks: list[Check] = []
_interception: ContextVar["Interception | None"] = ContextVar("interception", default=None)


class CannotWait(ApiError):
    """Not a `Forbidden` or an `Invalid`, which actions catch and reword."""

    status = 403
    code = 9151


def register_gate(gate: Gate) -> None:
    _gates.append(gate)


def register_check(check: Check) -> None:
    _checks.append(check)


def run_checks(change: "OpenChange", began_in: ScopeRef) -> None:
    """Unlike gates, they hold for previews and for approved changes too."""
    for check in _checks:
        check(change, began_in)


def judges_of(scope: ScopeRef, actor: Actor) -> list[Judge]:
    """The platform's own work is never kept back."""
    return [] if actor.via == Via.SYSTEM else [judge for gate in _gates if (judge := gate(scope, actor))]


class Interception:
    """One request's changes.

    Once one of them must wait, its transaction stays open until the request ends, and is then rolled back. So the view
    runs to its end on its own writes, and what waits is all that it meant to do.
    """

    def __init__(self) -> None:
        self.changes: list[OpenChange] = []
        self.is_withholding = False
        self._transactions = ExitStack()
        self._depth = len(connection.atomic_blocks)

    def withhold_everything(self) -> None:
        self._transactions.enter_context(transaction.atomic())
        self.is_withholding = True

    def withhold(self, open_transaction: ExitStack, first_change: int) -> None:
        """Takes over the transaction. Changes before `first_change` needed no approval, and are committed."""
        if self.is_withholding:
            return
        if len(connection.atomic_blocks) != self._depth + 1:
            raise _part_of_more()
        self._transactions.enter_context(open_transaction.pop_all())
        self.is_withholding = True
        del self.changes[:first_change]

    def roll_back(self) -> None:
        """Does nothing the second time."""
        if len(connection.atomic_blocks) > self._depth:
            transaction.set_rollback(True)
        self._transactions.close()


def _part_of_more() -> CannotWait:
    return CannotWait("This needs a second person's approval, but is part of something larger that cannot wait for it.")


@contextmanager
def intercepting() -> Iterator[Interception]:
    interception = Interception()
    token = _interception.set(interception)
    try:
        yield interception
    finally:
        _interception.reset(token)
        interception.roll_back()


@contextmanager
def passing_gates(change: "OpenChange", open_transaction: ExitStack) -> Iterator[None]:
    """Around the block that makes `change`. Outside a request nobody could store what waits, so it is refused."""
    interception = _interception.get()
    first_change = len(interception.changes) if interception else 0
    yield
    if not change.edits and not change.topics:
        return
    if any(judge(change) for judge in change.judges):
        if interception is None:
            raise _part_of_more()
        interception.withhold(open_transaction, first_change)
    if interception:
        interception.changes.append(change)
