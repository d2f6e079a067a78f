"""Expressions of the Rules language that select the requests of events."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from selvedge.firewall.events.texts import to_bytes

# As in events.proto and rules/masking.h.
CUT_AT = 1024
MASK = b"MASKED"


def quoted(raw: bytes) -> str:
    return '"' + re.sub(rb'["\\]|[^ -~]', _escaped, raw).decode() + '"'


def _escaped(found: re.Match[bytes]) -> bytes:
    return b"\\" + found[0] if found[0] in b'"\\' else b"\\x%02x" % found[0][0]


def _text_is(field: str) -> Callable[[str], str]:
    def condition(text: str) -> str:
        """Of a text that the edge has cut or masked, only the start is known."""
        raw = to_bytes(text)
        start, mask, _ = raw.partition(MASK)
        if start and (mask or len(raw) >= CUT_AT):
            return f"starts_with({field}, {quoted(start[: CUT_AT - len(MASK)])})"
        return f"{field} eq {quoted(raw)}"

    return condition


# By the event's column.
CONDITIONS: Mapping[str, Callable[[Any], str]] = {
    "client_ip": "ip.src eq {}".format,
    "host": _text_is("http.host"),
    "path": _text_is("http.request.uri.path"),
    "user_agent": _text_is("http.user_agent"),
    "asn": "ip.src.asnum eq {}".format,
    "country": _text_is("ip.src.country"),
}
