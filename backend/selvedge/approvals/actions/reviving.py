"""A zone must leave the rule before it can be deleted. Restoring it takes back both steps."""

from datetime import timedelta

from selvedge.accounts.permissions import Permission
from selvedge.approvals.models import ProtectedZone
from selvedge.approvals.people import has_enough_keys
from selvedge.changes.kinds import kind_of
from selvedge.changes.models import Change, Edit
from selvedge.changes.recording import OpenChange
from selvedge.zones.models import Zone

# A zone that left the rule longer than this before its deletion did not leave in order to be deleted.
LEFT_WITHIN = timedelta(days=30)


def protect_again(change: OpenChange, zone: Zone, deletion: Change) -> str:
    """Within the zone's own change, since locking its organization now could deadlock with that one's deletion."""
    departures = Edit.objects.filter(
        change__scope_id__in=[zone.organization_id, zone.id],
        change__organization_id=zone.organization_id,
        change__created_on__gt=deletion.created_on - LEFT_WITHIN,
        kind=kind_of(ProtectedZone).name,
        action="delete",
        before__zone_id=zone.id.hex,
    )
    if not departures.exists():
        return ""
    if not has_enough_keys(zone.organization_id):
        return f"{zone.name} comes back without its two-person rule, which needs two approvers with security keys."
    protection = ProtectedZone.objects.create(organization_id=zone.organization_id, zone=zone, name=zone.name)
    change.created(protection)
    change.permissions[protection.id] = Permission.ZONE_READ
    return f"{zone.name} comes back under the two-person rule."
