"""Making our own authorities, and signing with them."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID, uuid4

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from django.db import IntegrityError, transaction

from selvedge.changes.scopes import PLATFORM
from selvedge.tls.keys import keep_key, new_key, reveal_key
from selvedge.tls.models import Authority, Purpose
from selvedge.tls.signing import CLOCK_SKEW, PrivateKey, PublicKey, common_name, make_leaf, make_root

__all__ = ["CLOCK_SKEW", "authority_for", "common_name", "keep_authority", "sign"]

# Outlasts the 15 years that an origin's certificate may be asked for.
ROOT_LIFETIME = timedelta(days=40 * 365)
FOR_CLIENTS = (Purpose.WORKERS, Purpose.CLIENTS, Purpose.PULLS)


def authority_for(purpose: Purpose, owner_id: UUID = PLATFORM.id) -> Authority:
    """Made on first use. It is no change, since nobody would undo it."""
    if found := Authority.objects.filter(purpose=purpose, owner_id=owner_id).first():
        return found
    key = new_key()
    root = make_root(f"Selvedge {purpose.label} {uuid4().hex[:8]}", key, ROOT_LIFETIME)
    return keep_authority(purpose, owner_id, root, key)


def keep_authority(purpose: Purpose, owner_id: UUID, root: x509.Certificate, key: PrivateKey) -> Authority:
    """If there is one already, that one stays and is returned."""
    pem = root.public_bytes(Encoding.PEM).decode()
    try:
        with transaction.atomic():
            return Authority.objects.create(purpose=purpose, owner_id=owner_id, pem=pem, key=keep_key(key))
    except IntegrityError:
        return Authority.objects.get(purpose=purpose, owner_id=owner_id)


def sign(
    authority: Authority, public_key: PublicKey, subject: x509.Name, hosts: Sequence[str], lifetime: timedelta
) -> x509.Certificate:
    """A leaf that is good for the authority's purpose alone."""
    return make_leaf(
        authority.certificate,
        reveal_key(authority.key),
        public_key,
        subject=subject,
        hosts=hosts,
        lifetime=lifetime,
        is_for_clients=authority.purpose in FOR_CLIENTS,
    )
