"""Ranges of ports, and origins' addresses, as people write them."""

import re
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import NamedTuple, Self

HIGHEST_PORT = 65535


class Ports(NamedTuple):
    first: int
    last: int

    @classmethod
    def read(cls, text: str) -> Self:
        """Raises ValueError, with the cause."""
        if not (found := re.fullmatch(r"\s*([0-9]{1,5})\s*(?:[-\u2013]\s*([0-9]{1,5})\s*)?", text)):
            raise ValueError("Give a port or a range, such as 22 or 1000-2000.")
        ports = cls(int(found[1]), int(found[2] or found[1]))
        if not 1 <= ports.first <= ports.last <= HIGHEST_PORT:
            raise ValueError(f"Ports are from 1 to {HIGHEST_PORT}, and a range starts with its lowest.")
        return ports

    @property
    def each(self) -> range:
        return range(self.first, self.last + 1)

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first}-{self.last}"


def as_ranges(ports: Iterable[int]) -> list[Ports]:
    ranges: list[Ports] = []
    for port in sorted(set(ports)):
        first = ranges.pop().first if ranges and ranges[-1].last == port - 1 else port
        ranges.append(Ports(first, port))
    return ranges


def listing(ranges: Iterable[Ports]) -> str:
    return ", ".join(map(str, ranges))


class DirectOrigin(NamedTuple):
    transport: str
    address: IPv4Address | IPv6Address
    ports: Ports

    @classmethod
    def read(cls, text: str) -> Self:
        """Raises ValueError, with the cause."""
        if not (found := re.fullmatch(r"(tcp|udp)://(?:\[([^\]%]*)\]|([^:]*)):([^:/]*)/?", text.strip().lower())):
            raise ValueError("An origin is written as tcp://192.0.2.1:22 or udp://[2001:db8::1]:53.")
        try:
            address = ip_address(found[2] or found[3] or "")
        except ValueError:
            raise ValueError("This needs an IP address. A host name goes in origin_dns.") from None
        return cls(found[1], address, Ports.read(found[4]))

    def __str__(self) -> str:
        host = f"[{self.address}]" if self.address.version == 6 else self.address
        return f"{self.transport}://{host}:{self.ports}"
