"""A pool's origins, which are stored in its row as the API shows them."""

import hashlib
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import TypedDict


class Origin(TypedDict):
    name: str
    address: str
    # 0 stands for 80 and 443.
    port: int
    weight: float
    enabled: bool
    header: dict[str, list[str]]
    # In ISO 8601. Draining counts from then.
    disabled_at: str | None


def host_of(origin: Origin) -> str:
    return next(iter(origin["header"].get("Host", [])), "")


def ip_of(origin: Origin) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(origin["address"])
    except ValueError:
        return None


def identity(origin: Origin) -> bytes:
    """Health and affinity follow it, so they outlast a new name, weight or place in the list."""
    return hashlib.sha256(f"{origin['address']} {origin['port']} {host_of(origin)}".encode()).digest()[:16]


def with_disabling_times(origins: Sequence[Origin], earlier: Sequence[Origin], now: str) -> list[Origin]:
    since = {identity(origin): origin["disabled_at"] for origin in earlier}
    return [
        {**origin, "disabled_at": None if origin["enabled"] else since.get(identity(origin)) or now}
        for origin in origins
    ]
