"""The certificates that our own authorities make. Needs no database."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

PrivateKey = ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey
PublicKey = ec.EllipticCurvePublicKey | rsa.RSAPublicKey

CLOCK_SKEW = timedelta(hours=1)
MAX_COMMON_NAME = 64


def common_name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text[:MAX_COMMON_NAME])])


def make_root(name: str, key: PrivateKey, lifetime: timedelta) -> x509.Certificate:
    subject = common_name(name)
    draft = _draft(subject, key.public_key(), lifetime, is_authority=True)
    return draft.issuer_name(subject).sign(key, hashes.SHA256())


def make_leaf(
    root: x509.Certificate,
    root_key: PrivateKey,
    public_key: PublicKey,
    *,
    subject: x509.Name,
    hosts: Sequence[str],
    lifetime: timedelta,
    is_for_clients: bool,
) -> x509.Certificate:
    """Good for one side of a connection only."""
    usage = ExtendedKeyUsageOID.CLIENT_AUTH if is_for_clients else ExtendedKeyUsageOID.SERVER_AUTH
    draft = (
        _draft(subject, public_key, lifetime, is_authority=False)
        .issuer_name(root.subject)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(root_key.public_key()), critical=False)
        .add_extension(x509.ExtendedKeyUsage([usage]), critical=False)
    )
    if hosts:
        draft = draft.add_extension(x509.SubjectAlternativeName(map(x509.DNSName, hosts)), critical=False)
    return draft.sign(root_key, hashes.SHA256())


def _draft(subject: x509.Name, key: PublicKey, lifetime: timedelta, *, is_authority: bool) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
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
