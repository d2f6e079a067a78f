"""Whether to offer an undo at all. Only a preview can say that one would succeed."""

from collections.abc import Sequence
from uuid import UUID

from selvedge.api import sql
from selvedge.api.errors import Invalid
from selvedge.changes.applying import read_edit
from selvedge.changes.models import Change, Edit
from selvedge.changes.reversal import NO_ROW_EDITED, obstacle_to_undoing

_LAST_EDITS = f"""
    SELECT {sql.columns(Edit)} FROM unnest(%s::uuid[]) AS wanted (id),
    LATERAL (SELECT * FROM changes_edit WHERE change_id = wanted.id ORDER BY position DESC LIMIT 1) changes_edit
"""


def evident_obstacles(changes: Sequence[Change]) -> dict[UUID, str]:
    """Judges each by its last edit alone, so that a change of any size costs the same."""
    last = (sql.instances(row, Edit)[0] for row in sql.run(_LAST_EDITS, [change.id for change in changes]))
    return {edit.change_id: _obstacle(edit) for edit in last}


def _obstacle(stored: Edit) -> str:
    try:
        edit = read_edit(stored)
    except Invalid as refusal:
        return refusal.message
    if edit.event:
        return NO_ROW_EDITED
    if edit.kind.is_derived or (stored.kind, stored.action) == ("zone", "delete"):
        return ""
    return obstacle_to_undoing(edit)
