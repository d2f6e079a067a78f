"""Making our own authorities, and signing with them."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from django.db import IntegrityError, transaction
from django.utils import timezone

from selvedge.changes.scopes import PLATFORM
from selvedge.tls.keys import PublicKey, keep_key, new_key, reveal_key
from selvedge.tls.models import Authority, Purpose

# Outlasts the 15 years that an origin's certificate may be asked for.
ROOT_LIFETIME = timedelta(days=40 * 365)
CLOCK_SKEW = timedelta(hours=1)
MAX_COMMON_NAME = 64
FOR_CLIENTS = (Purpose.WORKERS, Purpose.CLIENTS, Purpose.PULLS)


def authority_for(purpose: Purpose, owner_id: UUID = PLATFORM.id) -> Authority:
    """Made on first use. It is no change, since nobody would undo it."""
    if found := Authority.objects.filter(purpose=purpose, owner_id=owner_id).first():
        return found
    key, authority = new_key(), Authority(purpose=purpose, owner_id=owner_id)
    name = common_name(f"Selvedge {purpose.label} {authority.id.hex[:8]}")
    root = _draft(name, key.public_key(), ROOT_LIFETIME, is_authority=True).issuer_name(name).sign(key, hashes.SHA256())
    try:
        with transaction.atomic():
            authority.pem, authority.key = root.public_bytes(Encoding.PEM).decode(), keep_key(key)
            authority.save(force_insert=True)
    except IntegrityError:
        return Authority.objects.get(purpose=purpose, owner_id=owner_id)
    return authority


def sign(
    authority: Authority, public_key: PublicKey, subject: x509.Name, hosts: Sequence[str], lifetime: timedelta
) -> x509.Certificate:
    """A leaf that is good for the authority's purpose alone."""
    key = reveal_key(authority.key)
    usage = ExtendedKeyUsageOID.CLIENT_AUTH if authority.purpose in FOR_CLIENTS else ExtendedKeyUsageOID.SERVER_AUTH
    draft = (
        _draft(subject, public_key, lifetime, is_authority=False)
        .issuer_name(authority.certificate.subject)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(key.public_key()), critical=False)
        .add_extension(x509.ExtendedKeyUsage([usage]), critical=False)
    )
    if hosts:
        draft = draft.add_extension(x509.SubjectAlternativeName(map(x509.DNSName, hosts)), critical=False)
    return draft.sign(key, hashes.SHA256())


def common_name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text[:MAX_COMMON_NAME])])


def _draft(subject: x509.Name, key: PublicKey, lifetime: timedelta, *, is_authority: bool) -> x509.CertificateBuilder:
    now = timezone.now()
    usage = x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=is_authority,
        crl_sign=is_authority,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .public_key(key)
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - CLOCK_SKEW)
        .not_valid_after(now + lifetime)
        .add_extension(x509.BasicConstraints(ca=is_authority, path_length=0 if is_authority else None), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key), critical=False)
    )
