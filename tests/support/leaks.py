"""Finds secrets in data, whether they are raw or in hex, base64 or backslash escapes, or in one of those twice over."""

import base64
import re

from cryptography.hazmat.primitives.asymmetric import rsa

_FILLER = re.compile(rb"\\+[nr]|[\s:]")
_ESCAPE = re.compile(rb"\\(x[0-9a-f]{2}|[abnrt\"\\])")
_HEX = re.compile(rb"[0-9a-fA-F]{60,}")
_BASE64 = re.compile(rb"[A-Za-z0-9+/_-]{40,}")


def essence(key):
    """Bytes that every encoding of a private key has, and its public half lacks."""
    numbers = key.private_numbers()
    number = numbers.p if isinstance(key, rsa.RSAPrivateKey) else numbers.private_value
    return (number % (1 << 224)).to_bytes(28)


def found_in(data, secrets):
    """The names of those that occur. `secrets` maps names to bytes."""
    once = _decoded(data)
    readings = (data, once, _decoded(once))
    return {name for name, secret in secrets.items() if any(secret in reading for reading in readings)}


def _decoded(data):
    """All that could be encoded in it, at every alignment."""
    text = _FILLER.sub(b"", data)
    parts = [_ESCAPE.sub(_unescaped, data)]
    for run in _HEX.findall(text):
        parts += [bytes.fromhex(_whole(run[start:], 2).decode()) for start in range(2)]
    for run in _BASE64.findall(text):
        parts += [base64.urlsafe_b64decode(_whole(run[start:] + b"AAA", 4)) for start in range(4)]
    return b"".join(parts)


def _unescaped(escape):
    return escape[0].decode("unicode_escape").encode("latin-1")


def _whole(digits, group):
    return digits[: len(digits) - len(digits) % group]
