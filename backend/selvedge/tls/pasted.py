"""Finding keys, certificates and signing requests in text as people paste it. Each is known by its content."""

import binascii
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.hazmat.primitives.serialization import load_der_private_key, pkcs7

from selvedge.api.errors import Invalid

MAX_PASTE = 256 << 10
MAX_BLOCKS = 40

# Word processors turn hyphens into dashes.
_DASHES = r"[-\u2010-\u2015\u2212]"
_BOUNDARY = re.compile(rf"{_DASHES} ?(BEGIN|END)\s([A-Z0-9#\s]{{1,40}}){_DASHES}{{1,8}}")
# Other blocks, such as parameters, revocation lists and a mail's own marks, are text like any other.
_WANTED_LABEL = re.compile(r"(?!PGP).*(CERTIFICATE|KEY|PKCS|CMS)")
# Tells a block from instructions that mention its boundaries. DER starts with these letters.
_ENCODED = re.compile(r"\A\W*M[A-I]|[A-Za-z0-9+/]{48}")
_ESCAPED_PLUS = re.compile(r"\\{1,2}u002[bB]")
_ESCAPED_BREAK = re.compile(r"\\{1,2}[rnt]")
# With what mail, spreadsheets, source code and web pages put around lines.
_LAYOUT = re.compile(rf"[\s>\"',;\\\ufeff\u200b-\u200d\u2060\u00ad\u2018-\u201d]|{_DASHES}")
_PASSPHRASE = "The private key has a passphrase. Remove it with `openssl pkey -in key.pem`, and upload the result."
_UNSUPPORTED = "This kind of key is not supported. Use ECDSA on P-256 or P-384, or RSA."
# Its two object identifiers. Merely loading such a key may test large primes.
_DIFFIE_HELLMAN = (bytes.fromhex("2a864886f70d010301"), bytes.fromhex("2a8648ce3e0201"))
_PKCS12_VERSION = bytes.fromhex("020103")
_PKCS12 = "This is a PKCS#12 file. Convert it with `openssl pkcs12 -nodes -in file.pfx`, and upload the result."
_OPENSSH = "This key is in OpenSSH's format. Convert it with `ssh-keygen -p -m PKCS8 -f key`."
# What `cryptography` raises for content that is not well formed.
MALFORMED = (
    ValueError,
    TypeError,
    UnsupportedAlgorithm,
    x509.InvalidVersion,
    x509.DuplicateExtension,
    x509.UnsupportedGeneralNameType,
)


@dataclass
class Paste:
    certificates: list[x509.Certificate] = field(default_factory=list)
    requests: list[x509.CertificateSigningRequest] = field(default_factory=list)
    # An RSA key's numbers are not checked yet, which takes minutes for one that is large enough.
    keys: list[PrivateKeyTypes] = field(default_factory=list)


def read_paste(text: str, pointer: str) -> Paste:
    """A block that cannot be read is refused, since it may be a part of the chain."""
    paste, has_public_key = Paste(), False
    try:
        for number, (label, body) in enumerate(_blocks(text), start=1):
            if number > MAX_BLOCKS:
                raise Invalid(f"This has more than {MAX_BLOCKS} PEM blocks. Give only the certificate's own chain.")
            if label.endswith("PUBLIC KEY"):
                has_public_key = True
            elif not _take(paste, label, body):
                damaged = f"The {label} block (number {number}) is damaged. Copy it again, whole."
                raise Invalid(_OPENSSH if label.startswith("OPENSSH") else damaged)
        if has_public_key and paste == Paste():
            raise Invalid("This is a public key, which is neither a certificate nor a private key.")
    except Invalid as refusal:
        refusal.pointer = pointer
        raise
    return paste


def as_sent(text: str, tidy: str) -> str:
    """`text`, provided that it holds no more than the PEM `tidy` does, and so no key. Otherwise `tidy`.

    Terraform compares what it reads back with what it sent, and replaces the certificate if they differ.
    """
    bare = text.replace(" NEW CERTIFICATE REQUEST-", " CERTIFICATE REQUEST-")
    return text if len(text) < 2 * len(tidy) and "".join(bare.split()) == "".join(tidy.split()) else tidy


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Labels and bodies. Without any boundary the text may be base64, of DER or of a whole PEM file."""
    text = _ESCAPED_BREAK.sub("\n", _ESCAPED_PLUS.sub("+", text))
    if not _BOUNDARY.search(text):
        decoded = _decoded(text)
        if b"-----BEGIN " in decoded:
            text = decoded.decode("latin-1")
        elif _take(Paste(), "", text):
            yield "", text
    for before, after in pairwise([None, *_BOUNDARY.finditer(text), None]):
        body = text[before.end() if before else 0 : after.start() if after else None]
        begun, ended = _label(before, "BEGIN"), _label(after, "END")
        if not ((begun or ended) and _ENCODED.search(body)):
            continue
        if not (begun and ended):
            raise Invalid(f"A {begun or ended} block has no {'END' if begun else 'BEGIN'} line. Copy it again, whole.")
        yield begun, body


def _label(boundary: re.Match[str] | None, side: str) -> str:
    """Empty unless it is that side of a block that is wanted."""
    label = " ".join(boundary[2].split()) if boundary and boundary[1] == side else ""
    return label if _WANTED_LABEL.match(label) else ""


def _decoded(body: str) -> bytes:
    try:
        return b64decode(_LAYOUT.sub("", body), validate=True)
    except (binascii.Error, ValueError):
        return b""


def _take(paste: Paste, label: str, body: str) -> bool:
    if "ENCRYPTED" in label or "Proc-Type:" in body:
        raise Invalid(_PASSPHRASE)
    der = _decoded(body)
    if label == "TRUSTED CERTIFICATE":  # OpenSSL's own remarks follow it
        der = der[: 4 + int.from_bytes(der[2:4])]
    with suppress(*MALFORMED):
        paste.certificates.append(_parsed_whole(x509.load_der_x509_certificate(der)))
        return True
    with suppress(*MALFORMED):
        paste.requests.append(x509.load_der_x509_csr(der))
        return True
    with suppress(*MALFORMED):
        paste.certificates += [_parsed_whole(each) for each in pkcs7.load_der_pkcs7_certificates(der)]
        return True
    if der[4:7] == _PKCS12_VERSION:
        raise Invalid(_PKCS12)
    if any(algorithm in der[:32] for algorithm in _DIFFIE_HELLMAN):
        raise Invalid(_UNSUPPORTED)
    try:
        paste.keys.append(load_der_private_key(der, None, unsafe_skip_rsa_key_validation=True))
    except TypeError:
        raise Invalid(_PASSPHRASE) from None
    except UnsupportedAlgorithm:
        raise Invalid(_UNSUPPORTED) from None
    except ValueError:
        return False
    return True


def _parsed_whole(certificate: x509.Certificate) -> x509.Certificate:
    """These parts are parsed on first use, which must not be the first to find a fault."""
    try:
        _ = certificate.subject, certificate.issuer, certificate.extensions, certificate.not_valid_after_utc
    except MALFORMED:
        raise Invalid(
            "A certificate has a name or an extension that cannot be read, such as text in Latin-1."
        ) from None
    return certificate
