"""The rules between records, for edits that come from history rather than from a request."""

from collections.abc import Sequence

from selvedge.api.errors import Invalid
from selvedge.changes.edits import RowEdit
from selvedge.changes.kinds import Snapshot
from selvedge.changes.recording import OpenChange
from selvedge.dns.actions.room import Room
from selvedge.dns.drafts import RecordDraft, refuse_misplaced
from selvedge.dns.faults import RecordFault
from selvedge.dns.models import draft_of_snapshot
from selvedge.zones.models import Zone

# Beyond this many names, reading the whole zone is quicker than listing them.
_LISTED_NAMES = 5000


def check_records(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    """Judges only where the edits lead, since their order is no longer that in which they were made."""
    zone = Zone.objects.get(id=change.scope.id)
    old, new = _drafts([edit.before for edit in edits]), _drafts([edit.after for edit in edits])
    names = {draft.name for draft in (*old, *new)}
    nodes = (zone.records.filter(name__in=names) if len(names) <= _LISTED_NAMES else zone.records.all()).nodes(
        zone.name
    )
    try:
        for draft in old:
            nodes[draft.name].remove(draft.value, draft.proxied)
        # An NS record that points to its own name goes first, because it makes the addresses there glue.
        for draft in sorted(new, key=lambda each: not (each.value.type == "NS" and each.value.target == each.name)):
            refuse_misplaced(zone.name, draft)
            nodes[draft.name].admit(draft.value, draft.proxied)
        for draft in old:
            nodes[draft.name].refuse_stray_glue()
        records, size = len(new) - len(old), _size(new) - _size(old)
        if records > 0 or size > 0:
            Room(zone).take(records=records, size=size)
    except RecordFault as fault:
        raise Invalid(f"The {draft.value.type} record {draft.name}: {fault.message}", code=fault.code) from None


def _drafts(snapshots: Sequence[Snapshot | None]) -> list[RecordDraft]:
    return [draft_of_snapshot(snapshot) for snapshot in snapshots if snapshot]


def _size(drafts: Sequence[RecordDraft]) -> int:
    return sum(len(draft.value.rdata) for draft in drafts)
