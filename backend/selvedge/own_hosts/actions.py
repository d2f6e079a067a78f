"""Each host is a zone of an organization that has no members, so its certificates are ordered like any other's."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from selvedge.api.errors import Invalid
from selvedge.changes.actors import SYSTEM
from selvedge.changes.recording import changing
from selvedge.changes.scopes import EVERYTHING
from selvedge.dns.actions import Batch, edit_records
from selvedge.dns.drafts import RecordFields
from selvedge.dns.models import DnsRecord
from selvedge.organizations.models import OWN_HOSTS_ID, Organization
from selvedge.tls.actions.packs import order_pack, request_review, set_universal_ssl
from selvedge.tls.models import ManagedCertificate, Setback, ValidationMethod
from selvedge.zones.actions.lifecycle import delete_zone
from selvedge.zones.actions.proof import lock_claims
from selvedge.zones.models import Proof, Status, Zone

ADDRESS_TTL = 300


@transaction.atomic
def serve_own_hosts(addresses: Sequence[str]) -> None:
    """Has the hosts that the settings name answer with these addresses, and tries again what certificates failed."""
    organization = _organization()
    hosts = {host.removeprefix("*."): host for host in _wanted_hosts()}
    for former in organization.zones.exclude(name__in=hosts):
        delete_zone(former, actor=SYSTEM)
    for apex, host in hosts.items():
        zone = organization.zones.filter(name=apex).first() or _add_zone(organization, apex, host)
        _point(zone, host, addresses)
        request_review(zone.id, retries=True)


def certificate_problems() -> dict[str, str]:
    """By host, for those without a certificate. Empty words mean that nothing has failed yet."""
    valid = ManagedCertificate.objects.filter(pack__zone__organization=OWN_HOSTS_ID, expires_on__gt=timezone.now())
    certified = {host for certificate in valid for host in certificate.hosts}
    problems = dict(Setback.objects.filter(pack__zone__organization=OWN_HOSTS_ID).values_list("host", "problem"))
    return {host: problems.get(host, "") for host in _wanted_hosts() if host not in certified}


def _wanted_hosts() -> Iterator[str]:
    yield urlsplit(settings.PUBLIC_URL).hostname or ""
    if settings.PREVIEW_DOMAIN:
        yield f"*.{settings.PREVIEW_DOMAIN.name}"


def _organization() -> Organization:
    if found := Organization.objects.filter(id=OWN_HOSTS_ID).first():
        return found
    organization = Organization(id=OWN_HOSTS_ID, name="The platform's own hosts")
    with changing(organization, actor=SYSTEM) as change:
        organization.save()
        change.created(organization)
    return organization


def _add_zone(organization: Organization, apex: str, host: str) -> Zone:
    lock_claims(apex)
    served = Zone.objects.filter(is_served=True)
    if rival := (served.filter(name=apex) | served.below(apex)).first():
        raise Invalid(f"{host} cannot be the platform's while an organization has the zone {rival.name}.")
    proved = {"status": Status.ACTIVE.value, "proof": Proof.OPERATOR.value, "activated_on": timezone.now()}
    zone = Zone(organization=organization, name=apex, is_served=True, check_due_on=None, **proved)
    with changing(zone, actor=SYSTEM) as change:
        zone.save()
        change.created(zone)
        set_universal_ssl(zone, False, actor=SYSTEM)
        order_pack(zone, [host], ValidationMethod.TXT.value, actor=SYSTEM)
    return zone


def _point(zone: Zone, host: str, addresses: Sequence[str]) -> None:
    """Not proxied, since that would answer with every edge, and only one can reach the API."""
    records: list[RecordFields] = [
        {"name": host, "type": "AAAA" if ":" in address else "A", "content": address, "ttl": ADDRESS_TTL}
        for address in addresses
    ]
    with changing(zone, actor=SYSTEM) as change:
        present = dict(DnsRecord.objects.filter(zone=zone).values_list("id", "content"))
        if set(present.values()) != set(addresses):
            edit_records(zone, Batch(deletes=list(present), posts=records), actor=SYSTEM)
        change.touch(EVERYTHING)  # its origin comes from the settings
