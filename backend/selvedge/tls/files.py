"""Files that hold secrets or that other programs watch. Needs no database."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from selvedge.tls.signing import PrivateKey


@dataclass(frozen=True)
class Identity:
    """The PEM files of one side of a connection. `ca` vouches for the other side."""

    ca: Path
    certificate: Path
    key: Path

    @classmethod
    def within(cls, folder: Path, name: str) -> Self:
        return cls(folder / "ca.pem", folder / f"{name}.pem", folder / f"{name}.key")


def private_pem(key: PrivateKey) -> bytes:
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())


def write_private(path: Path, content: bytes, *, owned_like: Path | None = None) -> None:
    """Replace `path` in one step that outlasts a crash, so that nobody reads half of it. Only its owner can read it."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as draft:
        if owned_like and os.geteuid() == 0:
            model = owned_like.stat()
            os.fchown(draft.fileno(), model.st_uid, model.st_gid)
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())
    move_for_good(Path(draft.name), path)


def move_for_good(draft: Path, path: Path) -> None:
    """A rename outlasts a crash only once its folder is on the disk."""
    draft.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
