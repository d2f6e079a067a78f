"""Paths and queries in the one spelling that an edge's rules see. Each function raises ValueError with the cause."""

import re
from urllib.parse import quote

_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
# What browsers leave as it is.
_UNESCAPED = "!$%&'()*+,/:;=?@[]^|"


def normal_escapes(text: str) -> str:
    if re.search(r"[\x00-\x1f\x7f]|%00", text):
        raise ValueError("An address has no control characters.")
    if re.search("%(?![0-9A-Fa-f]{2})", text):
        raise ValueError("Two hexadecimal digits must follow a %. Write the sign itself as %25.")
    return re.sub("%..", _normal_escape, quote(text, safe=_UNESCAPED))


def _normal_escape(found: re.Match[str]) -> str:
    character = chr(int(found[0][1:], 16))
    return character if _UNRESERVED.fullmatch(character) else found[0].upper()


def normal_path(text: str) -> str:
    path = normal_escapes(re.sub(r"[/\\]+", "/", text))
    if re.search(r"(/|%2F|%5C)\.\.?($|[/;]|%2F|%5C|%3B)", path):
        raise ValueError("A path has no . or .. between its slashes.")
    return path
