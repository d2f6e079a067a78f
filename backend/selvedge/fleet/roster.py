"""Which addresses stand for the fleet. The edges narrow them further, by probing one another."""

from collections.abc import Iterable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings

from selvedge.api.errors import Invalid
from selvedge.fleet.models import Edge, EdgeGroup

# The topic of the entries that are made from edges and groups.
ROSTER = "roster"


class Endpoint(NamedTuple):
    address: IPv4Address | IPv6Address
    port: int


def read_probe_address(text: str) -> Endpoint:
    try:
        parts = urlsplit(f"//{text}")
        if parts.netloc == text and parts.hostname and parts.port and not {"@", "%"} & set(text):
            return Endpoint(ip_address(parts.hostname), parts.port)
    except ValueError:
        pass
    raise Invalid(f"A probe address is like 192.0.2.1:80 or [2001:db8::1]:80, not {text!r}.", pointer="/probe_address")


def members() -> list[Edge]:
    return list(Edge.objects.select_related("group").order_by("name"))


def in_service(edges: Sequence[Edge]) -> Sequence[Edge]:
    """A new edge counts once it holds the zones, or while no other does."""
    return [edge for edge in edges if edge.is_filled] or edges


def addresses_of(edges: Iterable[Edge]) -> list[str]:
    """Those at which visitors reach these edges: a group's if it has any, and otherwise their own."""
    holders = (edge.group if edge.group and edge.group.public_addresses else edge for edge in edges)
    return sorted({address for holder in holders for address in holder.public_addresses})


def answered_addresses(edges: Sequence[Edge] | None = None) -> list[str]:
    """What proxied names answer with while no edge is dead. Draining never takes a family's last address."""
    serving = in_service(members() if edges is None else edges)
    undrained = addresses_of(edge for edge in serving if not edge.is_drained)
    families = {ip_address(address).version for address in undrained}
    last_resorts = [address for address in addresses_of(serving) if ip_address(address).version not in families]
    return sorted(undrained + last_resorts)


def every_address() -> list[str]:
    """Also those that are in no answer."""
    lists = Edge.objects.values_list("public_addresses").union(EdgeGroup.objects.values_list("public_addresses"))
    return sorted({address for (addresses,) in lists for address in addresses})


def probe_endpoints(edge: Edge) -> list[Endpoint]:
    """Where other edges ask for its health: at most one address of each family. A group's could reach any member."""
    if edge.probe_address:
        endpoints = [read_probe_address(edge.probe_address)]
    else:
        shared = edge.group.public_addresses if edge.group else []
        own = [ip_address(text) for text in edge.public_addresses if text not in shared]
        first_of_family = {address.version: address for address in reversed(own)}
        endpoints = [Endpoint(address, settings.EDGE_HTTP_PORT) for _, address in sorted(first_of_family.items())]
    # The local stack contacts nothing beyond its machine.
    return [endpoint for endpoint in endpoints if endpoint.address.is_loopback or not settings.LOCAL_STACK]
