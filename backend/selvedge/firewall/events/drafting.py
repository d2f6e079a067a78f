"""Expressions of the Rules language that select the requests of events."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from selvedge.firewall.events.texts import to_bytes

# As in events.proto and rules/masking.h.
CUT_AT = 1024
MASK = b"MASKED"
# Of a string with its escapes, so that an expression has room for other conditions.
MAX_QUOTED = 2048
PATH = "http.request.uri.path"

# The edge masks only after one of these. Elsewhere the word is the visitor's own, and must not shorten a condition.
_MASKED = re.compile(rb"""(?:[="'>]|%3[DEde]|%2[27]|eyJ)(?:[:+\s]|%3[Aa]|%20)*(?=%b)""".replace(b"%b", MASK))
_DECODED_BY_ORIGINS = re.compile(rb"%(?!2[035]|3F|7F)([2-7][0-9A-F])")


def quoted(raw: bytes) -> str:
    return '"' + re.sub(rb'["\\]|[^ -~]', _escaped, raw).decode() + '"'


def _escaped(found: re.Match[bytes]) -> bytes:
    return b"\\" + found[0] if found[0] in b'"\\' else b"\\x%02x" % found[0][0]


def _known_start(raw: bytes) -> bytes | None:
    """None if the text is whole: neither masked nor cut by the edge, nor too long to be written."""
    masked = _MASKED.search(raw)
    if not masked and len(raw) < CUT_AT and len(quoted(raw)) <= MAX_QUOTED:
        return None
    return raw[: min(masked.end() if masked else CUT_AT, MAX_QUOTED // len(r"\xff"))]


def _text_is(field: str) -> Callable[[str], str]:
    def condition(text: str) -> str:
        raw = to_bytes(text)
        start = _known_start(raw)
        return f"starts_with({field}, {quoted(start)})" if start else f"{field} eq {quoted(raw)}"

    return condition


# By the event's column.
CONDITIONS: Mapping[str, Callable[[Any], str]] = {
    "client_ip": "ip.src eq {}".format,
    "host": _text_is("http.host"),
    "path": _text_is(PATH),
    "user_agent": _text_is("http.user_agent"),
    "asn": "ip.src.asnum eq {}".format,
    "country": _text_is("ip.src.country"),
}


def exactly_at(path: str) -> str | None:
    """True under each reading of the path that the edge judges, and for no other. None if the path is not whole."""
    raw = to_bytes(path)
    if _known_start(raw):
        return None
    readings = dict.fromkeys(map(quoted, (raw, _decoded(raw), _decoded(re.sub(rb";[^/]*", b"", raw)))))
    return f"{PATH} in {{{' '.join(readings)}}}" if len(readings) > 1 else f"{PATH} eq {quoted(raw)}"


def _decoded(path: bytes) -> bytes:
    """As `write_reading` in firewall/normalize.c."""
    return re.sub(rb"[/\\]+", b"/", _DECODED_BY_ORIGINS.sub(lambda found: bytes.fromhex(found[1].decode()), path))
