"""What compiling yields."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from ipaddress import ip_network
from typing import NamedTuple
from uuid import UUID

from selvedge.contract import edge_pb2
from selvedge.dns.names import to_wire

# The most topics, or records, that the quick queue takes on in one publication.
QUICK_LIMIT = 1000
# Half of what fits one message to an edge, which leaves room for framing.
MAX_SCOPE_BYTES = 128 << 20

PLATFORM_KEY = bytes([edge_pb2.PLATFORM])
ORGANIZATION_KEY = bytes([edge_pb2.ORGANIZATION])
ZONE_KEY = bytes([edge_pb2.ZONE])
FIREWALL_KEY = bytes([edge_pb2.FIREWALL])


class TooSlow(Exception):
    """This belongs on the slow queue."""


class CompileError(Exception):
    """Its message is shown to the scope's members."""


def require_fit(size: int) -> None:
    if size > MAX_SCOPE_BYTES:
        raise CompileError(f"It compiles to more than {MAX_SCOPE_BYTES >> 20} MiB.")


class Compiled(NamedTuple):
    value: bytes | None  # None removes the entry
    topic: str
    depends_on: list[str] | None = None


@dataclass
class Compilation:
    entries: dict[bytes, Compiled] = field(default_factory=dict)
    # Whether `entries` is the whole scope, so that any other goes.
    is_complete: bool = True
    # Even then, stored entries of this kind stay unless `entries` names them.
    spared_kind: int | None = None
    requires: UUID | None = None
    # None leaves it as it is, unless the compilation is complete.
    requires_version: int | None = None
    # The only edges that get the scope. None for all.
    audience: list[UUID] | None = None
    # Outside names that were never looked up. While there are any, the entries are not fit to publish.
    missing_lookups: set[str] = field(default_factory=set)


def name_key(name: str) -> bytes:
    return bytes([edge_pb2.NAME]) + to_wire(name)


def address_ranges(ranges: Iterable[object]) -> list[edge_pb2.AddressRange]:
    networks = (ip_network(str(text)) for text in ranges)
    return [edge_pb2.AddressRange(address=net.network_address.packed, prefix_length=net.prefixlen) for net in networks]
