"""An organization's lists, laid out for the edge to search."""

import json
from collections.abc import Iterable, Sequence, Set
from itertools import accumulate, product
from typing import Any
from uuid import UUID

from google.protobuf.message import Message

from selvedge.api import sql
from selvedge.contract import edge_pb2, rules_pb2
from selvedge.rules.addresses import read_range
from selvedge.rules.kinds.lists import LIST_TOPIC
from selvedge.rules.models.lists import ListKind, RuleList
from selvedge.rules.redirect_table import redirect_list_message
from selvedge_workers.compile.entries import QUICK_LIMIT, Compilation, Compiled, TooSlow

_ITEMS = "SELECT value, includes_base FROM rules_listitem WHERE rule_list_id = %s LIMIT %s"
_REDIRECTS = "SELECT value, redirect::text FROM rules_listitem WHERE rule_list_id = %s LIMIT %s"


def compile_lists(organization_id: UUID, topics: Set[str], compilation: Compilation, *, quick: bool) -> None:
    lists = RuleList.objects.filter(organization_id=organization_id)
    if not compilation.is_complete:
        touched = [UUID(topic.removeprefix(LIST_TOPIC)) for topic in topics if topic.startswith(LIST_TOPIC)]
        # One that was deleted no longer tells its kind.
        for list_id, either in product(touched, (edge_pb2.LIST, edge_pb2.REDIRECT_LIST)):
            compilation.entries[_key(either, list_id)] = Compiled(None, LIST_TOPIC + list_id.hex)
        lists = lists.filter(id__in=touched)
    read = 0
    for list_id, kind in lists.values_list("id", "kind"):
        items = sql.run(
            _REDIRECTS if kind == ListKind.REDIRECT else _ITEMS, list_id, QUICK_LIMIT + 1 if quick else None
        )
        if quick and (read := read + len(items)) > QUICK_LIMIT:
            raise TooSlow
        if items:
            entry_kind, message = _entry_of(kind, items)
            compilation.entries[_key(entry_kind, list_id)] = Compiled(
                message.SerializeToString(), LIST_TOPIC + list_id.hex
            )


def _entry_of(kind: str, items: Sequence[Any]) -> tuple[int, Message]:
    if kind == ListKind.REDIRECT:
        return edge_pb2.REDIRECT_LIST, redirect_list_message((source, json.loads(rest)) for source, rest in items)
    return edge_pb2.LIST, list_message(kind, items)


def list_message(kind: str, items: Sequence[tuple[str, bool]]) -> rules_pb2.List:
    if kind == ListKind.ASN:
        numbers = ((int(value), int(value)) for value, _ in items)
        return rules_pb2.List(kind=rules_pb2.List.AS_NUMBERS, narrow_ranges=_packed(numbers, 4))
    if kind == ListKind.IP:
        ranges = [read_range(value) for value, _ in items]
        narrow, wide = (_packed((each.bounds for each in ranges if len(each.packed) == size), size) for size in (4, 16))
        return rules_pb2.List(kind=rules_pb2.List.ADDRESSES, narrow_ranges=narrow, wide_ranges=wide)
    bases = (value.removeprefix("*.") for value, includes_base in items if includes_base)
    names = sorted({*(value for value, _ in items), *bases})
    ends = b"".join(end.to_bytes(4) for end in accumulate(map(len, names)))
    return rules_pb2.List(kind=rules_pb2.List.HOSTNAMES, hostnames="".join(names).encode(), hostname_ends=ends)


def _key(entry_kind: int, list_id: UUID) -> bytes:
    return bytes([entry_kind]) + list_id.bytes


def _packed(ranges: Iterable[tuple[int, int]], size: int) -> bytes:
    """Joins those that overlap or touch."""
    ends: list[int] = []
    for first, last in sorted(ranges):
        if ends and first <= ends[-1] + 1:
            ends[-1] = max(ends[-1], last)
        else:
            ends += first, last
    return b"".join(end.to_bytes(size) for end in ends)
