"""Edits before they are stored, and how a list of them reads."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from selvedge.changes.kinds import Kind, Snapshot, registered


class RowEdit(NamedTuple):
    kind: Kind
    object_id: UUID
    before: Snapshot | None
    after: Snapshot | None
    # Set if the row was not edited, but something happened to it.
    event: str = ""

    @property
    def action(self) -> str:
        return self.event or ("create" if self.before is None else "delete" if self.after is None else "update")

    @property
    def verb(self) -> str:
        return {"create": "added", "update": "changed", "delete": "deleted"}[self.action]

    @property
    def dropped_secrets(self) -> list[str]:
        before, after = self.before or {}, self.after or {}
        return [before[name] for name in self.kind.secret_columns if before and before[name] != after.get(name)]

    @property
    def subject(self) -> str:
        return self.kind.describe(self.after or self.before or {})


def summarize(edits: Sequence[RowEdit]) -> str:
    if len(edits) == 1:
        text = f"{edits[0].verb} {edits[0].subject}"
    else:
        kinds = registered()
        counts = Counter((edit.verb, edit.kind.name) for edit in edits)
        text = ", ".join(f"{verb} {count:,} {kinds[kind].nouns[count > 1]}" for (verb, kind), count in counts.items())
    return text[0].upper() + text[1:]
