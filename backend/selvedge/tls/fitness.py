"""What the edges and their peers demand of keys and certificates. Each fault reads on from the name of what has it."""

import ssl
from datetime import datetime
from typing import TypeVar

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from cryptography.x509.oid import ExtendedKeyUsageOID, ExtensionOID, PublicKeyAlgorithmOID
from django.utils import timezone

from selvedge.tls.pasted import MALFORMED

MIN_RSA_BITS, MAX_RSA_BITS = 2048, 4096
MIN_CURVE_BITS = 224
MIN_DIGEST_BYTES = 28
MAX_CERTIFICATE_BYTES = 32 << 10
SUPPORTED = f"Use ECDSA on P-256 or P-384, or RSA of {MIN_RSA_BITS:,} to {MAX_RSA_BITS:,} bits"

Extension = TypeVar("Extension", bound=x509.ExtensionType)


def key_fault(key: object) -> str:
    match key:
        case rsa.RSAPublicKey() if not MIN_RSA_BITS <= key.key_size <= MAX_RSA_BITS:
            verdict = "too weak" if key.key_size < MIN_RSA_BITS else "too slow"
            return f"is RSA of {key.key_size:,} bits, which is {verdict}. {SUPPORTED}"
        case rsa.RSAPublicKey() | ec.EllipticCurvePublicKey(curve=ec.SECP256R1() | ec.SECP384R1()):
            return ""
        case ec.EllipticCurvePublicKey():
            return f"is on the curve {key.curve.name}, which is not supported. {SUPPORTED}"
    return f"is {type(key).__name__.removesuffix('PublicKey')}, which is not supported. {SUPPORTED}"


def leaf_fault(leaf: x509.Certificate, usage: x509.ObjectIdentifier) -> str:
    if fault := _fault_of_any(leaf):
        return fault
    if leaf.public_key_algorithm_oid == PublicKeyAlgorithmOID.RSASSA_PSS:
        return f"is for a key that is limited to RSA-PSS, which is not supported. {SUPPORTED}"
    if isinstance(key := leaf.public_key(), ec.EllipticCurvePublicKey) and (
        key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo) not in leaf.tbs_certificate_bytes
    ):
        return "spells out its curve or compresses its key, and clients accept neither"
    if (usages := _extension(leaf, x509.ExtendedKeyUsage)) and usage not in usages:
        side = "server" if usage == ExtendedKeyUsageOID.SERVER_AUTH else "client"
        return f"is not meant for a TLS {side}: its extended key usage lacks {side}Auth"
    if (key_usage := _extension(leaf, x509.KeyUsage)) and not key_usage.digital_signature:
        return "may not sign handshakes: its key usage lacks digitalSignature"
    if _extension(leaf, x509.TLSFeature) and usage == ExtendedKeyUsageOID.SERVER_AUTH:
        return "demands OCSP stapling (Must-Staple), which the edges do not do"
    if any(extension.oid == ExtensionOID.PRECERT_POISON for extension in leaf.extensions):
        return "is a precertificate from a transparency log, which no client accepts"
    return ""


def issuer_fault(issuer: x509.Certificate) -> str:
    key = issuer.public_key()
    least = MIN_CURVE_BITS if isinstance(key, ec.EllipticCurvePublicKey) else MIN_RSA_BITS
    if (bits := getattr(key, "key_size", least)) < least:  # Edwards keys have no size to choose
        return f"has a key of {bits:,} bits, which is too weak"
    return _fault_of_any(issuer)


def public_key_of(certificate: x509.Certificate) -> object:
    """None if it is of no kind that we know."""
    try:
        return certificate.public_key()
    except MALFORMED:
        return None


def openssl_reads(certificate: x509.Certificate) -> bool:
    """It is stricter than `cryptography`, and an edge refuses a whole zone for a certificate that it cannot read."""
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=certificate.public_bytes(Encoding.DER))
    except ssl.SSLError:
        return False
    return True


def _fault_of_any(certificate: x509.Certificate) -> str:
    now = timezone.now()
    if certificate.not_valid_after_utc <= now:
        return f"expired on {_moment(certificate.not_valid_after_utc)}"
    if certificate.not_valid_before_utc > now:
        return f"is not valid until {_moment(certificate.not_valid_before_utc)}"
    if len(certificate.public_bytes(Encoding.DER)) > MAX_CERTIFICATE_BYTES:
        return f"is larger than {MAX_CERTIFICATE_BYTES >> 10} KiB"
    if not openssl_reads(certificate):
        return "is not well formed: OpenSSL cannot read it"
    try:
        digest = certificate.signature_hash_algorithm
    except UnsupportedAlgorithm:
        return (
            f"is signed with an algorithm that is not supported ({certificate.signature_algorithm_oid.dotted_string})"
        )
    if digest and digest.digest_size < MIN_DIGEST_BYTES:
        return f"is signed with {digest.name.upper()}, which is too weak"
    return ""


def _extension(certificate: x509.Certificate, kind: type[Extension]) -> Extension | None:
    return next((each.value for each in certificate.extensions if isinstance(each.value, kind)), None)


def _moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d at %H:%M} UTC"
