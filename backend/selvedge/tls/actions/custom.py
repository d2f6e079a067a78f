"""Certificates that members upload for their visitors."""

from collections.abc import Mapping
from uuid import UUID

from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing, reload
from selvedge.tls.hosts import is_host
from selvedge.tls.models import CustomCertificate
from selvedge.tls.models.base import hosts_of
from selvedge.tls.uploads import CERTIFICATE, Upload
from selvedge.zones.models import Zone
from selvedge.zones.names import is_within

MAX_CUSTOM_CERTIFICATES = 1000
MAX_HOSTS = 1000


def upload_certificate(zone: Zone, upload: Upload, bundle_method: str, *, actor: Actor) -> CustomCertificate:
    with changing(zone, actor=actor) as change:
        if CustomCertificate.objects.filter(zone=zone).count() >= MAX_CUSTOM_CERTIFICATES:
            raise Invalid(f"A zone may have at most {MAX_CUSTOM_CERTIFICATES:,} custom certificates.")
        certificate = CustomCertificate(zone=zone, bundle_method=bundle_method)
        _hold(certificate, upload)
        certificate.save()
        change.created(certificate)
    return certificate


def edit_certificate(
    certificate: CustomCertificate, upload: Upload | None, bundle_method: str, *, actor: Actor
) -> None:
    """It keeps its id and its priority, and visitors get the new one without a gap."""
    with changing(certificate.zone, actor=actor) as change:
        reload(certificate)
        with change.editing(certificate):
            certificate.bundle_method = bundle_method
            if upload and upload.chain != certificate.certificates:
                _hold(certificate, upload)


def prioritize(zone: Zone, priorities: Mapping[UUID, int], *, actor: Actor) -> None:
    with changing(zone, actor=actor) as change:
        certificates = CustomCertificate.objects.filter(zone=zone).in_bulk(priorities)
        for certificate_id, priority in priorities.items():
            if not (certificate := certificates.get(certificate_id)):
                raise Invalid(f"{zone.name} has no custom certificate {certificate_id.hex}.", pointer="/certificates")
            with change.editing(certificate):
                certificate.priority = priority
        change.summary = "Changed the priorities of the custom certificates"


def delete_certificate(certificate: CustomCertificate, *, actor: Actor) -> None:
    with changing(certificate.zone, actor=actor) as change:
        reload(certificate)
        change.delete(certificate)


def _hold(certificate: CustomCertificate, upload: Upload) -> None:
    _require_hosts_in(certificate.zone, hosts_of(upload.chain[0]))
    certificate.holding(upload.chain, upload.key)
    others = CustomCertificate.objects.filter(zone=certificate.zone).exclude(id=certificate.id)
    if twin := others.filter(expires_on=certificate.expires_on, chain=certificate.chain).first():
        raise Invalid(f"This certificate is uploaded already, as {twin.id.hex}.", pointer=CERTIFICATE)


def _require_hosts_in(zone: Zone, hosts: list[str]) -> None:
    def refusal(cause: str) -> Invalid:
        return Invalid(f"The certificate {cause}.", pointer=CERTIFICATE)

    if not hosts:
        raise refusal("names no host. Clients read only its subject alternative names, and not its common name")
    if len(hosts) > MAX_HOSTS:
        raise refusal(f"names more than {MAX_HOSTS:,} hosts")
    for host in hosts:
        if not is_within(host, zone.name):
            raise refusal(f"names {host[:255]!r}, which is outside the zone {zone.name}")
        if not is_host(host):
            raise refusal(f"names {host[:255]!r}, which is not a host name, nor `*.` and a host name")
