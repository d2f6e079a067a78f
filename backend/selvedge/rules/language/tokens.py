"""Cuts the text into tokens. Nothing is refused here: what fits nowhere is an ODD token, which `hints` explains."""

import re
from collections.abc import Iterator

from lark import Token

from selvedge.rules.language.errors import Span
from selvedge.rules.language.operators import BY_SPELLING

_TOKEN = re.compile(
    r"""
      (?P<SPACE>    [ \t\r\n]+ )
    | (?P<STRING>   r(?P<hashes>\#{0,255})" .*? "(?P=hashes) | " (?:[^"\\]|\\.)* " )
    | (?P<UNCLOSED> (?:r\#*)?" .* )
    | (?P<LIST>     \$ [\w.]* )
    | (?P<BARE>     (?:-?[0-9] | [0-9A-Fa-f]*:) [\w:./%-]* )
    | (?P<NAME>     strict[ \t\r\n]+wildcard\b | [A-Za-z_][\w.]* )
    | (?P<SYMBOL>   ==|!=|<=|>=|&&|\|\||\^\^|[<>~!&(){}\[\],*] )
    | (?P<ODD>      . )
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
# As at Cloudflare, a quote within a regular expression's [class] does not end the string.
_PATTERN = re.compile(r'(?P<STRING>"(?:[^"\\\[]|\\.|\[(?:[^\]\\]|\\.)*\])*")', re.DOTALL)

_TERMINALS = {
    "(": "OPEN",
    ")": "CLOSE",
    "[": "OPEN_INDEX",
    "]": "CLOSE_INDEX",
    "{": "OPEN_SET",
    "}": "CLOSE_SET",
    ",": "COMMA",
    "*": "STAR",
    "true": "BOOLEAN",
    "false": "BOOLEAN",
} | {
    spelling: operator.name.upper() if operator.name in ("not", "and", "xor", "or", "in") else "COMPARISON"
    for spelling, operator in BY_SPELLING.items()
}


def tokenize(text: str) -> Iterator[Token]:
    position, expects_pattern = 0, False
    while found := (expects_pattern and _PATTERN.match(text, position)) or _TOKEN.match(text, position):
        terminal, word, position = str(found.lastgroup), found[0], found.end()
        if terminal == "SPACE":
            continue
        if terminal in ("NAME", "SYMBOL"):
            word = " ".join(word.split())
            terminal = _TERMINALS.get(word, terminal)
        expects_pattern = word in ("matches", "~")
        yield Token(terminal, word, start_pos=found.start(), end_pos=position)


def span_of(token: Token) -> Span:
    return Span(token.start_pos or 0, token.end_pos or 0)
