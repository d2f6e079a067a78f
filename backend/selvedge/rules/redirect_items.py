"""The items of a list of redirects. Each function raises ValueError with the cause."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from selvedge.dns.names import is_host_name, looks_like_address
from selvedge.rules.spelling import normal_path
from selvedge.zones.names import to_ascii

# A source must fit one row of an index.
MAX_SOURCE_BYTES = 2048
MAX_TARGET_BYTES = 8192
STATUSES = (301, 302, 307, 308)
SWITCHES = {
    "include_subdomains": False,
    "subpath_matching": False,
    "preserve_path_suffix": True,
    "preserve_query_string": False,
}
_FIELDS = ("source_url", "target_url", "status_code", *SWITCHES)
_SOURCE = re.compile(r"(?:([A-Za-z][A-Za-z0-9+.-]*)://)?([^/]*)(.*)", re.DOTALL)


class Source(NamedTuple):
    # Empty for both.
    scheme: str
    host: str
    path: str

    @classmethod
    def split(cls, text: str) -> Self:
        found = _SOURCE.fullmatch(text)
        assert found
        return cls((found[1] or "").lower(), found[2], found[3] or "/")

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}{self.path}" if self.scheme else self.host + self.path


def read_redirect(given: Any) -> tuple[str, dict[str, Any]]:
    """The source in its one spelling, and the redirect as it was written, with its defaults."""
    if not isinstance(given, Mapping) or not all(isinstance(given.get(name), str) for name in _FIELDS[:2]):
        raise ValueError("`redirect` is an object with `source_url` and `target_url`.")
    if unknown := next((name for name in given if name not in _FIELDS), None):
        raise ValueError(f"A redirect has no {unknown[:80]!r}. Its fields are {', '.join(_FIELDS)}.")
    redirect = {"status_code": 301, **SWITCHES, **{name: value for name, value in given.items() if value is not None}}
    if not isinstance(redirect["status_code"], int) or redirect["status_code"] not in STATUSES:
        raise ValueError(f"`status_code` is one of {', '.join(map(str, STATUSES))}.")
    for name in SWITCHES:
        if not isinstance(redirect[name], bool):
            raise ValueError(f"`{name}` is true or false.")
    _check_target(given["target_url"])
    return _read_source(given["source_url"]), redirect


def _read_source(text: str) -> str:
    too_long = ValueError(f"A source has at most {MAX_SOURCE_BYTES:,} bytes, with its escapes.")
    if len(text) > MAX_SOURCE_BYTES:
        raise too_long
    if "?" in text or "#" in text:
        raise ValueError("A source has no query or fragment. To match a query, use a zone's redirect rule.")
    scheme, host, path = Source.split(text.strip())
    if scheme not in ("", "http", "https"):
        raise ValueError("A source begins with http://, https:// or its host.")
    if "*" in host:
        raise ValueError("A source has no wildcard. Use `include_subdomains` and `subpath_matching`.")
    host = to_ascii(host).removesuffix(".")
    if not host or len(host) > 253 or not is_host_name(host) or looks_like_address(host):
        raise ValueError(f"{text[:80]!r} does not begin with a host name without a port, as in example.com/old.")
    if path.endswith("/*"):
        raise ValueError("A source has no wildcard. Use `subpath_matching`.")
    if len(source := str(Source(scheme, host, normal_path(path)))) > MAX_SOURCE_BYTES:
        raise too_long
    return source


def _check_target(text: str) -> None:
    if len(text.encode()) > MAX_TARGET_BYTES:
        raise ValueError(f"A target has at most {MAX_TARGET_BYTES:,} bytes.")
    if not re.fullmatch(r"https?://[^\x00-\x20\x7f/\\?#]+([/?#][^\x00-\x1f\x7f]*)?", text, re.IGNORECASE | re.ASCII):
        raise ValueError("A target is one line with a scheme and a host, as in https://example.com/new.")
