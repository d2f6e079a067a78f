"""The part of a record between its name and its data: TTL, class and type."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from selvedge.dns.faults import Code, Invalid, shown
from selvedge.dns.values.types import type_named

# Types that only one kind of server or DNS host knows.
ALIASES = frozenset({"ALIAS", "ANAME"})
NOT_DNS = frozenset({"WINS", "WINSR", "URL", "URL301", "URL302", "URLFWD", "FRAME", "HTTPRED"})

_TTL = re.compile(r"(?:[0-9]{1,10}[wdhms]){1,5}", re.IGNORECASE | re.ASCII)
_TTL_PART = re.compile(r"([0-9]+)(.)")
_SECONDS = {"w": 604_800, "d": 86_400, "h": 3_600, "m": 60, "s": 1}
# cli53 gives its aliases the class AWS. dig shows the signature of a transfer in the class ANY.
_CLASSES = frozenset({"IN", "CLASS1", "AWS", "ANY"})
_OTHER_CLASS = re.compile(r"CH|CHAOS|HS|CS|NONE|CLASS[0-9]+")


class Head(NamedTuple):
    ttl: int | None
    type: str
    data: Sequence[str]


def seconds(word: str) -> int | None:
    if word.isdigit():
        return int(word) if word.isascii() and len(word) <= 10 else None
    if word[0].isdigit() and _TTL.fullmatch(word):
        return sum(int(count) * _SECONDS[unit] for count, unit in _TTL_PART.findall(word.lower()))
    return 1 if word.lower() in ("auto", "automatic") else None


def read(words: Sequence[str]) -> Head:
    ttl, has_class = None, False
    for index, word in enumerate(words):
        upper = word.upper()
        if ttl is None and (ttl := seconds(word)) is not None:
            continue
        if not has_class and upper in _CLASSES:
            has_class = True
        elif rtype := upper if upper in ALIASES or upper in NOT_DNS else type_named(upper):
            return Head(ttl, rtype, words[index + 1 :])
        elif upper.startswith("[AGE:") and upper.endswith("]"):  # when Windows last saw a dynamic record
            continue
        elif _OTHER_CLASS.fullmatch(upper):
            raise Invalid(Code.TYPE, f"Only the class IN is served, not {upper}.")
        else:
            wanted = "a record type" if ttl is not None else "a TTL or a record type"
            raise Invalid(Code.TYPE, f"{shown(word)} is not {wanted}.")
    raise Invalid(Code.TYPE, "This is not a record, which has a name, an optional TTL, a type and content.")
