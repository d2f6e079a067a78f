from uuid import UUID

from selvedge.accounts.permissions import Permission
from selvedge.api.errors import Forbidden, Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing, reload
from selvedge.organizations.granting import Grantor, author_of
from selvedge.organizations.roles import GRANTABLE
from selvedge.zones.models import Zone, ZoneGrant
from selvedge.zones.names import clean_zone_name, is_within

MAX_GRANTS_PER_ZONE = 1000


def create_grant(zone: Zone, name: str, grantee_id: UUID, *, actor: Actor) -> ZoneGrant:
    """The grantee is not looked up, so that this cannot be used to find out which accounts exist."""
    name = clean_zone_name(name)
    if not is_within(name, zone.name) and not is_within(zone.name, name):
        raise Invalid(f"{name} is not at, above or below {zone.name}.", pointer="/name")
    with changing(zone, actor=actor) as change:
        _require_right_to_grant(Grantor(actor, zone.organization_id), zone, name)
        if zone.grants.filter(name=name, grantee_id=grantee_id).exists():
            raise Invalid(f"{name} is already granted to that account.")
        if zone.grants.count() >= MAX_GRANTS_PER_ZONE:
            raise Invalid(f"A zone may have at most {MAX_GRANTS_PER_ZONE} grants.")
        grant = zone.grants.create(name=name, grantee_id=grantee_id, granted_by=author_of(actor))
        change.created(grant)
    return grant


def _require_right_to_grant(grantor: Grantor, zone: Zone, name: str) -> None:
    if is_within(zone.name, name):
        grantor.require(GRANTABLE)  # it can cost the organization the whole zone, as a move does
    else:
        grantor.require([Permission.ZONE_WRITE, Permission.DNS_WRITE], frozenset([zone.id]))


def still_stands(grant: ZoneGrant) -> bool:
    try:
        _require_right_to_grant(Grantor.of_author(grant.granted_by, grant.zone.organization_id), grant.zone, grant.name)
    except Forbidden:
        return False
    return True


def delete_grant(grant: ZoneGrant, *, actor: Actor) -> None:
    with changing(grant.zone, actor=actor) as change:
        reload(grant)
        change.delete(grant)
