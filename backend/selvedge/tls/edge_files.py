"""The three PEM files with which an edge starts."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.fleet.models import Edge
from selvedge.tls.actions.edges import certify_edge, is_revoked
from selvedge.tls.authorities import authority_for
from selvedge.tls.files import Identity, private_pem, write_private
from selvedge.tls.keys import new_key
from selvedge.tls.models import Purpose
from selvedge.tls.signing import PublicKey

_READERS: list[Callable[[bytes], object]] = [
    serialization.load_pem_public_key,
    lambda pem: x509.load_pem_x509_csr(pem).public_key(),
    lambda pem: x509.load_pem_x509_certificate(pem).public_key(),
    lambda pem: serialization.load_pem_private_key(pem, None).public_key(),
]


def write_identity(
    edge: Edge, folder: Path, key_file: Path | None = None, *, file_name: str = "", actor: Actor
) -> Identity:
    """Certifies the key in `key_file`, or else the one in the folder, which is made if it is missing or revoked."""
    identity = Identity.within(folder, file_name or edge.name)
    if identity.certificate == identity.ca:
        raise Invalid("The certificate of an edge called ca would overwrite ca.pem. Give the edge another name.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not key_file and (not identity.key.exists() or is_revoked(_public_key_in(identity.key))):
        write_private(identity.key, private_pem(new_key()))
    key = _public_key_in(key_file or identity.key)
    # First, so that a folder that cannot be written leaves the edge's present key in force.
    write_private(identity.ca, authority_for(Purpose.WORKERS).pem.encode())
    write_private(identity.certificate, certify_edge(edge, key, actor=actor).public_bytes(serialization.Encoding.PEM))
    return identity


def fit_for_an_edge(key: object) -> PublicKey | None:
    if isinstance(key, ec.EllipticCurvePublicKey) and key.curve.name in ("secp256r1", "secp384r1"):
        return key
    return key if isinstance(key, rsa.RSAPublicKey) and key.key_size >= 2048 else None


def _public_key_in(path: Path) -> PublicKey:
    pem = path.read_bytes()
    for read in _READERS:
        with suppress(ValueError, TypeError, UnsupportedAlgorithm):
            if key := fit_for_an_edge(read(pem)):
                return key
            raise Invalid(f"The key in {path} is neither ECDSA on P-256 or P-384, nor RSA of 2,048 bits or more.")
    raise Invalid(f"{path} holds no public key, certificate request, certificate or unencrypted key in PEM.")
