"""An organization's lists, laid out for the edge to search."""

from collections.abc import Iterable, Sequence, Set
from itertools import accumulate
from uuid import UUID

from selvedge.api import sql
from selvedge.contract import edge_pb2, rules_pb2
from selvedge.rules.addresses import read_range
from selvedge.rules.kinds.lists import LIST_TOPIC
from selvedge.rules.models.lists import ListKind, RuleList
from selvedge_workers.compile.entries import QUICK_LIMIT, Compilation, Compiled, TooSlow

_ITEMS = "SELECT value, includes_base FROM rules_listitem WHERE rule_list_id = %s LIMIT %s"


def compile_lists(organization_id: UUID, topics: Set[str], compilation: Compilation, *, quick: bool) -> None:
    lists = RuleList.objects.filter(organization_id=organization_id)
    if not compilation.is_complete:
        touched = [UUID(topic.removeprefix(LIST_TOPIC)) for topic in topics if topic.startswith(LIST_TOPIC)]
        compilation.entries.update((_key(list_id), Compiled(None, LIST_TOPIC + list_id.hex)) for list_id in touched)
        lists = lists.filter(id__in=touched)
    read = 0
    for list_id, kind in lists.values_list("id", "kind"):
        items = sql.run(_ITEMS, list_id, QUICK_LIMIT + 1 if quick else None)
        if quick and (read := read + len(items)) > QUICK_LIMIT:
            raise TooSlow
        if items:
            value = list_message(kind, items).SerializeToString()
            compilation.entries[_key(list_id)] = Compiled(value, LIST_TOPIC + list_id.hex)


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


def _key(list_id: UUID) -> bytes:
    return bytes([edge_pb2.LIST]) + list_id.bytes


def _packed(ranges: Iterable[tuple[int, int]], size: int) -> bytes:
    """Joins those that overlap or touch."""
    ends: list[int] = []
    for first, last in sorted(ranges):
        if ends and first <= ends[-1] + 1:
            ends[-1] = max(ends[-1], last)
        else:
            ends += first, last
    return b"".join(end.to_bytes(size) for end in ends)
