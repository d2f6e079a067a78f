"""Which files make a rule set, and their lines."""

import codecs
import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from selvedge_workers.managed.errors import SourceError

OWN_RULES = Path(__file__).parent / "rules"
MAX_FILE_BYTES = 8 << 20
DEBIAN_INDEX = "owasp-crs.load"


@dataclass(frozen=True)
class Source:
    # In the order in which ModSecurity would include them.
    files: list[Path]

    def fingerprint(self) -> str:
        """Of the files, and of the lists of phrases beside them."""
        lists = sorted(path for folder in {file.parent for file in self.files} for path in folder.glob("*.data"))
        digest = hashlib.sha256()
        for path in (*self.files, *lists):
            digest.update(hashlib.sha256(bytes(path)).digest() + hashlib.sha256(_read(path)).digest())
        return digest.hexdigest()


def virtual_patches() -> Source:
    return Source([OWN_RULES / "patches.conf"])


def core_rule_set(folder: Path) -> Source:
    """`folder` is laid out as Debian's package is, or as an unpacked release."""
    if not (rules := _matching(folder / "rules/*.conf")):
        raise SourceError(f"There is no Core Rule Set in {folder}: no file matches rules/*.conf.")
    if empty := next((path for path in rules if not _read(path)), None):
        raise SourceError(f"{empty} is empty, as a failed copy leaves a file. Restore it or remove it.")
    index = folder / DEBIAN_INDEX
    return Source([OWN_RULES / "bodies.conf", *(_included_by(index) if index.exists() else _of_release(folder))])


def _of_release(folder: Path) -> list[Path]:
    setup = "crs-setup.conf" if (folder / "crs-setup.conf").exists() else "crs-setup.conf.example"
    later = ("plugins/*-config.conf", "plugins/*-before.conf", "rules/*.conf", "plugins/*-after.conf")
    return [folder / setup, *(path for pattern in later for path in _matching(folder / pattern))]


def _included_by(index: Path) -> list[Path]:
    files: list[Path] = []
    for line in read_lines(index):
        if found := re.fullmatch(r'Include(Optional)?\s+"?([^"]+)"?', line.strip(), re.IGNORECASE):
            pattern = index.parent / found[2]
            files += _matching(pattern) or ([] if found[1] else [pattern])
    return files


def _matching(pattern: Path) -> list[Path]:
    """Editors and macOS leave hidden files beside the real ones."""
    return sorted(path for path in pattern.parent.glob(pattern.name) if not path.name.startswith("."))


def read_lines(path: Path) -> list[str]:
    """Rules are about bytes, so each character here stands for one byte."""
    content = _read(path).removeprefix(codecs.BOM_UTF8)
    if b"\0" in content:
        raise SourceError(f"{path} has NUL bytes, as UTF-16 has. Save it as UTF-8.")
    return [line.decode("latin-1") for line in content.splitlines()]


def to_bytes(text: str) -> bytes:
    return text.encode("latin-1")


def for_people(text: str) -> str:
    return to_bytes(text).decode(errors="replace")


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SourceError(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > MAX_FILE_BYTES:
        raise SourceError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB.")
    return content
