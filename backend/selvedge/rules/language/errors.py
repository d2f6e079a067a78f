"""Mistakes in an expression, and where they are."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from selvedge.api.errors import Invalid

LONGEST_QUOTE = 60


@dataclass(frozen=True, slots=True)
class Span:
    """Characters of the text, from 0. `end` is the first that does not belong."""

    start: int
    end: int

    def through(self, last: "Span") -> "Span":
        return Span(self.start, last.end)


class Mistake(Exception):
    """What the stages raise among themselves. It leaves the package as an `ExpressionError`."""

    def __init__(self, span: Span, cause: str) -> None:
        super().__init__(cause)
        self.span = span
        self.cause = cause


class ExpressionError(Invalid):
    """Lines and columns count from 1, and `offset` from 0, all in characters. Callers may set `pointer`."""

    code = 20127

    def __init__(self, text: str, span: Span, cause: str) -> None:
        self.offset = span.start
        self.length = span.end - span.start
        self.line = text.count("\n", 0, span.start) + 1
        self.column = span.start - text.rfind("\n", 0, span.start)
        self.cause = cause
        super().__init__(f"Line {self.line}, column {self.column}: {cause}")


def quoted(source: str) -> str:
    """A piece of the user's text, fit to stand in a message."""
    shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in source[:LONGEST_QUOTE])
    return f"`{shown}…`" if len(source) > LONGEST_QUOTE else f"`{shown}`"


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to append, or nothing if no known word is close."""
    close = get_close_matches(word[:LONGEST_QUOTE].lower(), known, n=1, cutoff=0.65)
    return f" Did you mean `{close[0]}`?" if close else ""
