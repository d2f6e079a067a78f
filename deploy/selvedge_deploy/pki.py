"""The certificates of mutual TLS between workers and edges.

An edge's certificate allows server authentication only, and the workers' client authentication only, so a stolen edge
key cannot configure another edge.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from selvedge_deploy.errors import StackError
from selvedge_deploy.files import write_private

EDGE_NAME = re.compile(r"[a-z][a-z0-9.-]{0,62}")
LIFETIME = timedelta(days=3650)
CLOCK_SKEW = timedelta(hours=1)


@dataclass(frozen=True)
class Identity:
    """The PEM files of one side of a connection."""

    ca: Path
    certificate: Path
    key: Path


class Authority:
    """The authority kept in `folder`, made there on first use."""

    def __init__(self, folder: Path, name: str = "Selvedge fleet CA") -> None:
        self.folder = folder
        self.certificate = folder / "ca.pem"
        key_path = folder / "ca.key"
        if not self.certificate.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            key = ec.generate_private_key(ec.SECP256R1())
            draft = _draft(name, key, is_authority=True).issuer_name(_distinguished(name))
            _save(Identity(self.certificate, self.certificate, key_path), key, draft.sign(key, hashes.SHA256()))
        signing_key = serialization.load_pem_private_key(key_path.read_bytes(), password=None)
        if not isinstance(signing_key, ec.EllipticCurvePrivateKey):
            raise StackError(f"{key_path} is not an elliptic-curve key")
        self._key = signing_key
        self._subject = x509.load_pem_x509_certificate(self.certificate.read_bytes()).subject

    def issue_edge(self, name: str, folder: Path | None = None) -> Identity:
        """Write a new `<name>.pem` and `<name>.key`, by default beside the authority's own."""
        if name in ("ca", "workers") or not EDGE_NAME.fullmatch(name):
            raise StackError(f"An edge's name is a lower-case host name such as edge-1, not {name!r}.")
        return self._issue(name, ExtendedKeyUsageOID.SERVER_AUTH, folder or self.folder)

    def issue_workers(self, folder: Path | None = None) -> Identity:
        """Write a new `workers.pem` and `workers.key`, by default beside the authority's own."""
        return self._issue("workers", ExtendedKeyUsageOID.CLIENT_AUTH, folder or self.folder)

    def _issue(self, name: str, purpose: x509.ObjectIdentifier, folder: Path) -> Identity:
        key = ec.generate_private_key(ec.SECP256R1())
        certificate = (
            _draft(name, key, is_authority=False)
            .issuer_name(self._subject)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), critical=False)
            .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
            .add_extension(x509.ExtendedKeyUsage([purpose]), critical=False)
            .sign(self._key, hashes.SHA256())
        )
        identity = Identity(folder / "ca.pem", folder / f"{name}.pem", folder / f"{name}.key")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if identity.ca != self.certificate:
            write_private(identity.ca, self.certificate.read_bytes())
        _save(identity, key, certificate)
        return identity


def _distinguished(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _draft(name: str, key: ec.EllipticCurvePrivateKey, *, is_authority: bool) -> x509.CertificateBuilder:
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
        .subject_name(_distinguished(name))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - CLOCK_SKEW)
        .not_valid_after(now + LIFETIME)
        .add_extension(x509.BasicConstraints(ca=is_authority, path_length=0 if is_authority else None), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _save(identity: Identity, key: ec.EllipticCurvePrivateKey, certificate: x509.Certificate) -> None:
    pem = serialization.Encoding.PEM
    write_private(identity.key, key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    write_private(identity.certificate, certificate.public_bytes(pem))
