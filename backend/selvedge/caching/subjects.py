"""What a purge names, as the keys of its marks. cache.proto defines them, and purge/subjects.c must agree."""

import hashlib
import re
from urllib.parse import unquote_to_bytes

from selvedge.contract.cache_pb2 import PurgeMark

ZONE_SUBJECT = bytes([PurgeMark.ZONE])
_DIGEST_SIZE = 16
_MAX_PREFIX = 240


def _digest(first: bytes, second: bytes) -> bytes:
    return hashlib.sha256(len(first).to_bytes(4) + first + second).digest()[:_DIGEST_SIZE]


def _plain_path(path: str) -> bytes:
    *folders, last = re.split(rb"[/\\]", unquote_to_bytes(path))
    if last in (b".", b".."):
        folders, last = [*folders, last], b""
    kept: list[bytes] = []
    for folder in folders:
        if folder == b"..":
            del kept[-1:]
        elif folder not in (b"", b"."):
            kept.append(folder)
    return b"/".join([b"", *kept, last])


def url_subject(host: str, target: str) -> bytes:
    path, _, query = target.partition("?")
    parameters = sorted(unquote_to_bytes(each) for each in query.split("&") if each)
    plain = _plain_path(path) + (b"?" + b"&".join(parameters) if parameters else b"")
    return bytes([PurgeMark.URL]) + _digest(host.encode(), plain)


def prefix_subject(host: str, path: str = "") -> bytes:
    """A prefix that is too long for a key is cut, and so purges more."""
    return bytes([PurgeMark.PREFIX]) + _digest(host.encode(), b"") + (_plain_path(path)[:_MAX_PREFIX] if path else b"")


def tag_subject(tag: str) -> bytes:
    return bytes([PurgeMark.TAG]) + _digest(b"", tag.encode().lower())
