"""YAML as a tree that remembers its lines. Scalars stay text, since only their place says what `no` or `1.10` means."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import yaml

MAX_FILE_BYTES = 64 << 20
MAX_DEPTH = 24
# With each alias counted as all that it stands for.
MAX_VALUES = 5_000_000
_MERGE = "<<"
_TEXT_TAG = "tag:yaml.org,2002:str"
_NEED_QUOTES = "A value that starts with one of @ * & ! % { [ or that holds a colon and a space needs quotes."
_CAUSES = {
    "\t": "Indent with spaces, not tabs.",
    "\N{NO-BREAK SPACE}": "There is a no-break space here or on a line beside it. Type a plain one.",
    "```": "Remove the Markdown fence.",
}

# The keys and indexes that lead to a value.
Place = tuple[str | int, ...]


class BadLine(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(f"line {line}: {message}")


@dataclass(frozen=True, slots=True)
class Node:
    value: "str | list[Node] | dict[str, Node]"
    # Of its key, if it has one.
    line: int
    # A scalar without quotes.
    is_plain: bool = False

    def line_of(self, place: Sequence[str | int]) -> int:
        """Of the deepest part of `place` that the file has."""
        if place and isinstance(self.value, dict) and place[0] in self.value:
            return self.value[str(place[0])].line_of(place[1:])
        if place and isinstance(self.value, list) and str(place[0]).isdecimal() and int(place[0]) < len(self.value):
            return self.value[int(place[0])].line_of(place[1:])
        return self.line


def parse(content: bytes) -> Node:
    try:
        return _Builder(yaml.parse(content, yaml.CSafeLoader)).document()
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise BadLine(line, f"This is not text in UTF-8: {error.reason}.") from None
    except yaml.MarkedYAMLError as error:
        # A key without its colon and an unclosed quote are noticed only further on.
        began = error.context_mark if "while scanning a" in (error.context or "") else None
        mark = began or error.problem_mark
        line = mark.line + 1 if mark else 1
        nearby = b"".join(content.splitlines()[max(line - 2, 0) : line + 1])
        causes = (advice for sign, advice in _CAUSES.items() if sign.encode() in nearby)
        advice = next(causes, f"Check the indentation. {_NEED_QUOTES}")
        raise BadLine(line, f"This is not YAML: {error.problem}. {advice}") from None


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


class _Builder:
    """Works from events, because the library's own tree takes any depth and the last of two equal keys."""

    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self._events = events
        # Each with how many values it holds, and how deep it goes.
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        self._values = self._deepest = 0

    def document(self) -> Node:
        documents = []
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and (node := self._node(event, 0)).value != "":
                documents.append(node)
            if len(documents) > 1:
                raise BadLine(documents[1].line, "A second document begins here. A file describes one zone.")
        if not documents:
            raise BadLine(1, "The file is empty.")
        return documents[0]

    def _node(self, event: yaml.NodeEvent, depth: int) -> Node:
        line = _line(event)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise BadLine(line, f"There is no anchor &{event.anchor} above. {_NEED_QUOTES}")
            node, values, height = self._anchors[event.anchor]
            self._count(line, values, depth + height)
            return Node(node.value, line, node.is_plain)
        earlier, deepest, self._deepest = self._values, self._deepest, depth
        self._count(line, 1, depth)
        node = self._content(event, line, depth)
        if event.anchor:
            self._anchors[event.anchor] = (node, self._values - earlier, self._deepest - depth)
        self._deepest = max(deepest, self._deepest)
        return node

    def _count(self, line: int, values: int, depth: int) -> None:
        self._values += values
        self._deepest = max(depth, self._deepest)
        if self._values > MAX_VALUES:
            raise BadLine(
                line, f"A file may have at most {MAX_VALUES:,} keys and values, with its aliases spelled out."
            )
        if depth > MAX_DEPTH:
            raise BadLine(line, f"This is nested more than {MAX_DEPTH} levels deep.")

    def _content(self, event: yaml.NodeEvent, line: int, depth: int) -> Node:
        if (tag := getattr(event, "tag", None)) not in (None, _TEXT_TAG):
            raise BadLine(line, f"Tags such as {tag} are not read. {_NEED_QUOTES}")
        if isinstance(event, yaml.ScalarEvent):
            return Node(event.value, line, is_plain=not event.style and not tag)
        if isinstance(event, yaml.SequenceStartEvent):
            return Node(list(self._children(depth)), line)
        return Node(self._mapping(depth), line)

    def _children(self, depth: int) -> Iterator[Node]:
        while isinstance(event := next(self._events), yaml.NodeEvent):
            yield self._node(event, depth + 1)

    def _mapping(self, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        children, is_merging = self._children(depth), False
        for key in children:
            if not isinstance(key.value, str):
                raise BadLine(key.line, f"A key must be text. {_NEED_QUOTES}")
            if key.value in entries:
                raise BadLine(key.line, f"{key.value} is given twice, first on line {entries[key.value].line}.")
            value = next(children)
            entries[key.value] = Node(value.value, key.line, value.is_plain)
            is_merging |= key.is_plain and key.value == _MERGE
        if is_merging:
            merged = entries.pop(_MERGE)
            for source in merged.value if isinstance(merged.value, list) else [merged]:
                if not isinstance(source.value, dict):
                    raise BadLine(merged.line, f"{_MERGE} takes a mapping, or a list of them.")
                entries = source.value | entries
        return entries
