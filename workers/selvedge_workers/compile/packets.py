"""The operator's lists of addresses, in the platform's scope."""

from collections.abc import Iterator, Set

from selvedge.api import sql
from selvedge.contract import edge_pb2
from selvedge.contract.packet_pb2 import ListedRange
from selvedge.packets.models import AddressList
from selvedge.packets.topics import PACKET_RULES, RANGE_TOPIC
from selvedge.rules.addresses import read_range
from selvedge_workers.compile.entries import QUICK_LIMIT, Compilation, Compiled, TooSlow

# Of a range that is on both lists, the later one counts.
_LISTINGS = {
    AddressList.BLOCK: ListedRange(listing=ListedRange.BLOCKED).SerializeToString(),
    AddressList.ALLOW: ListedRange(listing=ListedRange.ALLOWED).SerializeToString(),
}
_LISTED = "SELECT value FROM packets_listedaddress WHERE list = %s AND value = ANY(%s)"


def is_of_packets(topic: str) -> bool:
    return topic == PACKET_RULES or topic.startswith(RANGE_TOPIC)


def compile_ranges(topics: Set[str], compilation: Compilation, *, quick: bool) -> None:
    """A range is compiled only when it is touched, or every ACME challenge would pay for the length of the lists."""
    touched = [topic.removeprefix(RANGE_TOPIC) for topic in topics if topic.startswith(RANGE_TOPIC)]
    if quick and len(touched) > QUICK_LIMIT:
        raise TooSlow
    compilation.spared_kind = edge_pb2.LISTED_RANGE
    if touched:
        compilation.entries.update(_ranges(touched))


def range_key(value: str) -> bytes:
    packed, prefix_length = read_range(value)
    return bytes([edge_pb2.LISTED_RANGE, *packed, prefix_length])


def _ranges(values: list[str]) -> Iterator[tuple[bytes, Compiled]]:
    listed = {value: entry for name, entry in _LISTINGS.items() for (value,) in sql.run(_LISTED, name.value, values)}
    return ((range_key(value), Compiled(listed.get(value), RANGE_TOPIC + value)) for value in values)
