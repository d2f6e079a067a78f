"""Working out the edits that take changes back."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from uuid import UUID

from selvedge.api.errors import Invalid
from selvedge.changes.applying import ROW_ACTIONS, alike, net, present_rows, read_edit
from selvedge.changes.edits import RowEdit
from selvedge.changes.kinds import Snapshot
from selvedge.changes.models import Change, Edit

NO_ROW_EDITED = "It did something once, and changed nothing that could be set back."
KEY_ERASED = "Its private key has been erased."


class Irreversible(Invalid):
    code = 7421

    def __init__(self, reason: str) -> None:
        super().__init__(f"This cannot be taken back. {reason}")


@dataclass
class Reversal:
    edits: list[RowEdit] = field(default_factory=list)
    # What it would take as well, each with the reason why it is not done.
    left_out: list[tuple[RowEdit, str]] = field(default_factory=list)


def inverse(edit: RowEdit) -> RowEdit:
    return edit._replace(before=edit.after, after=edit.before)


def obstacle_to_undoing(edit: RowEdit) -> str:
    """Why the edit cannot be taken back, whatever has happened since. "" if it can."""
    if edit.dropped_secrets:
        return KEY_ERASED
    if edit.before and edit.after and edit.kind.undone_columns and alike(_undone_part(edit), edit.after):
        return ""
    return edit.kind.undo(edit.before, edit.after)


def undoing(earlier: Change) -> list[RowEdit]:
    """All of its edits, backwards. Call it with the scope locked."""
    made = [edit for edit in map(read_edit, earlier.edits.order_by("position")) if not edit.kind.is_derived]
    if not (edits := net(made)):
        raise Irreversible(NO_ROW_EDITED)
    # The last first, which in a deletion is the owner of the rest.
    for edit in reversed(edits):
        if reason := obstacle_to_undoing(edit):
            raise Irreversible(reason)
    return [_on_present_row(inverse(edit)) if edit.kind.undone_columns else inverse(edit) for edit in edits]


def returning(scope_id: UUID, version: int) -> Reversal:
    """The net difference between the scope now and at that version. Call it with the scope locked.

    It holds only what can be taken back in its turn, so that going back in time destroys nothing.
    """
    reversal = Reversal()
    for wanted in _differences(scope_id, version):
        if wanted.kind.undone_columns and wanted.before and wanted.after:
            part = _undone_part(wanted)
            reversal.edits += net([wanted._replace(after=part)])
            if alike(part, wanted.after):
                continue
            wanted = wanted._replace(before=part)
        if reason := obstacle_to_undoing(inverse(wanted)):
            reversal.left_out.append((wanted, reason))
        elif obstacle_to_undoing(wanted):
            reversal.left_out.append((wanted, "That could not be undone, so it is left to you."))
        else:
            reversal.edits.append(wanted)
    return reversal


def _differences(scope_id: UUID, version: int) -> Iterator[RowEdit]:
    later = Edit.objects.filter(change__scope_id=scope_id, change__version__gt=version, action__in=ROW_ACTIONS)
    firsts = later.order_by("kind", "object_id", "change__version", "position").distinct("kind", "object_id")
    by_kind: dict[str, list[RowEdit]] = {}
    for edit in map(read_edit, firsts):
        if not edit.kind.is_derived:
            by_kind.setdefault(edit.kind.name, []).append(edit)
    for edits in by_kind.values():
        kind = edits[0].kind
        rows = present_rows(kind, (edit.object_id for edit in edits))
        for edit in edits:
            now = kind.snapshot(rows[edit.object_id]) if edit.object_id in rows else None
            if not alike(now, edit.before):
                yield RowEdit(kind, edit.object_id, now, edit.before)


def _undone_part(edit: RowEdit) -> Snapshot:
    """The row if the edit had changed only the columns that can be undone."""
    before, after = edit.before or {}, edit.after or {}
    return before | {name: after[name] for name in edit.kind.undone_columns}


def _on_present_row(edit: RowEdit) -> RowEdit:
    """Such a row's other columns have a life of their own, which is no reason to refuse."""
    old, new = edit.before or {}, edit.after or {}
    if (row := present_rows(edit.kind, [edit.object_id]).get(edit.object_id)) is None:
        return edit
    now, changed = edit.kind.snapshot(row), [name for name in new if old[name] != new[name]]
    before, after = (now | {name: side[name] for name in changed} for side in (old, new))
    return edit._replace(before=before, after=after)
