"""From lines to entries: the words of one record or directive, with parentheses and comments taken out."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from selvedge.api.progress import counted
from selvedge.dns import limits
from selvedge.dns.values.text import QUOTED
from selvedge.dns.zonefile.notes import LineFault, Warnings

# An export hides a record behind this if name servers would refuse it. They see a comment, and we see the record.
HIDDEN_RECORD = ";selvedge: "

_NEEDS_CARE = re.compile(r'[";()\\]')
_TOKEN = re.compile(
    rf"""
      (?P<quoted> {QUOTED} )
    | (?P<comment> ;.* )
    | (?P<parenthesis> [()] )
    | [“”„] (?P<curly> (?:[^“”„"\\]++|\\.)*+ ) [“”"]
    | (?P<word> (?:[^\s"();\\]++|\\.)++ (?:(?<==){QUOTED})? )
    | (?P<stray> \S )
    """,
    re.VERBOSE,
)
_INVISIBLE = dict.fromkeys((0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF))
_LACKS_NAME = re.compile(r"\s++(?:IN|[0-9]++)\s", re.IGNORECASE)
_FOREIGN_COMMENT = re.compile(r"\s*+(?:#|//)")


class Entry(NamedTuple):
    line: int
    # Whether it starts with a blank, and so takes the name of the record before it.
    is_indented: bool
    words: list[str]
    # The comment on its last line, without the semicolon.
    comment: str


def entries(lines: Sequence[str], warnings: Warnings) -> Iterator[Entry]:
    margin = _shared_margin(lines)
    words: list[str] = []
    first = opened = depth = length = 0
    is_indented = False
    for number, written in enumerate(counted(lines, "Reading the file"), 1):
        line = written.removeprefix(margin).lstrip("\ufeff\u200b").removeprefix(HIDDEN_RECORD)
        if not depth:
            if not line:
                continue
            first, is_indented, words, length = number, line[0].isspace(), [], 0
            if ("#" in line or "//" in line) and _FOREIGN_COMMENT.match(line):
                warnings.add(number, "Skipped as a comment, though comments in a zone file start with a semicolon.")
                continue
        length += len(line)
        if length > 2 * limits.MAX_CONTENT_LENGTH:
            cause = "A parenthesis is opened here and not closed." if depth else "It is too long for a DNS record."
            raise LineFault(opened if depth else number, cause)
        comment = ""
        if line.isascii() and not _NEEDS_CARE.search(line):
            words += line.split()
        else:
            if not depth:
                opened = number
            depth, comment = _scan(line, number, words, depth, warnings)
        if words and not depth:
            yield Entry(first, is_indented, words, comment)
    if depth:
        raise LineFault(opened, "A parenthesis is opened here and never closed.")


def _scan(line: str, number: int, words: list[str], depth: int, warnings: Warnings) -> tuple[int, str]:
    """Appends the line's words. Returns the depth of parentheses after it, and its comment."""
    for token in _TOKEN.finditer(line):
        found = token[0]
        match token.lastgroup:
            case "quoted":
                words.append(found)
            case "word":
                if word := found if found.isascii() or '"' in found else found.translate(_INVISIBLE):
                    words.append(word)
            case "comment":
                return depth, found[1:]
            case "curly":
                warnings.add(number, "Curly quotes were read as straight ones.")
                words.append(f'"{token["curly"]}"')
            case "parenthesis":
                depth += 1 if found == "(" else -1
                if depth < 0:
                    raise LineFault(number, "A parenthesis is closed here but was never opened.")
            case _ if found == '"':
                raise LineFault(number, "A quote is opened here and not closed on the same line.")
            case _:
                raise LineFault(number, "It ends in a backslash. To continue a record, put its lines in parentheses.")
    return depth, ""


def _shared_margin(lines: Sequence[str]) -> str:
    """Text pasted from a mail or a web page is often indented as a whole, so that no line seems to have a name."""
    filled = (line for line in lines if line.strip() and not line.lstrip().startswith((";", "#")))
    first = next(filled, "")
    margin = first[: len(first) - len(first.lstrip())]
    is_shared = margin and not _LACKS_NAME.match(first) and all(line.startswith(margin) for line in filled)
    return margin if is_shared else ""
