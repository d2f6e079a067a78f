"""A deleted zone has no row. The change that deleted it holds all that it had."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from selvedge.api.errors import Invalid
from selvedge.changes.applying import read_edit
from selvedge.changes.kinds import Snapshot
from selvedge.changes.models import Change
from selvedge.changes.recording import OpenChange
from selvedge.zones.models import Zone

RESTORABLE_FOR = timedelta(days=30)

# Given the change that restores a zone, the zone and its deletion, brings back what the deletion does not hold.
# Returns what a preview should warn of, or "".
Reviver = Callable[[OpenChange, Zone, Change], str]
_revivers: list[Reviver] = []


def register_reviver(reviver: Reviver) -> None:
    _revivers.append(reviver)


def run_revivers(change: OpenChange, zone: Zone, deletion: Change) -> list[str]:
    return [warning for revive in _revivers if (warning := revive(change, zone, deletion))]


def deletions(changes: QuerySet[Change]) -> QuerySet[Change]:
    """Those among `changes` whose zones can still be restored: each is the last change of a zone that is gone."""
    later = Change.objects.filter(scope=OuterRef("scope"), version__gt=OuterRef("version"))
    recent = changes.filter(zone_id__isnull=False, created_on__gt=timezone.now() - RESTORABLE_FOR)
    return recent.filter(~Exists(Zone.objects.filter(id=OuterRef("zone_id"))), ~Exists(later))


def restorable_until(deletion: Change) -> datetime:
    return deletion.created_on + RESTORABLE_FOR


def deleted_zone_of(change: Change) -> Snapshot | None:
    """The zone as it last was, if this change deleted it. Its owner is the last thing that a deletion takes."""
    last = change.edits.order_by("-position").first() if change.zone_id else None
    return read_edit(last).before if last and (last.kind, last.action) == ("zone", "delete") else None


def require_restorable(deletion: Change) -> None:
    """Call it with the zone's scope locked."""
    if restorable_until(deletion) <= timezone.now():
        raise Invalid(f"A deleted zone can be restored for {RESTORABLE_FOR.days} days, and those have passed.")
    if not deletions(Change.objects.filter(id=deletion.id)).exists():
        raise Invalid(f"{deletion.scope_name} has been restored since.")
