"""Sockets of the servers that we start."""

import http.client
import socket
import tempfile
from contextlib import closing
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


def answers_http(port: int, path: str) -> bool:
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
        try:
            connection.request("GET", path)
            response = connection.getresponse()
            response.read()
            return response.status == http.HTTPStatus.OK
        except (OSError, http.client.HTTPException):
            return False
