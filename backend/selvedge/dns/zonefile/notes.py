"""What an import has to say about a line."""

from typing import NamedTuple

from selvedge.dns import limits


class LineFault(Exception):
    """The file is refused."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")
        self.line = line
        self.cause = cause


class Note(NamedTuple):
    line: int
    message: str


class Warnings:
    """Lists only the first of each kind and counts the rest, so that a common kind hides no rare one."""

    def __init__(self) -> None:
        self._notes: list[Note] = []
        self._counts: dict[str, int] = {}
        self._left_out: dict[str, Note] = {}

    def add(self, line: int, message: str, **values: object) -> None:
        """`message` is a format string, and names the kind."""
        count = self._counts[message] = self._counts.get(message, 0) + 1
        if count <= limits.MAX_WARNINGS_OF_A_KIND:
            self._notes.append(Note(line, message.format(**values)))
        elif message not in self._left_out:
            self._left_out[message] = Note(line, message.format(**values))

    def in_order(self) -> list[Note]:
        notes = list(self._notes)
        for kind, (line, message) in self._left_out.items():
            more = self._counts[kind] - limits.MAX_WARNINGS_OF_A_KIND - 1
            notes.append(Note(line, f"{message} The same goes for {more:,} more." if more else message))
        return sorted(notes, key=lambda note: note.line)
