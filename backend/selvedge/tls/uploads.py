"""From what a member uploaded to a key and its chain in order, or to the reason why not."""

from collections.abc import Sequence
from typing import NamedTuple

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.hazmat.primitives.serialization import Encoding

from selvedge.api.errors import Invalid
from selvedge.tls.describing import subject_of
from selvedge.tls.fitness import issuer_fault, key_fault, leaf_fault, public_key_of
from selvedge.tls.keys import PrivateKey, PublicKey
from selvedge.tls.pasted import MALFORMED, MAX_BLOCKS, Paste, as_sent, read_paste

MAX_ISSUERS = 8
MAX_CHAIN_BYTES = 48 << 10
CERTIFICATE, PRIVATE_KEY, CSR = "/certificate", "/private_key", "/csr"


class Upload(NamedTuple):
    # The leaf, and then its issuers without the root.
    chain: list[x509.Certificate]
    key: PrivateKey
    # What the member should know about the chain.
    notes: list[str]
    # The certificates in the member's own layout. Never holds a key.
    text: str


class SigningRequest(NamedTuple):
    key: PublicKey
    parsed: x509.CertificateSigningRequest
    # In the member's own layout. Never holds a key.
    text: str


def read_upload(
    certificate: str,
    private_key: str,
    usage: x509.ObjectIdentifier,
    *,
    former_key: PrivateKey | None = None,
    former_issuers: Sequence[x509.Certificate] = (),
) -> Upload:
    """Either text may hold anything. `former_key` serves if neither has a key, and `former_issuers` likewise."""
    first, second = read_paste(certificate, CERTIFICATE), read_paste(private_key, PRIVATE_KEY)
    certificates = list(dict.fromkeys(first.certificates + second.certificates))
    if not certificates:
        raise _no_certificate(first)
    if len(certificates) > MAX_BLOCKS:
        raise Invalid(f"This has more than {MAX_BLOCKS} certificates. Give only one chain.", pointer=CERTIFICATE)
    keys = second.keys or first.keys
    if not keys and former_key and not private_key:
        keys = [former_key]
    key = _only_key(keys)
    leaf = _leaf_for(key, certificates, usage)
    others = [each for each in certificates if each != leaf]
    if not others and any(_has_signed(each, leaf) and not issuer_fault(each) for each in former_issuers):
        others = list(former_issuers)
    chain, notes = _chain_from(leaf, others)
    tidy = "".join(each.public_bytes(Encoding.PEM).decode() for each in first.certificates or chain)
    return Upload(chain, key, notes, as_sent(certificate, tidy))


def read_request(text: str) -> SigningRequest:
    paste = read_paste(text, CSR)
    if len(requests := list(dict.fromkeys(paste.requests))) != 1:
        raise Invalid("Give one signing request, which begins with -----BEGIN CERTIFICATE REQUEST-----.", pointer=CSR)
    request = requests[0]
    try:
        fault = key_fault(key := request.public_key())
        is_signed = not fault and request.is_signature_valid
    except MALFORMED:
        raise Invalid("The signing request is damaged, or its kind of key is not supported.", pointer=CSR) from None
    if fault:
        raise Invalid(f"The request's key {fault}.", pointer=CSR)
    if not is_signed:
        raise Invalid("The request's signature is wrong, or weaker than SHA-256. Make it again.", pointer=CSR)
    if len(request.public_bytes(Encoding.DER)) > MAX_CHAIN_BYTES:
        raise Invalid(f"A signing request may have at most {MAX_CHAIN_BYTES >> 10} KiB.", pointer=CSR)
    assert isinstance(key, PublicKey)
    return SigningRequest(key, request, as_sent(text, request.public_bytes(Encoding.PEM).decode()))


def _no_certificate(paste: Paste) -> Invalid:
    if paste.requests:
        return Invalid("This is a signing request. Upload the certificate that was issued for it.", pointer=CERTIFICATE)
    return Invalid("There is no certificate here. One begins with -----BEGIN CERTIFICATE-----.", pointer=CERTIFICATE)


def _only_key(keys: Sequence[PrivateKeyTypes]) -> PrivateKey:
    if not keys:
        raise Invalid("There is no private key here. One begins with -----BEGIN PRIVATE KEY-----.", pointer=PRIVATE_KEY)
    key = keys[0]
    if any(other.public_key() != key.public_key() for other in keys[1:]):
        raise Invalid("There are several private keys here. Give only the certificate's own.", pointer=PRIVATE_KEY)
    if fault := key_fault(key.public_key()):
        raise Invalid(f"The private key {fault}.", pointer=PRIVATE_KEY)
    assert isinstance(key, PrivateKey)
    try:
        return key.private_numbers().private_key() if isinstance(key, rsa.RSAPrivateKey) else key
    except ValueError:
        raise Invalid("The private key is damaged: its numbers do not fit together.", pointer=PRIVATE_KEY) from None


def _leaf_for(key: PrivateKey, among: Sequence[x509.Certificate], usage: x509.ObjectIdentifier) -> x509.Certificate:
    """A file may still hold the certificates that this key had before."""
    if not (matching := [each for each in among if key.public_key() == public_key_of(each)]):
        raise Invalid("The private key does not match the certificate.", pointer=PRIVATE_KEY)
    leaf = max(matching, key=lambda each: (not leaf_fault(each, usage), each.not_valid_after_utc))
    if fault := leaf_fault(leaf, usage):
        raise Invalid(f"The certificate {fault}.", pointer=CERTIFICATE)
    return leaf


def _chain_from(leaf: x509.Certificate, others: list[x509.Certificate]) -> tuple[list[x509.Certificate], list[str]]:
    """Follows every path upwards, since clients differ in which cross-signature they need."""
    chain, notes = [leaf], []
    for certificate in chain:
        issuers = [each for each in others if _has_signed(each, certificate)]
        others = [each for each in others if each not in issuers]
        # A client that trusts a root has it already.
        faults = {each: issuer_fault(each) for each in issuers if not _is_root(each)}
        chain += [each for each, fault in faults.items() if not fault]
        _require_short(chain)
        unfit = [f"The issuer {subject_of(each)!r} {fault}" for each, fault in faults.items() if fault]
        if certificate == leaf and issuers and len(unfit) == len(issuers):
            raise Invalid(f"{unfit[0]}.", pointer=CERTIFICATE)
        if certificate == leaf and not issuers and not _is_root(leaf):
            notes.append("The certificate's issuer was not included. Unless that is a root, clients will need it.")
        notes += [f"{fault}, and was left out." for fault in unfit]
    notes += [f"{subject_of(each)!r} is no part of the chain, and was left out." for each in others]
    return chain, notes


def _require_short(chain: Sequence[x509.Certificate]) -> None:
    if len(chain) > 1 + MAX_ISSUERS or sum(len(each.public_bytes(Encoding.DER)) for each in chain) > MAX_CHAIN_BYTES:
        raise Invalid(
            f"A chain may have at most {MAX_ISSUERS} issuers and {MAX_CHAIN_BYTES >> 10} KiB.", pointer=CERTIFICATE
        )


def _is_root(certificate: x509.Certificate) -> bool:
    return _has_signed(certificate, certificate)


def _has_signed(issuer: x509.Certificate, certificate: x509.Certificate) -> bool:
    if issuer.subject != certificate.issuer or public_key_of(issuer) is None:
        return False
    try:
        certificate.verify_directly_issued_by(issuer)
    except InvalidSignature:
        return False
    except MALFORMED:
        # Old roots are signed with SHA-1, which is no longer verified, and CAs encode one name in several ways.
        return True
    return True
