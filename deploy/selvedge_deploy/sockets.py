"""Unix sockets for the private servers."""

import socket
import tempfile
from pathlib import Path


def make_socket_folder() -> Path:
    """A new folder in which each server keeps a private folder for its socket. The caller removes it.

    A socket's path is at most 107 bytes, and PostgreSQL's user must be able to walk it. Neither the data folder nor
    $TMPDIR promises that.
    """
    folder = Path(tempfile.mkdtemp(prefix="selvedge-", dir="/tmp"))
    folder.chmod(0o711)
    return folder


def accepts_connections(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0
