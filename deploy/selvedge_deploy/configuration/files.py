"""A zone's file: reading it, and writing it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from selvedge_deploy.client import printable
from selvedge_deploy.configuration import shapes
from selvedge_deploy.configuration.nodes import MAX_FILE_BYTES, BadLine, Place, parse
from selvedge_deploy.configuration.sections import SECTIONS
from selvedge_deploy.errors import StackError

_SHAPE = shapes.Fields({"zone": str, **{section.name: section.shape for section in SECTIONS}})
_NEVER_FOLD = 1 << 30


class ZoneFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            with path.open("rb") as file:
                content = file.read(MAX_FILE_BYTES + 1)
            if len(content) > MAX_FILE_BYTES:
                raise StackError(f"{path}: A file may have at most {MAX_FILE_BYTES >> 20} MiB.")
            self._root = parse(content)
            self.sections: dict[str, Any] = shapes.read(self._root, _SHAPE, "The file")
        except OSError as error:
            raise StackError(f"{path}: {error.strerror}.") from None
        except BadLine as fault:
            raise StackError(f"{path}, {printable(str(fault))}") from None
        self.zone: str | None = self.sections.pop("zone", None)

    def refusal(self, place: Place, message: str) -> StackError:
        return StackError(f"{self._path}, line {self._root.line_of(place)}: {message}")


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    """The library quotes what YAML 1.1 would misread. The pattern adds what only our reader or YAML 1.2 would."""
    style = "|" if "\n" in text else "'" if re.fullmatch(r"(?i)true|false|[-+]?[0-9.]*[0-9](e[0-9]+)", text) else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text)


def as_yaml(document: Mapping[str, Any]) -> str:
    """With a blank line between sections."""
    return "\n".join(
        yaml.dump({key: value}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_NEVER_FOLD)
        for key, value in document.items()
    )
