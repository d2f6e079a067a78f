"""Addresses, ranges and AS numbers, each in one spelling. `ipaddress` is ten times too slow for a large list."""

import re
from socket import AF_INET, AF_INET6, inet_ntop, inet_pton
from typing import NamedTuple

MAX_AS_NUMBER = 2**32 - 1
_MAPPED_PREFIX = bytes(10) + b"\xff\xff"


class AddressRange(NamedTuple):
    packed: bytes
    prefix_length: int

    @property
    def host_bits(self) -> int:
        return 8 * len(self.packed) - self.prefix_length

    @property
    def bounds(self) -> tuple[int, int]:
        first = int.from_bytes(self.packed) >> self.host_bits << self.host_bits
        return first, first + (1 << self.host_bits) - 1

    def __str__(self) -> str:
        address = inet_ntop(AF_INET if len(self.packed) == 4 else AF_INET6, self.packed)
        return f"{address}/{self.prefix_length}" if self.host_bits else address


def read_range(text: str) -> AddressRange:
    """Raises ValueError with a sentence for the user."""
    address, slash, length = text.strip().partition("/")
    try:
        packed = inet_pton(AF_INET6 if ":" in address else AF_INET, address)
    except (OSError, ValueError):
        raise ValueError(f"{text[:80]!r} is not an address, or a range such as 192.0.2.0/24.") from None
    bits = 8 * len(packed)
    if slash and not (re.fullmatch("[0-9]{1,3}", length) and int(length) <= bits):
        raise ValueError(f"In {text[:80]!r}, the prefix length must be from 0 to {bits}.")
    found = AddressRange(packed, int(length) if slash else bits)
    # Visitors' addresses are unmapped, so a mapped one would never match.
    if packed.startswith(_MAPPED_PREFIX) and found.host_bits <= 32:
        found = AddressRange(packed[12:], found.prefix_length - 96)
    if (first := found.bounds[0].to_bytes(len(found.packed))) != found.packed:
        raise ValueError(
            f"{text[:80]!r} lies inside a range. Write {found._replace(packed=first)}, or the address alone."
        )
    return found


def read_as_number(given: object) -> int:
    """With or without `AS`. Raises ValueError with a sentence for the user."""
    found = re.fullmatch("(?:AS)?([0-9]{1,10})", str(given).strip(), re.IGNORECASE | re.ASCII)
    if not found or not 0 < int(found[1]) <= MAX_AS_NUMBER:
        raise ValueError(f"{str(given)[:80]!r} is not an AS number, which is from 1 to {MAX_AS_NUMBER:,}.")
    return int(found[1])
