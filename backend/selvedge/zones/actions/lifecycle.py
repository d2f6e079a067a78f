from django.conf import settings
from django.db import IntegrityError

from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing
from selvedge.organizations.actions import keep_from_deletion
from selvedge.organizations.models import Organization
from selvedge.zones.actions.proof import Finding, record_finding
from selvedge.zones.models import Proof, Zone
from selvedge.zones.names import clean_zone_name, is_within

LOCAL_SUFFIXES = (".test", ".example", ".localhost")


def create_zone(organization: Organization, name: str, *, actor: Actor) -> Zone:
    zone = Zone(organization=organization, name=clean_zone_name(name))
    if is_within(zone.name, settings.PLATFORM_ZONE):
        raise Invalid(f"{settings.PLATFORM_ZONE} belongs to the platform.", code=1002, pointer="/name")
    with changing(zone, actor=actor) as change:
        keep_from_deletion(organization)
        try:
            zone.save()
        except IntegrityError:
            raise Invalid(f"{zone.name} already exists in this account.", code=1061, pointer="/name") from None
        change.created(zone)
        if settings.LOCAL_STACK and zone.name.endswith(LOCAL_SUFFIXES):
            record_finding(zone, Finding(Proof.OPERATOR), actor=actor)
        change.summary = f"Added the zone {zone.name}"
    return zone


def set_paused(zone: Zone, paused: bool, *, actor: Actor) -> None:
    with changing(zone, actor=actor) as change, change.editing(zone):
        zone.paused = paused
        change.summary = f"{'Paused' if paused else 'Resumed'} the proxy for {zone.name}"


def delete_zone(zone: Zone, *, actor: Actor) -> None:
    with changing(zone, actor=actor) as change:
        change.delete_with_all_it_owns(zone)
