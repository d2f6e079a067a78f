"""The two entries that are made from edges and their groups."""

from collections.abc import Iterable, Sequence
from ipaddress import ip_address

from django.conf import settings

from selvedge.contract import edge_pb2, roster_pb2
from selvedge.fleet import roster
from selvedge.fleet.models import Edge
from selvedge_workers.compile.entries import PLATFORM_KEY, Compiled, address_ranges

ROSTER_KEY = bytes([edge_pb2.ROSTER])
LOOPBACK = ["127.0.0.0/8", "::1/128"]
PROBE_PAUSE_MS = 2000
PROBE_TIMEOUT_MS = 2000
# A larger fleet is probed more slowly, so that no edge sends or gets more than this.
MAX_PROBES_PER_SECOND = 100


def roster_entries() -> dict[bytes, Compiled]:
    edges = roster.members()
    messages = {PLATFORM_KEY: _platform(edges), ROSTER_KEY: _roster(edges)}
    return {key: Compiled(message.SerializeToString(), roster.ROSTER) for key, message in messages.items()}


def _packed(addresses: Iterable[str]) -> list[bytes]:
    return [ip_address(address).packed for address in addresses]


def _platform(edges: Sequence[Edge]) -> edge_pb2.Platform:
    loopback = LOOPBACK if settings.LOCAL_STACK else []
    return edge_pb2.Platform(
        edge_addresses=_packed(roster.answered_addresses(edges)),
        own_ranges=address_ranges([*roster.every_address(), *settings.OWN_RANGES, *LOOPBACK]),
        reserved_ports=settings.RESERVED_PORTS,
        allowed_origin_ranges=address_ranges(loopback),
    )


def _roster(edges: Sequence[Edge]) -> roster_pb2.Roster:
    serving = set(roster.in_service(edges))
    places = {address: place for place, address in enumerate(roster.addresses_of(serving))}
    peers = [
        roster_pb2.Peer(
            name=edge.name,
            addresses=[places[address] for address in roster.addresses_of([edge]) if edge in serving],
            is_drained=edge.is_drained,
            health_endpoints=[
                roster_pb2.HealthEndpoint(address=address.packed, port=port)
                for address, port in roster.probe_endpoints(edge)
            ],
        )
        for edge in edges
    ]
    return roster_pb2.Roster(
        addresses=_packed(places),
        peers=peers,
        probe_pause_ms=max(PROBE_PAUSE_MS, 1000 * len(edges) // MAX_PROBES_PER_SECOND),
        probe_timeout_ms=PROBE_TIMEOUT_MS,
    )
