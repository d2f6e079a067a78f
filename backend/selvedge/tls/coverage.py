"""Which hosts a certificate needs to cover a zone's names."""

from collections.abc import Collection, Iterable

from selvedge.tls.hosts import is_host
from selvedge.zones.models import Zone


def is_certifiable(name: str) -> bool:
    """CAs sign only host names, so none with an underscore."""
    return is_host(name) and "_" not in name


def is_wildcard(host: str) -> bool:
    return host.startswith("*.")


def base_of(host: str) -> str:
    """The name whose control the CA validates."""
    return host.removeprefix("*.")


def wildcard_over(name: str) -> str:
    return f"*.{name.partition('.')[2]}"


def covers(hosts: Collection[str], name: str) -> bool:
    return name in hosts or wildcard_over(name) in hosts


def without_redundant(hosts: Iterable[str]) -> list[str]:
    """Let's Encrypt refuses an order that has a name beside the wildcard over it."""
    unique = dict.fromkeys(hosts)
    return [host for host in unique if is_wildcard(host) or wildcard_over(host) not in unique]


def main_hosts(zone: Zone) -> list[str]:
    """These have a pack to themselves, which no later name disturbs."""
    return [] if zone.is_partial else [zone.name, f"*.{zone.name}"]


def host_for(zone: Zone, name: str) -> str:
    """A wildcard where possible, so that the name's siblings need no order and stay out of public logs."""
    return name if zone.is_partial or name == zone.name else wildcard_over(name)
