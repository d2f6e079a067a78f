"""Signing members' requests, for their origins and for their devices, and taking that back."""

from collections.abc import Sequence
from datetime import timedelta

from cryptography import x509
from cryptography.x509.oid import NameOID
from django.utils import timezone

from selvedge.api.errors import Invalid
from selvedge.changes.actors import SYSTEM, Actor
from selvedge.changes.kinds import kind_of
from selvedge.changes.recording import changing, reload
from selvedge.tls.authorities import authority_for, sign
from selvedge.tls.describing import attribute_of
from selvedge.tls.fitness import openssl_reads
from selvedge.tls.models import Authority, ClientCertificate, IssuedCertificate, OriginCertificate, Purpose
from selvedge.tls.pasted import MALFORMED
from selvedge.tls.signing import common_name
from selvedge.tls.uploads import CSR, SigningRequest
from selvedge.zones.models import Status, Zone

# Those that are neither revoked nor expired.
MAX_IN_FORCE: dict[type[IssuedCertificate], int] = {OriginCertificate: 10_000, ClientCertificate: 100_000}
MAX_CLIENT_CERTIFICATE_HOSTS = 1000
MAX_SUBJECT_BYTES = 1024
KEEP_EXPIRED_FOR = timedelta(days=90)
_BAD_SUBJECT = "The request's subject is not well formed. Make it again, with its text in UTF-8."


def zone_serving(host: str) -> Zone | None:
    """Whoever's it is: a child zone's names are not its parent's to certify."""
    return Zone.objects.all().filter(is_served=True).nearest_at_or_above(host)


def issue_origin_certificate(
    zone: Zone, request: SigningRequest, hosts: Sequence[str], kind: str, days: int, *, actor: Actor
) -> OriginCertificate:
    """Takes only the key from the request, whose names nobody has checked."""
    with changing(zone, actor=actor) as change:
        for index, host in enumerate(hosts):
            if zone.status != Status.ACTIVE or zone_serving(host) != zone:
                raise Invalid(
                    f"{host} is not an active name of the zone {zone.name}. A certificate is for one zone.",
                    pointer=f"/hostnames/{index}",
                )
        _require_room(OriginCertificate, zone)
        hosts = list(dict.fromkeys(hosts))
        signed = sign(authority_for(Purpose.ORIGINS), request.key, common_name(hosts[0]), hosts, timedelta(days))
        certificate = OriginCertificate(zone=zone, hosts=hosts, request_type=kind, validity_days=days)
        certificate.holding(signed, request.text).save()
        change.created(certificate)
        change.summary = f"Issued {change.edits[-1].subject}"
    return certificate


def issue_client_certificate(zone: Zone, request: SigningRequest, days: int, *, actor: Actor) -> ClientCertificate:
    """Takes the key and the subject from the request, and none of its extensions."""
    subject = _subject_of(request)
    with changing(zone, actor=actor) as change:
        _require_room(ClientCertificate, zone)
        authority = authority_for(Purpose.CLIENTS, zone.organization_id)
        signed = sign(authority, request.key, subject, [], timedelta(days))
        if not openssl_reads(signed):
            raise Invalid(_BAD_SUBJECT, pointer=CSR)
        name = attribute_of(subject, NameOID.COMMON_NAME)
        certificate = ClientCertificate(zone=zone, authority=authority, common_name=name, validity_days=days)
        certificate.holding(signed, request.text).save()
        change.created(certificate)
        change.summary = f"Issued {change.edits[-1].subject}"
    return certificate


def set_revoked(certificate: IssuedCertificate, is_revoked: bool, *, actor: Actor) -> None:
    with changing(certificate.zone, actor=actor) as change:
        reload(certificate)
        if is_revoked == bool(certificate.revoked_on):
            return
        if not is_revoked:
            if certificate.expires_on <= timezone.now():
                raise Invalid("This certificate has expired, so it cannot be reactivated.")
            _require_room(type(certificate), certificate.zone)
        with change.editing(certificate):
            certificate.revoked_on = timezone.now() if is_revoked else None
        change.summary = f"{'Revoked' if is_revoked else 'Reactivated'} {change.edits[-1].subject}"


def client_authorities(zone: Zone) -> list[Authority]:
    """The organization's own first. Devices keep their certificates when the zone moves to another."""
    in_use = ClientCertificate.objects.filter(zone=zone, revoked_on=None).values("authority").distinct()
    own = Authority.objects.filter(purpose=Purpose.CLIENTS, owner_id=zone.organization_id)
    return list(dict.fromkeys([*own, *Authority.objects.filter(id__in=in_use).order_by("-created_on")]))


def forget_expired_certificates() -> None:
    for model in MAX_IN_FORCE:
        old = model._default_manager.filter(expires_on__lt=timezone.now() - KEEP_EXPIRED_FOR)
        for zone in Zone.objects.filter(id__in=old.values("zone")):
            with changing(zone, actor=SYSTEM) as change:
                change.delete_all(old.filter(zone=zone))


def _subject_of(request: SigningRequest) -> x509.Name:
    try:
        size = len((subject := request.parsed.subject).public_bytes())
    except MALFORMED:
        raise Invalid(_BAD_SUBJECT, pointer=CSR) from None
    if not subject:
        raise Invalid("The request has no subject. Give it a common name, by which origins know it.", pointer=CSR)
    if size > MAX_SUBJECT_BYTES:
        raise Invalid(f"The request's subject may have at most {MAX_SUBJECT_BYTES:,} bytes.", pointer=CSR)
    return subject


def _require_room(model: type[IssuedCertificate], zone: Zone) -> None:
    in_force = model._default_manager.filter(zone=zone, revoked_on=None, expires_on__gt=timezone.now())
    if in_force.count() >= MAX_IN_FORCE[model]:
        raise Invalid(f"A zone may have at most {MAX_IN_FORCE[model]:,} {kind_of(model).nouns[1]} in force.")
