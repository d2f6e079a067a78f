"""What a suspension keeps members from doing. Otherwise they could shed it and have the same names served again."""

from selvedge.changes.recording import OpenChange
from selvedge.changes.scopes import ScopeKind
from selvedge.organizations.models import OWN_HOSTS_ID, Organization
from selvedge.organizations.suspension import refuse_if_suspended
from selvedge.zones.models import SUSPENDED, Zone


def refuse_deletion(change: OpenChange) -> None:
    """For the change that deletes a scope."""
    if change.scope.kind == ScopeKind.ZONE:
        zone = Zone.objects.select_related("organization").get(id=change.scope.id)
        refuse_if_suspended(zone.name, zone.suspension, "be deleted")
    elif change.scope.kind == ScopeKind.ORGANIZATION:
        organization = Organization.objects.get(id=change.scope.id)
        refuse_if_suspended(organization.name, organization.suspended_for, "be deleted")


def obstacle_to_serving(zone: Zone) -> str:
    """An unproved zone has no claim to keep, so its suspension stands in nobody else's way."""
    if zone.organization_id == OWN_HOSTS_ID:
        return ""
    is_barred = zone.suspension or Zone.objects.overlapping(zone.name).filter(SUSPENDED, is_served=True).exists()
    return f"The operator has suspended a zone at, above or below {zone.name}." if is_barred else ""
