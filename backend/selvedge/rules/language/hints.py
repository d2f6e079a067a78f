"""Says in plain words why the parser stopped, by looking for the slips that people make."""

import re
import unicodedata
from dataclasses import dataclass

from lark import Token

from selvedge.rules.language import fields
from selvedge.rules.language.errors import Mistake, quoted, suggestion
from selvedge.rules.language.functions import FUNCTIONS
from selvedge.rules.language.operators import BY_SPELLING
from selvedge.rules.language.tokens import span_of

_CLOSERS = {"OPEN": ")", "OPEN_INDEX": "]", "OPEN_SET": "}"}
_CURLY_QUOTES = "\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb"
_ODD = {
    "'": 'Strings take double quotes, as in "text".',
    "`": 'Strings take double quotes, as in "text".',
    "=": "Compare with `eq` or `==`, and match a regular expression with `matches` or `~`.",
    "|": "Write `or` or `||`.",
    "^": "Write `xor` or `^^`.",
    "#": "An expression has no comments. The rule's description can hold them.",
    "/": 'Paths and patterns go in double quotes, as in "/login".',
    "\\": "This backslash is outside any string. Was the expression copied out of JSON?",
} | dict.fromkeys(_CURLY_QUOTES, 'This is a curly quote, as word processors make them. Use the straight one: ".')
# By how RE2 words its refusal.
_REGEX_HINTS = {
    r"perl operator: \(\?[=!<]": "It cannot look ahead or behind, and names a group as (?P<name>…). "
    "To exclude something, add `and not` with a second comparison.",
    r"escape sequence: \\[1-9]": "It cannot refer back to a group.",
    r"no argument for repetition operator: \*": "For any text write `.*`, or use `wildcard`.",
}


@dataclass(frozen=True)
class _Stop:
    """Where the parser gave up."""

    before: list[Token]
    token: Token
    after: list[Token]

    @property
    def previous(self) -> Token:
        return self.before[-1] if self.before else Token("$START", "")

    @property
    def opener(self) -> Token:
        """The innermost bracket that is still open."""
        unclosed = [Token("$START", "")]
        for token in self.before:
            if token.type in _CLOSERS:
                unclosed.append(token)
            elif token.type.startswith("CLOSE"):
                unclosed.pop()
        return unclosed[-1]


def explain(tokens: list[Token], position: int) -> Mistake:
    stop = _Stop(tokens[:position], tokens[position], tokens[position + 1 :])
    for hint in (_quotes, _odd_character, _misspelt_operator, _in_set, _brackets):
        if mistake := hint(stop):
            return mistake
    return _at(stop.token, _what_belongs(stop))


def explain_refusal(reason: str) -> str:
    """The edge's reason, as a sentence."""
    hints = (hint for wording, hint in _REGEX_HINTS.items() if re.search(wording, reason))
    return " ".join((f"{reason[:1].upper()}{reason[1:]}.", *hints))


def _at(token: Token, cause: str) -> Mistake:
    return Mistake(span_of(token), cause)


def _quotes(stop: _Stop) -> Mistake | None:
    token, previous = stop.token, stop.previous
    touches_string = previous.type == "STRING" and previous.end_pos == token.start_pos
    if touches_string and token.type in ("NAME", "BARE", "STRING", "UNCLOSED", "ODD"):
        return _at(
            token,
            f"The string {quoted(previous)} ends just before this, so a quote is missing or one is too many. "
            'Within a string, write a quote as \\".',
        )
    if token.type != "UNCLOSED":
        return None
    if previous.type not in ("COMPARISON", "OPEN", "OPEN_INDEX", "COMMA") and stop.opener.type != "OPEN_SET":
        return _at(token, "This quote has no partner. Remove it, or add the one that is missing.")
    closer = '"' + token.partition('"')[0].removeprefix("r")
    hint = " Its last quote is not straight." if any(quote in token for quote in _CURLY_QUOTES) else ""
    return _at(token, f"This string is never closed by {closer}.{hint}")


def _odd_character(stop: _Stop) -> Mistake | None:
    if stop.token.type != "ODD":
        return None
    character = str(stop.token)
    name = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
    shown = quoted(character) if character.isascii() and character.isprintable() else f"The character {name}"
    return _at(stop.token, _ODD.get(character, f"{shown} has no meaning outside a string."))


def _misspelt_operator(stop: _Stop) -> Mistake | None:
    token, following = stop.token, stop.after[0] if stop.after else ""
    # `NOT ssl` gets as far as its second word.
    for word in (stop.previous, token):
        if word.type == "NAME" and word.lower() in BY_SPELLING:
            return _at(word, f"Operators are written in lower case: `{word.lower()}`.")
    if token == "&":
        return _at(token, "Write `and` or `&&`.")
    if stop.previous.type not in ("NAME", "CLOSE", "CLOSE_INDEX"):
        return None
    if token.type == "NOT" and following in BY_SPELLING:
        return _at(token, f"`not` goes before the whole comparison, as in `not field {following} …`.")
    if token.type == "NAME" and token in FUNCTIONS and following != "(":
        return _at(token, f"`{token}` is a function, not an operator. Write `{FUNCTIONS[token].signature}`.")
    return None


def _in_set(stop: _Stop) -> Mistake | None:
    if stop.previous.type == "IN" and stop.token.type in ("OPEN", "OPEN_INDEX"):
        return _at(stop.token, 'A set goes in braces, as in {"GET" "HEAD"}.')
    if stop.opener.type != "OPEN_SET":
        return None
    if stop.token.type == "COMMA":
        return _at(stop.token, "The members of a set are separated by spaces, not commas.")
    if stop.token.type == "NAME":
        return _at(stop.token, f'A set holds only literal values. A string needs quotes: "{stop.token}".')
    if stop.token.type == "LIST":
        return _at(stop.token, f"A list stands without braces: `in {stop.token}`.")
    return _at(stop.opener, "This `{` is never closed by `}`.")


def _brackets(stop: _Stop) -> Mistake | None:
    token, opener = stop.token, stop.opener
    is_complete = stop.previous.type in ("NAME", "STRING", "BARE", "BOOLEAN", "LIST", "STAR") or (
        stop.previous.type.startswith("CLOSE")
    )
    if stop.previous.type == "OPEN_INDEX":
        return _at(token, 'Brackets hold a key in quotes, a position or a star: ["name"], [0] or [*].')
    if token.type.startswith("CLOSE") and not opener:
        return _at(token, f"This `{token}` closes nothing.")
    if opener and is_complete and (token.type.startswith(("CLOSE", "$END")) or opener.type == "OPEN_INDEX"):
        return _at(opener, f"This `{opener}` is never closed by `{_CLOSERS[opener.type]}`.")
    return None


def _what_belongs(stop: _Stop) -> str:
    token, previous = stop.token, stop.previous
    if not stop.before and not token:
        return "The expression is empty. To match every request, write `true`."
    found = f"not {quoted(token)}" if token else "but the expression ends"
    if previous.type in ("COMPARISON", "IN"):
        return f"A value must follow `{previous}`, {found}."
    if previous.type in ("$START", "AND", "OR", "XOR", "NOT", "OPEN", "COMMA"):
        return f"A field, a function or `(` belongs here, {found}."
    if token in fields.BY_SPELLING or token in FUNCTIONS or token.type in ("OPEN", "NOT"):
        return f"`and` or `or` is missing before {quoted(token)}."
    if token.type in ("STRING", "BARE") and len(stop.before) > 2 and stop.before[-3] in FUNCTIONS:
        return f"A comma or an operator is missing before {quoted(token)}."
    if token.type == "COMPARISON" and len(stop.before) > 1 and stop.before[-2].type == "COMPARISON":
        return "Comparisons cannot be chained. Join two with `and`."
    hint = suggestion(token, BY_SPELLING) if token.type == "NAME" else ""
    if previous.type in ("NAME", "CLOSE", "CLOSE_INDEX"):
        return f"An operator such as `eq`, `contains` or `and` belongs here, {found}.{hint}"
    return f"`and`, `or` or the end belongs here, {found}.{hint}"
