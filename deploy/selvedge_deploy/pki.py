"""`selvedge certify`: one authority in files, whose certificates last ten years and do not renew themselves.

An edge's certificate allows server authentication only, and the workers' client authentication only, so a stolen edge
key cannot configure another edge.
"""

import re
from datetime import timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, load_pem_private_key

from selvedge.tls.files import Identity, private_pem, write_private
from selvedge.tls.signing import common_name, make_leaf, make_root
from selvedge_deploy.errors import StackError

EDGE_NAME = re.compile(r"[a-z][a-z0-9.-]{0,62}")
LIFETIME = timedelta(days=3650)


class Authority:
    """The authority kept in `folder`, made there on first use."""

    def __init__(self, folder: Path, name: str = "Selvedge fleet CA") -> None:
        self.folder = folder
        own = Identity.within(folder, "ca")
        self.certificate = own.certificate
        if not self.certificate.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            key = ec.generate_private_key(ec.SECP256R1())
            _save(own, key, make_root(name, key, LIFETIME))
        self._key = read_key(own.key)
        self._root = x509.load_pem_x509_certificate(self.certificate.read_bytes())

    def issue_edge(self, name: str, folder: Path | None = None) -> Identity:
        """Write a new `<name>.pem` and `<name>.key`, by default beside the authority's own."""
        if name in ("ca", "workers") or not EDGE_NAME.fullmatch(name):
            raise StackError(f"An edge's name is a lower-case host name such as edge-1, not {name!r}.")
        return self._issue(name, folder or self.folder, is_for_clients=False)

    def issue_workers(self, folder: Path | None = None) -> Identity:
        """Write a new `workers.pem` and `workers.key`, by default beside the authority's own."""
        return self._issue("workers", folder or self.folder, is_for_clients=True)

    def _issue(self, name: str, folder: Path, *, is_for_clients: bool) -> Identity:
        key = ec.generate_private_key(ec.SECP256R1())
        certificate = make_leaf(
            self._root,
            self._key,
            key.public_key(),
            subject=common_name(name),
            hosts=[name],
            lifetime=LIFETIME,
            is_for_clients=is_for_clients,
        )
        identity = Identity.within(folder, name)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if identity.ca != self.certificate:
            write_private(identity.ca, self.certificate.read_bytes())
        _save(identity, key, certificate)
        return identity


def read_key(path: Path) -> ec.EllipticCurvePrivateKey:
    key = load_pem_private_key(path.read_bytes(), password=None)
    if not isinstance(key, ec.EllipticCurvePrivateKey):
        raise StackError(f"{path} is not an elliptic-curve key")
    return key


def _save(identity: Identity, key: ec.EllipticCurvePrivateKey, certificate: x509.Certificate) -> None:
    write_private(identity.key, private_pem(key))
    write_private(identity.certificate, certificate.public_bytes(Encoding.PEM))
