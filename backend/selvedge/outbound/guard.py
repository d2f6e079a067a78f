"""Which addresses a tenant may have us connect to. The edges judge origins by the same rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network

from django.conf import settings

from selvedge.fleet.roster import every_address
from selvedge.organizations.models import Organization

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network


def _networks(ranges: Iterable[str]) -> list[Network]:
    return [ip_network(text) for text in ranges]


LOOPBACK = _networks(["127.0.0.0/8", "::1/128"])
_NAT64 = IPv6Network("64:ff9b::/96")
_IPV6_UNICAST = IPv6Network("2000::/3")
# What `is_global` lets pass, in some or all versions of Python.
_ALSO_SPECIAL = _networks(["192.0.0.0/24", "192.88.99.0/24", "224.0.0.0/3", "2001::/23", "2002::/16", "3fff::/20"])


@dataclass(frozen=True)
class Guard:
    own: Sequence[Network]
    allowed: Sequence[Network]
    reserved_ports: Sequence[int]

    @classmethod
    def of(cls, organization: Organization) -> "Guard":
        return cls(
            own=[*LOOPBACK, *settings.OWN_RANGES, *_networks(every_address())],
            allowed=[*_networks(organization.allowed_origin_ranges), *(LOOPBACK if settings.LOCAL_STACK else [])],
            reserved_ports=settings.RESERVED_PORTS,
        )

    def allows(self, address: Address, port: int) -> bool:
        target = (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
        # Connecting to it reaches this machine, under a name that no range of ours need cover.
        if target.is_unspecified:
            return False
        destination = _final_destination(target)
        is_own = _within(self.own, target) or _within(self.own, destination)
        if is_own and port in self.reserved_ports:
            return False
        if _within(self.allowed, target):
            return True
        return not is_own and _is_global(destination if target in _NAT64 else target)


def _within(networks: Iterable[Network], address: Address) -> bool:
    return any(address in network for network in networks)


def _final_destination(address: Address) -> Address:
    """Where a packet ends up once a translator or a tunnel has carried it."""
    if isinstance(address, IPv4Address):
        return address
    return IPv4Address(address.packed[12:]) if address in _NAT64 else address.sixtofour or address


def _is_global(address: Address) -> bool:
    is_unicast = address.version == 4 or address in _IPV6_UNICAST
    return is_unicast and address.is_global and not _within(_ALSO_SPECIAL, address)
