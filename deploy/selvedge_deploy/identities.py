"""The files of the local stack's certificates. The authorities themselves are in the database."""

from cryptography import x509
from cryptography.fernet import InvalidToken

from selvedge.changes.actors import SYSTEM
from selvedge.changes.scopes import PLATFORM
from selvedge.fleet.models import Edge
from selvedge.tls.authorities import authority_for, keep_authority
from selvedge.tls.edge_files import write_identity
from selvedge.tls.files import Identity, write_private
from selvedge.tls.models import Purpose
from selvedge_deploy.errors import StackError
from selvedge_deploy.folder import DataFolder
from selvedge_deploy.pki import read_key


def publish_local_ca(folder: DataFolder) -> None:
    """An older folder has this authority's key in a file. Browsers may trust it, so it moves into the database."""
    key_file = folder.local_ca.with_suffix(".key")
    if key_file.exists() and folder.local_ca.exists():
        root = x509.load_pem_x509_certificate(folder.local_ca.read_bytes())
        keep_authority(Purpose.LOCAL, PLATFORM.id, root, read_key(key_file))
    folder.local_ca.parent.mkdir(mode=0o700, exist_ok=True)
    write_private(folder.local_ca, authority_for(Purpose.LOCAL).pem.encode())
    key_file.unlink(missing_ok=True)


def certify_edges(folder: DataFolder) -> dict[str, Identity]:
    """Each keeps its key from start to start, since its store's secrets are encrypted under it."""
    for of_an_older_folder in ("ca.key", "workers.key", "workers.pem"):
        (folder.fleet / of_an_older_folder).unlink(missing_ok=True)
    try:
        return {edge.name: write_identity(edge, folder.fleet, actor=SYSTEM) for edge in Edge.objects.order_by("name")}
    except InvalidToken:
        raise StackError(
            f"No key in {folder.path} opens its database's secrets. Put back state.json and {folder.key_file.name}."
        ) from None
