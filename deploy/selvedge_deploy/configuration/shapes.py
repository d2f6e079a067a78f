"""What a file may hold. The API ignores a field that it does not know, so a typo has to be caught here."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from selvedge_deploy.configuration.nodes import BadLine, Node

_NULLS = ("", "~", "null", "Null", "NULL")
SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,18}")


@dataclass(frozen=True)
class Fields:
    shapes: Mapping[str, "Shape"]
    required: Collection[str] = ()


@dataclass(frozen=True)
class ListOf:
    item: "Shape"


@dataclass(frozen=True)
class MapOf:
    value: "Shape"


# `object` is for what the API checks by itself, unknown keys included.
Shape = type | Fields | ListOf | MapOf


def unknown(noun: str, name: str, known: Collection[str]) -> str:
    close = get_close_matches(name[:100].lower(), known, n=1)
    advice = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(known)}."
    return f"There is no {noun} {name[:100]!r} here. {advice}"


def read(node: Node, shape: Shape, name: str) -> Any:
    """`name` is what a refusal calls the node."""
    value = node.value
    if shape is object:
        return _by_its_looks(node)
    if isinstance(shape, ListOf):
        if not isinstance(value, list):
            raise BadLine(node.line, f"{name} must be a list, with a dash before each item. For none, write [].")
        return [read(item, shape.item, f"Each item of {name}") for item in value]
    if isinstance(shape, Fields | MapOf):
        if not isinstance(value, dict):
            raise BadLine(node.line, f"{name} must have keys and values, as in `key: value`. For none, write {{}}.")
        if isinstance(shape, MapOf):
            return {key: read(inner, shape.value, key) for key, inner in value.items()}
        return _fields(value, shape, node.line)
    if not isinstance(value, str) or _is_null(node):
        raise BadLine(node.line, f"{name} must be one value. If it is, put it in quotes.")
    if shape is bool and value.lower() not in SWITCHES:
        raise BadLine(node.line, f"{name} must be true or false, not {value[:100]!r}.")
    if shape is int and not _WHOLE_NUMBER.fullmatch(value):
        raise BadLine(node.line, f"{name} must be a whole number in digits, not {value[:100]!r}.")
    return SWITCHES[value.lower()] if shape is bool else shape(value)


def _fields(entries: Mapping[str, Node], shape: Fields, line: int) -> dict[str, Any]:
    found = {}
    for key, node in entries.items():
        if key not in shape.shapes:
            raise BadLine(node.line, unknown("key", key, shape.shapes))
        # A list that is left blank is refused instead: it might as well mean "leave these" as "delete them all".
        if not (_is_null(node) and isinstance(shape.shapes[key], type)):
            found[key] = read(node, shape.shapes[key], key)
    if missing := [key for key in shape.required if key not in found]:
        raise BadLine(line, f"This needs a value for {' and '.join(missing)}.")
    return found


def _is_null(node: Node) -> bool:
    return node.is_plain and node.value in _NULLS


def _by_its_looks(node: Node) -> Any:
    """As in YAML 1.2, where `on` and `no` are words. A number stays text if reading it would change its spelling."""
    value = node.value
    if isinstance(value, list):
        return [_by_its_looks(item) for item in value]
    if isinstance(value, dict):
        return {key: _by_its_looks(inner) for key, inner in value.items()}
    if not node.is_plain:
        return value
    if value in _NULLS:
        return None
    if value.lower() in ("true", "false"):
        return SWITCHES[value.lower()]
    if _WHOLE_NUMBER.fullmatch(value) and str(int(value)) == value:
        return int(value)
    return float(value) if re.fullmatch(r"-?[0-9]+\.[0-9]+", value) and str(float(value)) == value else value
