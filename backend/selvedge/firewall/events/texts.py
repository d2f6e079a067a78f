"""Visitors' bytes as text that is safe to store and to show, and from which the bytes can be had again."""

import re

# Controls, what breaks or reorders a line, bytes that are not UTF-8, and a backslash that would look like ours.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\udc80-\udcff]|\\(?=x[0-9a-f]{2})"
)
_ESCAPE = re.compile(rb"\\x([0-9a-f]{2})")


def to_text(raw: bytes) -> str:
    r"""UTF-8, with `\x00` and the like for each byte that is not plain text."""
    return _UNSAFE.sub(_escaped, raw.decode(errors="surrogateescape"))


def to_bytes(text: str) -> bytes:
    return _ESCAPE.sub(lambda found: bytes.fromhex(found[1].decode()), text.encode())


def _escaped(found: re.Match[str]) -> str:
    return "".join(f"\\x{byte:02x}" for byte in found[0].encode(errors="surrogateescape"))
