"""Address ranges, as tokens and the audit log's filters take them."""

from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_address, ip_network
from typing import Any

from rest_framework import serializers

_network = lru_cache(maxsize=4096)(ip_network)


class RangeField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        text = super().to_internal_value(data)
        try:
            if "%" in text:
                raise ValueError("a range has no interface")
            network = ip_network(text, strict=False)
        except ValueError:
            raise serializers.ValidationError("This is not an address range such as 192.0.2.0/24.") from None
        # Callers' addresses are unmapped, so a mapped range would never match, and denying one would deny nothing.
        if mapped := getattr(network.network_address, "ipv4_mapped", None):
            return f"{mapped}/{network.prefixlen - 96}"
        return str(network)


def admits(allowed: list[str], denied: list[str], ip: str | None) -> bool:
    """With no allowed range, any address is that is not denied."""
    if ip is None:
        return not allowed and not denied
    return (not allowed or _within(ip, allowed)) and not _within(ip, denied)


def boundaries(*ranges: str) -> set[str | None]:
    """One address from each stretch that these ranges can tell apart, and None for an unknown one."""
    found: set[str | None] = {None, "0.0.0.0", "::"}
    for network in map(_network, ranges):
        found.add(str(network[0]))
        if int(network[-1]) + 1 < 2**network.max_prefixlen:
            found.add(str(network[-1] + 1))
    return found


def _within(ip: str, ranges: Iterable[str]) -> bool:
    address = ip_address(ip)
    return any(address in _network(text) for text in ranges)
