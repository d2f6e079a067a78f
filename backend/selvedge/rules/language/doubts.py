"""Finds what is valid, but cannot be what its author meant. Nothing here refuses an expression."""

import re
from collections.abc import Iterator, Sequence

from selvedge.contract.rules_pb2 import Node
from selvedge.rules.language.compiling import Compiled
from selvedge.rules.language.errors import ExpressionError

_PATHS = ("http.request.uri.path", "raw.http.request.uri.path")
_EXTENSIONS = tuple(f"{path}.extension" for path in _PATHS)
_HEADERS = ("http.request.headers", "http.response.headers")

# A field or function, what its value never has, and why. These hold for any part of the value.
_NEVER_WITHIN = (
    (
        ("http.host", "lower", *_EXTENSIONS),
        rb"[A-Z]",
        "This has capitals, but is compared with something that is always in lower case.",
    ),
    (
        ("http.request.method", "ip.src.country", "ip.src.continent", "upper"),
        rb"[a-z]",
        "This has small letters, but is compared with something that is always in capitals.",
    ),
    (("http.host",), rb"[/:]", "The host has no scheme, port or path."),
    (("http.host", *_PATHS), rb"\*", "Here `*` is only a star. To match anything, use `wildcard`."),
    (_PATHS, rb"\?", "The path ends before the `?`. `http.request.uri` has both."),
    (_EXTENSIONS, rb"\.", "The extension is what follows the last dot."),
)
_NEVER_AT_START = (
    ((*_PATHS, "http.request.uri"), rb"\A[^/]", "A path begins with `/`."),
    (("http.request.uri.query",), rb"\A\?", "The query is given without its `?`."),
)
# What Rust's engine, at Cloudflare, reads as a class within a class, or as an operation on two. RE2 sees characters.
_CLASS_ALGEBRA = re.compile(rb"\[[^\]\[]*(?:\[(?!:)|&&|--|~~)")


def doubts_about(compiled: Compiled) -> list[ExpressionError]:
    nodes = compiled.message.nodes
    return [
        ExpressionError(compiled.text, span, cause)
        for node, span in zip(nodes, compiled.spans, strict=True)
        for cause in dict.fromkeys(_doubts(node, nodes))
    ]


def _doubts(node: Node, nodes: Sequence[Node]) -> Iterator[str]:
    operands = [nodes[position] for position in node.operands]
    function = node.text if node.kind == Node.FUNCTION else None
    if node.kind == Node.KEY and _name(operands[0]) in _HEADERS and node.text != node.text.lower():
        yield "This never finds the header: its name is looked up in lower case."
    elif node.kind == Node.OR and _excludes_two_values(operands, nodes):
        yield "This is always true: no value equals both. Join the two `ne` with `and`."
    elif node.kind == Node.MATCHES and _CLASS_ALGEBRA.search(re.sub(rb"\\.", b"_", operands[1].text)):
        yield "Within a [class], `[`, `&&`, `--` and `~~` are plain characters here, though not at Cloudflare."
    elif node.kind == Node.IN_SET and not node.members:
        yield "This never matches: the set is empty."
    elif node.kind in (Node.EQUAL, Node.NOT_EQUAL, Node.IN_SET) or function == b"starts_with":
        yield from _impossible(node, operands, (*_NEVER_WITHIN, *_NEVER_AT_START))
    elif node.kind == Node.CONTAINS or function == b"ends_with":
        yield from _impossible(node, operands, _NEVER_WITHIN)


def _name(node: Node) -> str:
    return node.text.decode() if node.kind in (Node.FIELD, Node.FUNCTION) else ""


def _impossible(node: Node, operands: list[Node], table: Sequence[tuple[Sequence[str], bytes, str]]) -> Iterator[str]:
    texts = [member.text for member in node.members] + [one.text for one in operands[1:] if one.kind == Node.TEXT]
    for subjects, pattern, cause in table:
        if _name(operands[0]) in subjects and any(re.search(pattern, text) for text in texts):
            yield cause


def _excludes_two_values(alternatives: list[Node], nodes: Sequence[Node]) -> bool:
    excluded: dict[bytes, Node] = {}
    for alternative in alternatives:
        if alternative.kind == Node.NOT_EQUAL:
            subject, value = (nodes[position] for position in alternative.operands)
            if subject.kind == Node.FIELD and excluded.setdefault(subject.text, value) != value:
                return True
    return False
