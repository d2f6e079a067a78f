"""What members ask of the managed certificates. The workers do the rest."""

from collections.abc import Sequence
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet

from selvedge.api import sql
from selvedge.api.errors import Invalid
from selvedge.api.tasks import CERTIFICATE_QUEUE, wake_on_commit
from selvedge.changes.actors import Actor
from selvedge.changes.recording import OpenChange, changing, reload
from selvedge.tls import topics
from selvedge.tls.coverage import is_certifiable, is_wildcard
from selvedge.tls.hosts import clean_host_in
from selvedge.tls.models import AdvancedPack, CertificatePack, ManagedCertificate, PackType, ValidationMethod
from selvedge.tls.settings import UNIVERSAL_SSL
from selvedge.zones.actions.settings import change_settings
from selvedge.zones.models import Zone
from selvedge.zones.settings import read_setting

MAX_ADVANCED_PACKS = 100


def request_review(zone_id: UUID, names: Sequence[str] | None = None, *, retries: bool = False) -> None:
    """Has the workers look at the zone's packs now. `names` are newly proxied, if that is all that happened."""
    sql.run(
        "INSERT INTO tls_coveragereview (zone_id, names, retries) VALUES (%s, %s, %s)",
        *(zone_id, None if names is None else list(names), retries),
    )
    _wake(zone_id)


def set_universal_ssl(zone: Zone, is_on: bool, *, actor: Actor) -> None:
    with changing(zone, actor=actor) as change:
        change_settings(zone, {UNIVERSAL_SSL: is_on}, actor=actor)
        follow_universal_ssl(change, zone)


def follow_universal_ssl(change: OpenChange, zone: Zone) -> None:
    if read_setting(zone, UNIVERSAL_SSL):
        request_review(zone.id, retries=True)
    else:
        drop_universal_packs(change, zone.packs.all())


def drop_universal_packs(change: OpenChange, packs: QuerySet[CertificatePack]) -> None:
    universal = packs.filter(type=PackType.UNIVERSAL)
    stop_serving(change, ManagedCertificate.objects.filter(pack__in=universal))
    universal.delete()


def order_pack(zone: Zone, hosts: Sequence[str], method: str, *, actor: Actor) -> CertificatePack:
    with changing(zone, actor=actor) as change:
        if not zone.is_served:
            raise Invalid(f"Control of {zone.name} must be proved before it can have certificates.")
        if AdvancedPack.objects.filter(zone=zone).count() >= MAX_ADVANCED_PACKS:
            raise Invalid(f"A zone may have at most {MAX_ADVANCED_PACKS} advanced certificate packs.")
        cleaned = dict.fromkeys(_clean_host(zone, text, method, f"/hosts/{index}") for index, text in enumerate(hosts))
        if len(cleaned) > settings.ACME_MAX_NAMES:
            raise Invalid(f"A certificate may have at most {settings.ACME_MAX_NAMES} hosts.", pointer="/hosts")
        pack = AdvancedPack(zone=zone, type=PackType.ADVANCED, hosts=list(cleaned), validation_method=method)
        pack.save()
        change.created(pack)
        _wake(zone.id)
    return pack


def delete_pack(pack: CertificatePack, *, actor: Actor) -> None:
    if pack.type == PackType.UNIVERSAL:
        raise Invalid("A universal pack follows the proxied names. To be rid of it, turn Universal SSL off.")
    with changing(pack.zone, actor=actor) as change:
        advanced = AdvancedPack(id=pack.id)
        reload(advanced)
        stop_serving(change, ManagedCertificate.objects.filter(pack=pack))
        change.delete(advanced)


def _clean_host(zone: Zone, text: str, method: str, pointer: str) -> str:
    if not is_certifiable(host := clean_host_in(zone, text, pointer)):
        raise Invalid(f"{host} has an underscore, for which no certificate authority issues.", pointer=pointer)
    if is_wildcard(host) and method == ValidationMethod.HTTP:
        raise Invalid(f"{host} is a wildcard, which only the validation method txt can prove.", pointer=pointer)
    return host


def stop_serving(change: OpenChange, certificates: QuerySet[ManagedCertificate]) -> None:
    for certificate in certificates.only("key", "hosts"):
        change.touch(*topics.of_certificate(certificate))


def _wake(zone_id: UUID) -> None:
    wake_on_commit("certify", zone_id.hex, queue=CERTIFICATE_QUEUE)
