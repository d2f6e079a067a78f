"""The certificates of mutual TLS between workers and edges. An edge is known by its name and its key."""

import hashlib
from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.types import CertificatePublicKeyTypes
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from django.utils import timezone

from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing, reload
from selvedge.changes.scopes import PLATFORM
from selvedge.fleet.models import Edge
from selvedge.tls.authorities import authority_for, sign
from selvedge.tls.models import Purpose
from selvedge.tls.signing import PublicKey, common_name

EDGE_LIFETIME = timedelta(days=30)
# So early that an edge can be away for nearly the whole lifetime.
RENEW_EDGE_AFTER = timedelta(days=1)
READMITTED_FOR = timedelta(days=1)
WORKER_LIFETIME = timedelta(days=3)

_revocation_lists: list[Callable[[str], bool]] = []


def key_digest(key: CertificatePublicKeyTypes) -> str:
    return hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).hexdigest()


def register_revocations(lists_digest: Callable[[str], bool]) -> None:
    _revocation_lists.append(lists_digest)


def is_revoked(key: PublicKey) -> bool:
    return any(lists_digest(key_digest(key)) for lists_digest in _revocation_lists)


def certify_edge(edge: Edge, key: PublicKey, *, actor: Actor) -> x509.Certificate:
    """From now on the workers accept this key for the edge, and no other."""
    with changing(PLATFORM, actor=actor) as change:
        reload(edge)
        if is_revoked(key):
            raise Invalid(f"This key was revoked. Give {edge.name} a new one.")
        digest = key_digest(key)
        if digest != edge.key_digest or not edge.is_certified:
            change.happened("certify", edge, f"Certified the edge {edge.name}", name=edge.name, key_digest=digest)
        Edge.objects.filter(id=edge.id).update(key_digest=digest)
        certificate = _issue(edge, key)
        record_certificate(edge.id, certificate)
    return certificate


def readmit_edge(edge: Edge, *, actor: Actor) -> None:
    """Lets an edge whose certificate has expired connect with the same key, and so get a new one."""
    with changing(PLATFORM, actor=actor) as change:
        reload(edge)
        if not edge.key_digest:
            raise Invalid(f"{edge.name} has had no certificate from `selvedge manage certify_edge`.")
        if edge.is_certified:
            raise Invalid(f"The certificate of {edge.name} has not expired.")
        Edge.objects.filter(id=edge.id).update(certified_until=timezone.now() + READMITTED_FOR)
        change.happened("readmit", edge, f"Readmitted the edge {edge.name}", name=edge.name)


def renewal_for(edge_id: UUID, shown: x509.Certificate) -> x509.Certificate | None:
    """A successor to the certificate that an edge has shown, if one is due and the key is still that edge's."""
    key = shown.public_key()
    edge = Edge.objects.filter(id=edge_id, key_digest=key_digest(key)).first()
    if not (edge and edge.certified_until and edge.renewal_due_on and isinstance(key, PublicKey)):
        return None
    is_ours = shown.issuer == authority_for(Purpose.EDGES).certificate.subject
    is_latest = is_ours and shown.not_valid_after_utc >= edge.certified_until
    return None if is_latest and edge.renewal_due_on > timezone.now() else _issue(edge, key)


def record_certificate(edge_id: UUID, certificate: x509.Certificate) -> None:
    Edge.objects.filter(id=edge_id, key_digest=key_digest(certificate.public_key())).update(
        certified_until=certificate.not_valid_after_utc, renewal_due_on=timezone.now() + RENEW_EDGE_AFTER
    )


def reissue_fleet_certificates() -> None:
    """Each edge gets a new certificate as soon as it is connected, and its worker then makes a new key."""
    Edge.objects.filter(renewal_due_on__isnull=False).update(renewal_due_on=timezone.now())


def awaiting_renewal() -> list[str]:
    return list(Edge.objects.filter(renewal_due_on__lte=timezone.now()).order_by("name").values_list("name", flat=True))


def certify_worker(key: PublicKey) -> x509.Certificate:
    return sign(authority_for(Purpose.WORKERS), key, common_name("workers"), [], WORKER_LIFETIME)


def _issue(edge: Edge, key: PublicKey) -> x509.Certificate:
    return sign(authority_for(Purpose.EDGES), key, common_name(edge.name), [edge.name], EDGE_LIFETIME)
