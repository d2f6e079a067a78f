"""How far a pack has come. Take the packs from `packs_of`, which fetches all that is read here."""

from collections.abc import Iterable
from enum import StrEnum

from django.db.models import QuerySet
from django.utils import timezone

from selvedge.tls.coverage import covers
from selvedge.tls.models import AcmeOrder, CertificatePack, ManagedCertificate
from selvedge.zones.models import Zone


class PackStatus(StrEnum):
    INITIALIZING = "initializing"
    PENDING_VALIDATION = "pending_validation"
    PENDING_ISSUANCE = "pending_issuance"
    PENDING_DEPLOYMENT = "pending_deployment"
    ACTIVE = "active"
    EXPIRED = "expired"


def packs_of(zone: Zone) -> QuerySet[CertificatePack]:
    return zone.packs.prefetch_related("certificates", "setbacks", "order__challenges").order_by("created_on", "pk")


def order_of(pack: CertificatePack) -> AcmeOrder | None:
    return getattr(pack, "order", None)


def certificate_status(certificate: ManagedCertificate) -> PackStatus:
    if certificate.expires_on <= timezone.now():
        return PackStatus.EXPIRED
    return PackStatus.ACTIVE if certificate.deployed_on else PackStatus.PENDING_DEPLOYMENT


def pack_status(pack: CertificatePack) -> PackStatus:
    """Active means that the edges, by their own word, serve every host. A renewal under way does not change that."""
    reached: list[PackStatus] = []
    for status in (PackStatus.ACTIVE, PackStatus.PENDING_DEPLOYMENT, PackStatus.EXPIRED):
        reached.append(status)
        if _is_covered(pack, (each for each in pack.certificates.all() if certificate_status(each) in reached)):
            return status
    if order := order_of(pack):
        return PackStatus.PENDING_ISSUANCE if order.key_id else PackStatus.PENDING_VALIDATION
    return PackStatus.PENDING_VALIDATION if pack.setbacks.all() else PackStatus.INITIALIZING


def problems_of(pack: CertificatePack) -> list[str]:
    return sorted({setback.problem for setback in pack.setbacks.all()})


def _is_covered(pack: CertificatePack, certificates: Iterable[ManagedCertificate]) -> bool:
    certified = {host for certificate in certificates for host in certificate.hosts}
    return all(covers(certified, host) for host in pack.hosts)
