from uuid import UUID

from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing, reload
from selvedge.zones.models import Zone, ZoneGrant
from selvedge.zones.names import clean_zone_name, is_within

MAX_GRANTS_PER_ZONE = 1000


def create_grant(zone: Zone, name: str, grantee_id: UUID, *, actor: Actor) -> ZoneGrant:
    """The grantee is not looked up, so that this cannot be used to find out which accounts exist."""
    name = clean_zone_name(name)
    if not is_within(name, zone.name) and not is_within(zone.name, name):
        raise Invalid(f"{name} is not at, above or below {zone.name}.", pointer="/name")
    with changing(zone, actor=actor) as change:
        if zone.grants.filter(name=name, grantee_id=grantee_id).exists():
            raise Invalid(f"{name} is already granted to that account.")
        if zone.grants.count() >= MAX_GRANTS_PER_ZONE:
            raise Invalid(f"A zone may have at most {MAX_GRANTS_PER_ZONE} grants.")
        grant = zone.grants.create(name=name, grantee_id=grantee_id)
        change.created(grant)
    return grant


def delete_grant(grant: ZoneGrant, *, actor: Actor) -> None:
    with changing(grant.zone, actor=actor) as change:
        reload(grant)
        change.delete(grant)
