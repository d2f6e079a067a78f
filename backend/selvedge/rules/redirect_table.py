"""A list of redirects, laid out for the edge to search."""

import struct
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

from selvedge.contract.traffic_pb2 import RedirectList
from selvedge.rules.redirect_items import Source

_SCHEMES = {"http": RedirectList.HTTP, "https": RedirectList.HTTPS, "": RedirectList.EITHER}
_FLAGS = {
    "include_subdomains": RedirectList.INCLUDES_SUBDOMAINS,
    "subpath_matching": RedirectList.MATCHES_SUBPATHS,
    "preserve_path_suffix": RedirectList.PRESERVES_SUFFIX,
    "preserve_query_string": RedirectList.PRESERVES_QUERY,
}


def redirect_list_message(items: Iterable[tuple[str, Mapping[str, Any]]]) -> RedirectList:
    """Each item is a source in its one spelling, and its redirect."""
    records = [record for *_, record in sorted(_keyed_record(source, redirect) for source, redirect in items)]
    ends = struct.pack(f">{1 + len(records)}I", len(records), *accumulate(map(len, records)))
    return RedirectList(table=ends + b"".join(records))


def _keyed_record(source: str, redirect: Mapping[str, Any]) -> tuple[str, str, int, bytes]:
    scheme, host, path = Source.split(source)
    flags = sum(flag for name, flag in _FLAGS.items() if redirect[name])
    head = struct.pack(
        f">B{len(host)}sH{len(path)}sBBH",
        *(len(host), host.encode(), len(path), path.encode(), _SCHEMES[scheme], flags, redirect["status_code"]),
    )
    return host, path, _SCHEMES[scheme], head + redirect["target_url"].encode()
