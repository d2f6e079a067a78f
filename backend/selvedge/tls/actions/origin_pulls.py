"""Authenticated origin pulls: which certificate the edges show to an origin that asks for one."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from selvedge.api.errors import Invalid
from selvedge.changes.actors import SYSTEM, Actor
from selvedge.changes.recording import OpenChange, changing, reload
from selvedge.tls.authorities import authority_for, sign
from selvedge.tls.hosts import clean_host_in
from selvedge.tls.keys import new_key
from selvedge.tls.models import IssuedPullCertificate, PullHost, Purpose, UploadedPullCertificate
from selvedge.tls.signing import common_name
from selvedge.tls.uploads import Upload
from selvedge.zones.models import Zone
from selvedge.zones.settings import read_setting

LIFETIME = timedelta(days=90)
RENEW_BEFORE = timedelta(days=30)
MAX_UPLOADED = 1000
MAX_PULL_HOSTS = 1000


class HostChoice(NamedTuple):
    host: str
    certificate_id: UUID | None
    # None removes the exception.
    enabled: bool | None


def renew_pull_certificate(zone: Zone, *, force: bool = False, actor: Actor = SYSTEM) -> None:
    """Leaves the zone with a fresh one from its present organization's authority, or with none if it wants none."""
    with changing(zone, actor=actor) as change:
        present = IssuedPullCertificate.objects.filter(zone=zone).first()
        if read_setting(zone, "tls_client_auth") == "off":
            if present:
                change.delete(present)
        elif not present:
            certificate = _issue(IssuedPullCertificate(zone=zone))
            certificate.save()
            change.created(certificate)
        elif force or present.authority.owner_id != zone.organization_id or _due().filter(zone=zone).exists():
            with change.editing(present):
                _issue(present)
            change.summary = change.summary or f"Renewed {change.edits[-1].subject}"


def renew_due_pull_certificates() -> None:
    for zone in Zone.objects.filter(id__in=_due().values("zone")):
        renew_pull_certificate(zone)


def _due() -> QuerySet[IssuedPullCertificate]:
    return IssuedPullCertificate.objects.filter(expires_on__lt=timezone.now() + RENEW_BEFORE)


def _issue(certificate: IssuedPullCertificate) -> IssuedPullCertificate:
    zone, key = certificate.zone, new_key()
    certificate.authority = authority_for(Purpose.PULLS, zone.organization_id)
    signed = sign(certificate.authority, key.public_key(), common_name(zone.name), [zone.name], LIFETIME)
    return certificate.holding([signed], key)


def upload_pull_certificate(zone: Zone, upload: Upload, *, is_for_hosts: bool, actor: Actor) -> UploadedPullCertificate:
    with changing(zone, actor=actor) as change:
        if UploadedPullCertificate.objects.filter(zone=zone).count() >= MAX_UPLOADED:
            raise Invalid(f"A zone may have at most {MAX_UPLOADED:,} certificates for origin pulls.")
        certificate = UploadedPullCertificate(zone=zone, is_for_hosts=is_for_hosts, text=upload.text)
        certificate.holding(upload.chain, upload.key)
        # Its names are its owner's business, and may be any text.
        certificate.hosts = []
        certificate.save()
        change.created(certificate)
    return certificate


def delete_pull_certificate(certificate: UploadedPullCertificate, *, actor: Actor) -> None:
    with changing(certificate.zone, actor=actor) as change:
        reload(certificate)
        if user := certificate.pull_hosts.filter(enabled=True).first():
            raise Invalid(f"{user.host} still uses this certificate. Give it another, or disable it.")
        for disabled in certificate.pull_hosts.all():
            with change.editing(disabled):
                disabled.certificate = None
        change.delete(certificate)


def choose_for_hosts(zone: Zone, choices: Sequence[HostChoice], *, actor: Actor) -> list[PullHost]:
    """Other hosts stay as they are. Returns a row for each choice, which for a removed one is not stored."""
    with changing(zone, actor=actor) as change:
        stored = {row.host: row for row in PullHost.objects.filter(zone=zone)}
        certificates = UploadedPullCertificate.objects.filter(zone=zone, is_for_hosts=True).in_bulk()
        rows: dict[str, PullHost] = {}
        for index, choice in enumerate(choices):
            host = clean_host_in(zone, choice.host, f"/config/{index}/hostname")
            if host in rows:
                raise Invalid(f"{host} is given twice.", pointer=f"/config/{index}/hostname")
            row = rows[host] = stored.get(host) or PullHost(zone=zone, host=host, enabled=False)
            certificate_id = choice.certificate_id or row.certificate_id
            if certificate_id not in certificates and (choice.enabled or (choice.enabled is False and certificate_id)):
                raise Invalid(
                    f"{host} needs the id of one of this zone's certificates for hosts.",
                    pointer=f"/config/{index}/cert_id",
                )
            _apply(change, row, certificates.get(certificate_id), choice.enabled)
        if PullHost.objects.filter(zone=zone).count() > MAX_PULL_HOSTS:
            raise Invalid(f"At most {MAX_PULL_HOSTS:,} hosts of a zone may have their own choice for origin pulls.")
    return list(rows.values())


def _apply(
    change: OpenChange, row: PullHost, certificate: UploadedPullCertificate | None, enabled: bool | None
) -> None:
    if enabled is None:
        if not row._state.adding:
            change.delete(row)
    elif row._state.adding:
        row.certificate, row.enabled = certificate, enabled
        row.save()
        change.created(row)
    else:
        with change.editing(row):
            row.certificate, row.enabled = certificate, enabled
