"""What a value can be."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from uuid import UUID


class Type(Enum):
    """The values are the names in Cloudflare's reference."""

    TEXT = "String"
    INTEGER = "Integer"
    ADDRESS = "IP address"
    BOOLEAN = "Boolean"
    TEXTS = "Array<String>"
    INTEGERS = "Array<Integer>"
    BOOLEANS = "Array<Boolean>"
    MAP = "Map<Array<String>>"

    @property
    def in_words(self) -> str:
        return _IN_WORDS[self]


_IN_WORDS = {
    Type.TEXT: "a string",
    Type.INTEGER: "an integer",
    Type.ADDRESS: "an IP address",
    Type.BOOLEAN: "a condition",
    Type.TEXTS: "an array of strings",
    Type.INTEGERS: "an array of integers",
    Type.BOOLEANS: "an array of conditions",
    Type.MAP: "a map",
}
ARRAY_OF = {Type.TEXT: Type.TEXTS, Type.INTEGER: Type.INTEGERS, Type.BOOLEAN: Type.BOOLEANS}
ELEMENT_OF = {array: element for element, array in ARRAY_OF.items()}


def either(types: tuple[Type, ...]) -> str:
    *others, last = (one.in_words for one in types)
    return f"{', '.join(others)} or {last}" if others else last


@dataclass(frozen=True)
class NamedList:
    id: UUID
    kind: str


# What the lists of each kind hold.
LIST_TYPES = {"ip": Type.ADDRESS, "asn": Type.INTEGER, "hostname": Type.TEXT, "redirect": Type.TEXT}

# Takes a name without its `$`.
ListFinder = Callable[[str], NamedList | None]
