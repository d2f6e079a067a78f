"""A certificate's facts, as the API and its messages give them."""

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.x509.oid import NameOID
from cryptography.x509.oid import SignatureAlgorithmOID as Algorithm

MAX_NAME_LENGTH = 100
# Cloudflare's spelling.
_SIGNATURES = {
    Algorithm.ECDSA_WITH_SHA256: "ECDSAWithSHA256",
    Algorithm.ECDSA_WITH_SHA384: "ECDSAWithSHA384",
    Algorithm.ECDSA_WITH_SHA512: "ECDSAWithSHA512",
    Algorithm.RSA_WITH_SHA256: "SHA256WithRSA",
    Algorithm.RSA_WITH_SHA384: "SHA384WithRSA",
    Algorithm.RSA_WITH_SHA512: "SHA512WithRSA",
    Algorithm.RSASSA_PSS: "RSAPSS",
    Algorithm.ED25519: "Ed25519",
    Algorithm.ED448: "Ed448",
}


def attribute_of(name: x509.Name, *oids: x509.ObjectIdentifier) -> str:
    """The first of these that it has. Anyone can write anything there, so it is cut to one short printable line."""
    text = next((str(found.value) for oid in oids for found in name.get_attributes_for_oid(oid)), "")
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text[:MAX_NAME_LENGTH])


def subject_of(certificate: x509.Certificate) -> str:
    return attribute_of(certificate.subject, NameOID.COMMON_NAME, NameOID.ORGANIZATION_NAME)


def issuer_of(certificate: x509.Certificate) -> str:
    return attribute_of(certificate.issuer, NameOID.ORGANIZATION_NAME, NameOID.COMMON_NAME)


def signature_of(certificate: x509.Certificate) -> str:
    algorithm = certificate.signature_algorithm_oid
    return _SIGNATURES.get(algorithm, algorithm.dotted_string)


def fingerprint_of(certificate: x509.Certificate) -> str:
    return certificate.fingerprint(hashes.SHA256()).hex()
