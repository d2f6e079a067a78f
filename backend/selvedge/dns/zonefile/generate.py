"""BIND's $GENERATE."""

import re
from collections.abc import Iterator
from functools import partial

from selvedge.dns import limits
from selvedge.dns.faults import shown
from selvedge.dns.zonefile import lexer
from selvedge.dns.zonefile.lexer import Entry
from selvedge.dns.zonefile.notes import LineFault, Warnings

_RANGE = re.compile(r"([0-9]{1,10})-([0-9]{1,10})(?:/([0-9]{1,10}))?")
_PLACEHOLDER = re.compile(r"\\.|\$\$|\$(?:\{([^}]*+)(\})?)?")
_MODIFIERS = re.compile(r"([+-]?[0-9]{1,10})(?:,([0-9]{1,2})(?:,([doxXnN]))?)?")


class Generator:
    """Expands the $GENERATE lines of one file, which together may make no more than a file could hold."""

    def __init__(self) -> None:
        self._records = 0
        self._characters = 0

    def expand(self, entry: Entry) -> Iterator[Entry]:
        numbers, template = _numbers(entry), _template(entry)
        self._records += len(numbers)
        if self._records > limits.MAX_RECORDS:
            raise LineFault(entry.line, f"$GENERATE may make at most {limits.MAX_RECORDS:,} records in one file.")
        for number in numbers:
            fill = partial(_fill, number, entry.line)
            words = [_PLACEHOLDER.sub(fill, word) if "$" in word else word for word in template]
            self._characters += sum(map(len, words)) + len(entry.comment)
            if self._characters > limits.MAX_FILE_BYTES:
                raise LineFault(entry.line, f"$GENERATE may make at most {limits.MAX_FILE_BYTES >> 20} MiB of records.")
            yield Entry(entry.line, False, words, entry.comment)


def _template(entry: Entry) -> list[str]:
    """BIND wants data of several words in one pair of quotes, and reads it again without them."""
    *head, data = entry.words[2:]
    if not data.startswith('"') or any(word.startswith('"') for word in head):
        return entry.words[2:]
    try:
        inner = list(lexer.entries([data[1:-1].replace(r"\"", '"')], Warnings()))
    except LineFault as fault:
        raise LineFault(entry.line, fault.cause) from None
    return [*head, *(word for found in inner for word in found.words)]


def _numbers(entry: Entry) -> range:
    if len(entry.words) < 5:
        raise LineFault(entry.line, "$GENERATE needs a range, a name, a type and content.")
    found = _RANGE.fullmatch(entry.words[1])
    start, stop, step = (int(part or 1) for part in found.groups()) if found else (0, 0, 0)
    if stop < start or not step:
        raise LineFault(entry.line, f"{shown(entry.words[1])} is not a range such as 1-20 or 10-100/10.")
    return range(start, stop + 1, step)


def _fill(number: int, line: int, placeholder: re.Match[str]) -> str:
    written = placeholder[0]
    if written == "$":
        return str(number)
    if written == "$$":
        return r"\$"
    if written.startswith("\\"):
        return written
    modifiers = _MODIFIERS.fullmatch(placeholder[1]) if placeholder[2] else None
    if not modifiers or (number := number + int(modifiers[1])) < 0:
        raise LineFault(line, f"{shown(written)} is not ${{offset,width,base}}, or gives a negative number.")
    width, base = int(modifiers[2] or 0), modifiers[3] or "d"
    if base in "nN":
        # Reversed nibbles as labels, for ip6.arpa. The width counts the dots.
        nibbles = ".".join(reversed(format(number, "x" if base == "n" else "X")))
        return (nibbles + ".0" * width)[: max(width, len(nibbles))]
    return format(number, f"0{width}{base}")
