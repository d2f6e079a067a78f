"""Rosters as the workers would send them."""

from ipaddress import ip_address
from typing import NamedTuple

from selvedge.contract import edge_pb2 as pb
from selvedge.contract import roster_pb2
from tests.edge.scopes import platform

ROSTER_KEY = bytes([pb.ROSTER])


class Peer(NamedTuple):
    name: str
    addresses: list
    endpoints: tuple = ()  # (address, port)
    is_drained: bool = False


def roster_message(*peers, pause_ms=20, timeout_ms=60_000):
    addresses = sorted({address for peer in peers for address in peer.addresses})
    message = roster_pb2.Roster(
        addresses=[ip_address(address).packed for address in addresses],
        probe_pause_ms=pause_ms,
        probe_timeout_ms=timeout_ms,
    )
    for name, own, endpoints, is_drained in peers:
        added = message.peers.add(name=name, addresses=map(addresses.index, own), is_drained=is_drained)
        for address, port in endpoints:
            added.health_endpoints.add(address=ip_address(address).packed, port=port)
    return message


def roster(*peers, **timing):
    return {ROSTER_KEY: roster_message(*peers, **timing).SerializeToString()}


def fleet(*peers, **timing):
    """The platform's scope."""
    scope = platform(sorted({address for peer in peers for address in peer.addresses}))
    scope.entries |= roster(*peers, **timing)
    return scope


def call_filled(edge):
    with edge.connect() as worker:
        assert worker.call(ping=pb.Ping(holds_everything=True)).HasField("ping")
