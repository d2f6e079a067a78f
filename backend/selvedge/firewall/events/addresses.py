"""How much of a visitor's address a zone keeps. `analytics` offers the setting, which holds for events and samples."""

from enum import StrEnum
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from selvedge.contract.events_pb2 import Visit
from selvedge.zones.models import Zone
from selvedge.zones.settings import read_setting

SETTING = "visitor_addresses"
# What an edge puts for a header or a match that repeats the address, as a proxy in front may in any header.
CONCEALED = "MASKED"


class Kept(StrEnum):
    FULL = "full"
    TRUNCATED = "truncated"
    OMITTED = "omitted"

    def bits(self, version: int) -> int:
        return _BITS[self][version]

    def of(self, address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
        """The rest becomes zeros."""
        if self is Kept.FULL:
            return address
        return ip_network((address.packed, self.bits(address.version)), strict=False).network_address


# By the version of IP, as in analytics.proto.
_BITS = {Kept.FULL: {4: 32, 6: 128}, Kept.TRUNCATED: {4: 24, 6: 48}, Kept.OMITTED: {4: 0, 6: 0}}


def kept_by(zone: Zone) -> Kept:
    return Kept(read_setting(zone, SETTING))


def conceal_sample(visit: Visit, kept: Kept) -> bool:
    """Returns whether it showed more than is kept."""
    address = ip_address(visit.client_address)
    if (concealed := kept.of(address)) == address:
        return False
    visit.client_address = concealed.packed
    for header in visit.headers:
        if str(address).encode() in header.value:
            header.value = CONCEALED.encode()
            if header.name.lower() not in visit.masked:
                visit.masked.append(header.name.lower())
    return True


def is_whole(text: str, kept: Kept) -> bool:
    """Whether a recorded address can be taken for one visitor's."""
    return kept is Kept.FULL and not ip_address(text).is_unspecified


def condition_for(text: str, kept: Kept) -> str | None:
    """The expression that selects all whom a recorded address may stand for, unless that is everybody."""
    if (address := ip_address(text)).is_unspecified:
        return None
    if kept is Kept.FULL:
        return f"ip.src eq {address}"
    return f"ip.src in {{{Kept.TRUNCATED.of(address)}/{Kept.TRUNCATED.bits(address.version)}}}"
