from django.conf import settings
from django.db import IntegrityError

from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing
from selvedge.organizations.actions import keep_from_deletion
from selvedge.organizations.models import Organization
from selvedge.zones.actions.proof import Finding, record_finding, request_check
from selvedge.zones.models import Move, Proof, Zone, ZoneType
from selvedge.zones.names import clean_zone_name, is_within

LOCAL_SUFFIXES = (".test", ".example", ".localhost")


def create_zone(organization: Organization, name: str, zone_type: str = ZoneType.FULL.value, *, actor: Actor) -> Zone:
    return add_zone(Zone(organization=organization, name=clean_zone_name(name), type=zone_type), actor=actor)


def add_zone(zone: Zone, *, actor: Actor) -> Zone:
    """`zone` is unsaved."""
    if is_within(zone.name, settings.PLATFORM_ZONE):
        raise Invalid(f"{settings.PLATFORM_ZONE} belongs to the platform.", code=1002, pointer="/name")
    with changing(zone, actor=actor) as change:
        keep_from_deletion(zone.organization)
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
        if zone.paused != paused:
            zone.paused = paused
            change.summary = f"{'Paused' if paused else 'Resumed'} the proxy for {zone.name}"


def set_type(zone: Zone, zone_type: str, *, actor: Actor) -> None:
    """The edges answer for the zone and for its CNAME targets with either type, so converting disturbs no visitor."""
    with changing(zone, actor=actor) as change, change.editing(zone):
        if zone.type != zone_type:
            zone.type = zone_type
            change.summary = f"Made {zone.name} a {zone_type} zone"
            request_check(zone)


def stop_awaiting_certificate(zone: Zone, *, actor: Actor) -> None:
    with changing(zone, actor=actor) as change, change.editing(zone):
        if zone.awaits_certificate:
            zone.awaits_certificate = False
            change.summary = f"Sent the proxied names of {zone.name} to the edges, with or without a certificate"
            Move.objects.filter(zone=zone).delete()


def delete_zone(zone: Zone, *, actor: Actor) -> None:
    with changing(zone, actor=actor) as change:
        change.delete_with_all_it_owns(zone)
