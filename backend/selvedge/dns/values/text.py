"""Character strings (RFC 1035, 5.1), and the two forms in which clients send a TXT record."""

import re
from collections.abc import Iterable

from selvedge.dns.faults import bad_content, shown

QUOTED = r'"(?:[^"\\]++|\\.)*+"'
_ONE_STRING = re.compile(QUOTED, re.DOTALL)
_ONLY_STRINGS = re.compile(rf"(?:{QUOTED}\s*+)++", re.DOTALL)
_ESCAPE = re.compile(rb"\\(\d{1,3}|.)", re.DOTALL)
_NOT_PLAIN = re.compile(r"[^ !#-\[\]-~]")
_STRING_BYTES = 255


def unquote(word: str) -> bytes:
    """The bytes that one word, quoted or not, stands for."""
    data = (word[1:-1] if word.startswith('"') else word).encode()
    return _ESCAPE.sub(_unescape, data) if b"\\" in data else data


def quote(data: bytes, *, readable: bool = False) -> str:
    """In ASCII; or, if `readable`, with printable UTF-8 left as it is."""

    def escape(found: re.Match[str]) -> str:
        character = found[0]
        if character in '"\\':
            return f"\\{character}"
        if readable and character.isprintable():
            return character
        return "".join(f"\\{byte:03d}" for byte in character.encode(errors="surrogateescape"))

    return f'"{_NOT_PLAIN.sub(escape, data.decode(errors="surrogateescape"))}"'


def to_wire(strings: Iterable[bytes]) -> bytes:
    """Keeps the given splits, and cuts a string that is too long for DNS."""
    wire = bytearray()
    for string in strings:
        for start in range(0, len(string) or 1, _STRING_BYTES):
            piece = string[start : start + _STRING_BYTES]
            wire.append(len(piece))
            wire += piece
    return bytes(wire)


def from_wire(wire: bytes) -> list[bytes]:
    strings, position = [], 0
    while position < len(wire):
        end = position + 1 + wire[position]
        strings.append(wire[position + 1 : end])
        position = end
    return strings


def quoted_form(wire: bytes, *, readable: bool = False) -> str:
    return " ".join([quote(string, readable=readable) for string in from_wire(wire)])


def plain_form(wire: bytes) -> str:
    """The strings joined, as SPF, DKIM and ACME read them, in text that PostgreSQL can hold."""
    return b"".join(from_wire(wire)).decode(errors="replace").replace("\0", "\ufffd")


def content_to_wire(content: str) -> bytes:
    """Content that starts and ends with a quote is zone-file strings. Anything else is literal text."""
    if len(content) < 2 or not content[0] == content[-1] == '"':
        return to_wire([content.encode()])
    if not _ONLY_STRINGS.fullmatch(content):
        raise bad_content(r"The quotes in this TXT content do not pair up. Write a quote inside a string as \".")
    return to_wire(map(unquote, _ONE_STRING.findall(content)))


def _unescape(found: re.Match[bytes]) -> bytes:
    escaped = found[1]
    if not escaped.isdigit():
        return escaped
    if len(escaped) < 3 or int(escaped) > 255:
        raise bad_content(rf"{shown(found[0].decode())} is not a valid escape: use three digits, from \000 to \255.")
    return bytes([int(escaped)])
