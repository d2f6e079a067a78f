"""What zones and their settings need when stored edits are applied to them."""

from collections.abc import Iterator, Sequence

from selvedge.accounts.permissions import Permission
from selvedge.api.errors import Invalid
from selvedge.changes.edits import RowEdit
from selvedge.changes.recording import OpenChange
from selvedge.changes.scopes import ScopeRef
from selvedge.changes.undoing import Need
from selvedge.zones.actions.proof import request_check
from selvedge.zones.models import Move, Zone
from selvedge.zones.settings import features

# Those that a member sets. The others follow from a proof or a move.
_CHOSEN = frozenset({"paused", "type", "awaits_certificate", "modified_on"})


def check_zone(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    for _, _, before, after, _ in (edit for edit in edits if edit.kind.model is Zone):
        if not (before and after) or any(before[name] != after[name] for name in after.keys() - _CHOSEN):
            raise Invalid("A zone is added, proved, moved and deleted only through its own routes.")


def settle_zone(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    for _, _, before, after, _ in (edit for edit in edits if edit.kind.model is Zone):
        zone = Zone.objects.get(id=change.scope.id)
        if before and after and before["type"] != after["type"]:
            request_check(zone)
        if not zone.awaits_certificate:
            Move.objects.filter(zone=zone).delete()


def writers_of_settings(scope: ScopeRef, edits: Sequence[RowEdit]) -> Iterator[Need]:
    for feature in features():
        once_fixed = {setting.name for setting in feature.settings if setting.was_fixed}
        for row in (edit.after or edit.before or {} for edit in edits if edit.kind.model is feature.model):
            yield (feature.write, Permission.ZONE_WRITE) if row["name"] in once_fixed else (feature.write,)
            yield from ((permission,) for permission in feature.also_write)


def settle_settings(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    zone, edited = Zone.objects.get(id=change.scope.id), {edit.kind.model for edit in edits}
    for feature in features():
        if feature.model in edited:
            feature.check(feature.values(feature.rows(zone)))
            feature.follow(zone, change.actor)
