"""A backup's file: a zip of the manifest, pg_dump's output and, unless they were left out, the keys."""

import json
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import IO, Any, TypeVar, get_origin
from zipfile import BadZipFile, ZipFile

from selvedge.tls.files import move_for_good
from selvedge_deploy.errors import StackError

FORMAT = 1
MANIFEST, DUMP, KEYS = "manifest.json", "database.dump", "keys.json"
STANDARD_STREAM = Path("-")
MAX_JSON_BYTES = 16 << 20
NEWER = "was made by a newer Selvedge. Upgrade this one first."
# What zipfile raises for a broken header depends on which byte it is.
_DAMAGE = (BadZipFile, EOFError, KeyError, NotImplementedError, OSError, RuntimeError, ValueError, zlib.error)


@dataclass(frozen=True)
class Manifest:
    format: int
    version: str
    made_on: str
    platform_zone: str
    preview_domain: str
    has_keys: bool
    zones: int
    edges: list[str]
    migrations: list[str]
    # Encrypted secrets of the database, by which a restore tells beforehand whether it has the right keys.
    samples: list[str]

    def __str__(self) -> str:
        keys = "It holds the keys to its secrets: guard it." if self.has_keys else "It does not hold the keys."
        return (
            f"A backup of {self.platform_zone}, made on {self.made_on} by Selvedge {self.version}.\n"
            f"Zones: {self.zones:,}. Edges: {', '.join(self.edges) or 'none'}.\n{keys}"
        )


@dataclass(frozen=True)
class Keys:
    wrapping_keys: list[str]
    # By name, the text of the site's other files that hold secrets.
    files: dict[str, str]


Part = TypeVar("Part", Manifest, Keys)


@dataclass(frozen=True)
class Backup:
    name: str
    manifest: Manifest
    keys: Keys
    _zip: ZipFile

    def dump(self) -> IO[bytes]:
        return self._zip.open(DUMP)


@contextmanager
def writing(path: Path) -> Iterator[ZipFile]:
    """The file appears only once it is whole and on the disk. Only its owner can read it."""
    if path == STANDARD_STREAM and sys.stdout.isatty():
        raise StackError("A backup is not for a terminal. Redirect it, or name a file.")
    try:
        with ExitStack() as stack:
            yield stack.enter_context(
                ZipFile(sys.stdout.buffer if path == STANDARD_STREAM else stack.enter_context(_new_file(path)), "w")
            )
    except OSError as error:
        raise StackError(f"{path} cannot be written: {error.strerror}.") from None


@contextmanager
def _new_file(path: Path) -> Iterator[IO[bytes]]:
    if path.exists():
        raise StackError(f"{path} exists already. Name a new file.")
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as draft:
        try:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            move_for_good(Path(draft.name), path)
        finally:
            Path(draft.name).unlink(missing_ok=True)


def write_parts(archive: ZipFile, manifest: Manifest, keys: Keys, write_dump: Callable[[IO[bytes]], object]) -> None:
    """The manifest comes last. A failure still leaves a sound zip in a stream, which must not pass for a backup."""
    with archive.open(DUMP, "w", force_zip64=True) as dump:
        write_dump(dump)
    if manifest.has_keys:
        archive.writestr(KEYS, json.dumps(asdict(keys), indent=2))
    archive.writestr(MANIFEST, json.dumps(asdict(manifest), indent=2))


@contextmanager
def reading(path: Path) -> Iterator[Backup]:
    """Reads it through first, so that damage anywhere is found before anything relies on it."""
    name = "The input" if path == STANDARD_STREAM else str(path)
    with ExitStack() as stack:
        try:
            file = stack.enter_context(_seekable(path))
        except OSError as error:
            raise StackError(f"{name} cannot be read: {error.strerror}.") from None
        try:
            backup = _verified(name, stack.enter_context(ZipFile(file)))
        except _DAMAGE as error:
            raise StackError(f"{name} is damaged, or is no backup: {error}") from None
        yield backup


@contextmanager
def _seekable(path: Path) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() if path == STANDARD_STREAM else path.open("rb") as file:
        if path == STANDARD_STREAM:
            shutil.copyfileobj(sys.stdin.buffer, file)
        yield file


def _verified(name: str, archive: ZipFile) -> Backup:
    written = _json(archive, MANIFEST)
    if isinstance(written.get("format"), int) and written["format"] > FORMAT:
        raise StackError(f"{name} {NEWER}")
    manifest = _part(Manifest, written)
    keys = _part(Keys, _json(archive, KEYS)) if manifest.has_keys else Keys([], {})
    with archive.open(DUMP) as dump:
        while dump.read(1 << 20):  # its checksum is compared at the end
            pass
    return Backup(name, manifest, keys, archive)


def _json(archive: ZipFile, member: str) -> dict[str, Any]:
    if archive.getinfo(member).file_size > MAX_JSON_BYTES:
        raise ValueError(f"{member} has more than {MAX_JSON_BYTES >> 20} MiB")
    if not isinstance(content := json.loads(archive.read(member)), dict):
        raise ValueError(f"{member} is no JSON object")
    return content


def _part(kind: type[Part], content: dict[str, Any]) -> Part:
    for field in fields(kind):
        value = content.get(field.name)
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        expected: Any = get_origin(field.type) or field.type
        if not isinstance(value, expected) or not all(isinstance(item, str) for item in items):
            raise ValueError(f"its {field.name} is missing or malformed")
    return kind(**{field.name: content[field.name] for field in fields(kind)})
