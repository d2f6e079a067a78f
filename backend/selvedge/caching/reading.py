"""Reads what a purge names. Whatever could fit nothing in the zone is refused, since it is likely a mistake."""

import re
from collections.abc import Callable, Mapping, Sequence

from selvedge.api.errors import Invalid
from selvedge.caching.subjects import prefix_subject, tag_subject, url_subject
from selvedge.dns.names import is_host_name
from selvedge.zones.names import MAX_NAME_LENGTH, is_within, to_ascii

_ADDRESS = re.compile(r"(?:(?P<scheme>[^:/?#]*)://)?(?P<host>[^:/?#]*)(?::\d{0,5})?(?P<target>[/?][^#]*)?(?:#.*)?")


def _split(text: str, zone_name: str) -> tuple[str, str]:
    """The host and the target. A purge holds for both schemes and every port."""
    if not (found := _ADDRESS.fullmatch(text)) or (found["scheme"] or "http").lower() not in ("http", "https"):
        raise ValueError(f"this is no web address. Write it as in https://{zone_name}/logo.png")
    if "*" in text:
        raise ValueError("there are no wildcards. Purge a prefix, or write a real asterisk as %2A")
    if not 0 < len(found["host"]) <= MAX_NAME_LENGTH + 1:
        raise ValueError(f"begin with the host, as in {zone_name}/logo.png")
    host = to_ascii(found["host"]).removesuffix(".")
    if not is_host_name(host) or not is_within(host, zone_name):
        raise ValueError(f"{host} is not a host in the zone {zone_name}")
    return host, found["target"] or ""


def _read_file(text: str, zone_name: str) -> bytes:
    return url_subject(*_split(text, zone_name))


def _read_prefix(text: str, zone_name: str) -> bytes:
    if "?" in text or "#" in text:
        raise ValueError("a prefix ends before the query, and purges every query")
    return prefix_subject(*_split(text, zone_name))


def _read_host(text: str, zone_name: str) -> bytes:
    host, target = _split(text, zone_name)
    if target not in ("", "/"):
        raise ValueError("a host has no path. Purge a prefix instead")
    return prefix_subject(host)


def _read_tag(text: str, zone_name: str) -> bytes:
    if "," in text:
        raise ValueError("a comma separates tags, so give each as an item of its own")
    return tag_subject(text)


_READERS: dict[str, Callable[[str, str], bytes]] = {
    "files": _read_file,
    "prefixes": _read_prefix,
    "hosts": _read_host,
    "tags": _read_tag,
}


def read_subjects(named: Mapping[str, Sequence[str]], zone_name: str) -> set[bytes]:
    subjects = set()
    for field, items in named.items():
        for index, text in enumerate(items):
            try:
                subjects.add(_READERS[field](text, zone_name))
            except ValueError as error:
                raise Invalid(f"Cannot purge {text[:200]!r}: {error}.", pointer=f"/{field}/{index}") from None
    return subjects
