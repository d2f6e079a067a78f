"""Applying stored edits, with the checks that their features make today. `organizations.replaying` adds permissions."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import groupby
from typing import Any
from uuid import UUID

from django.db import IntegrityError, connection, models
from django.utils import timezone

from selvedge.api import sql
from selvedge.api.errors import Invalid
from selvedge.api.progress import counted
from selvedge.changes.bulk import copy_rows
from selvedge.changes.edits import RowEdit
from selvedge.changes.kinds import Kind, Snapshot, registered
from selvedge.changes.models import Edit, Secret
from selvedge.changes.recording import OpenChange
from selvedge.changes.scopes import ScopeRef
from selvedge.changes.undoing import Need

ROW_ACTIONS = ("create", "update", "delete")
_STAMP = "modified_on"


class Overtaken(Invalid):
    """A row is no longer what the edit expects."""

    code = 7420

    def __init__(self, edit: RowEdit) -> None:
        super().__init__(f"A later change touched {edit.subject}.")
        self.edit = edit


def read_edit(edit: Edit) -> RowEdit:
    """As it would be recorded today. `edit` need not be saved."""
    kind = registered().get(edit.kind)
    if kind is None or edit.format > kind.format:
        raise Invalid("A later release of Selvedge made this change, and this one cannot read it.")
    if edit.action not in ROW_ACTIONS:
        return RowEdit(kind, edit.object_id, None, edit.after, edit.action)
    return RowEdit(
        kind, edit.object_id, kind.upgraded(edit.before, edit.format), kind.upgraded(edit.after, edit.format)
    )


def alike(one: Snapshot | None, other: Snapshot | None) -> bool:
    """Whether they differ in no more than when they were written."""
    if one is None or other is None:
        return one is other
    return {**one, _STAMP: None} == {**other, _STAMP: None}


def net(edits: Iterable[RowEdit]) -> list[RowEdit]:
    """One edit for each row that ends up different. Events are left out."""
    by_row: dict[tuple[str, UUID], RowEdit] = {}
    for edit in edits:
        if not edit.event:
            first = by_row.get(key := (edit.kind.name, edit.object_id))
            by_row[key] = first._replace(after=edit.after) if first else edit
    return [edit for edit in by_row.values() if not alike(edit.before, edit.after)]


def present_rows(kind: Kind, ids: Iterable[UUID]) -> dict[UUID, models.Model]:
    return {row.pk: row for row in _rows(kind, ids)}


def needs_of(scope: ScopeRef, edits: Sequence[RowEdit]) -> list[Need]:
    """What someone must hold to make these edits. Ask before they are applied."""
    needs: set[Need] = set()
    for of_app in _by_app(edits):
        for writers in {kind.writers for kind in _kinds_of(of_app)}:
            # No permission has this name, so a kind that names none is refused to everybody.
            needs.update(writers(scope, of_app) if writers else [("",)])
    return sorted(needs)


def apply(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    """Makes each row its edit's `after`, provided that it is still its `before`. All of them, or it raises."""
    edits, rows = _rebased(net(edit for edit in edits if not edit.kind.is_derived))
    # First, since a token's limits must speak before any clash does.
    for edit in counted(edits, "Checking the edits"):
        change.add(edit)
    _require_secrets(edits)
    apps = _by_app(edits)
    for of_app in apps:
        for prepare in dict.fromkeys(kind.prepare for kind in _kinds_of(of_app) if kind.prepare):
            prepare(change, of_app)
    for kind, of_kind in reversed(_by_kind(edits)):
        with _clashes_refused(kind):
            _delete(kind, [edit for edit in of_kind if edit.after is None])
            _update(kind, [edit for edit in of_kind if edit.before and edit.after], rows)
    # App by app, because settling has the edge load the rules of other apps too, which must be whole by then.
    for of_app in apps:
        for kind, of_kind in _by_kind(of_app):
            with _clashes_refused(kind):
                _create(kind, [edit for edit in of_kind if edit.before is None])
        for settle in dict.fromkeys(kind.settle for kind in _kinds_of(of_app) if kind.settle):
            settle(change, of_app)
    try:
        connection.check_constraints()
    except IntegrityError:
        raise Invalid("A later change deleted something that this needs.", code=Overtaken.code) from None


def _rows(kind: Kind, ids: Iterable[UUID]) -> models.QuerySet[Any]:
    return kind.model._default_manager.filter(sql.among(kind.model._meta.pk.attname, list(ids)))


def _by_kind(edits: Iterable[RowEdit]) -> list[tuple[Kind, list[RowEdit]]]:
    """In the order in which the kinds were registered, which puts a row before those that refer to it."""
    kinds = registered()
    by_name: dict[str, list[RowEdit]] = {name: [] for name in kinds}
    for edit in edits:
        by_name[edit.kind.name].append(edit)
    return [(kinds[name], of_kind) for name, of_kind in by_name.items() if of_kind]


def _by_app(edits: Iterable[RowEdit]) -> list[list[RowEdit]]:
    apps = groupby(_by_kind(edits), key=lambda pair: pair[0].app)
    return [[edit for _, of_kind in pairs for edit in of_kind] for _, pairs in apps]


def _kinds_of(edits: Iterable[RowEdit]) -> Iterable[Kind]:
    return {edit.kind.name: edit.kind for edit in edits}.values()


def _rebased(edits: Sequence[RowEdit]) -> tuple[list[RowEdit], dict[UUID, models.Model]]:
    """The edits as they will be recorded, and the rows that they replace."""
    now, rebased = timezone.now().isoformat(), []
    rows: dict[UUID, models.Model] = {}
    for kind, of_kind in _by_kind(edits):
        if kind.is_final:
            raise Invalid(f"A change to {of_kind[0].subject} can be made only through its own route.")
        rows |= (present := present_rows(kind, (edit.object_id for edit in of_kind)))
        for edit in counted(of_kind, f"Comparing {kind.nouns[1]}"):
            before = kind.snapshot(present[edit.object_id]) if edit.object_id in present else None
            if not alike(before, edit.before):
                raise Overtaken(edit)
            after = edit.after | {_STAMP: now} if edit.after and _STAMP in edit.after else edit.after
            rebased.append(RowEdit(kind, edit.object_id, before, after))
    return rebased, rows


def _require_secrets(edits: Sequence[RowEdit]) -> None:
    for edit in edits:
        needed = {edit.after[name] for name in edit.kind.secret_columns} - {None} if edit.after else None
        if needed and Secret.objects.filter(id__in=needed).count() < len(needed):
            raise Invalid(f"The key of {edit.subject} has been erased, so that cannot be brought back.")


@contextmanager
def _clashes_refused(kind: Kind) -> Iterator[None]:
    try:
        yield
    except models.ProtectedError as error:
        user = next(iter(error.protected_objects))
        its_kind = next((each for each in registered().values() if isinstance(user, each.model)), None)
        named = its_kind.describe(its_kind.snapshot(user)) if its_kind else "something"
        raise Invalid(f"A later change added {named}, which needs this {kind.nouns[0]}.", code=Overtaken.code) from None
    except IntegrityError:
        raise Invalid(f"A later change put another {kind.nouns[0]} in its place.", code=Overtaken.code) from None


def _delete(kind: Kind, edits: Sequence[RowEdit]) -> None:
    if edits:
        _rows(kind, (edit.object_id for edit in edits)).delete()


def _update(kind: Kind, edits: Sequence[RowEdit], rows: dict[UUID, models.Model]) -> None:
    if len(edits) < 2 or _is_referred_to(kind.model):
        for edit in edits:
            _rows(kind, [edit.object_id]).update(**kind.columns(edit.after or {}))
        return
    # Quicker, and lets two rows exchange a value that must be unique.
    for edit in edits:
        vars(rows[edit.object_id]).update(kind.columns(edit.after or {}))
    _delete(kind, edits)
    copy_rows([rows[edit.object_id] for edit in edits])


def _create(kind: Kind, edits: Sequence[RowEdit]) -> None:
    if edits:
        copy_rows([kind.model(pk=edit.object_id, **kind.columns(edit.after or {})) for edit in edits])


@cache
def _is_referred_to(model: type[models.Model]) -> bool:
    return any(field.auto_created and not field.concrete for field in model._meta.get_fields(include_hidden=True))
