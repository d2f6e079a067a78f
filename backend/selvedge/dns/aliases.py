"""Following a CNAME through its own zone, as a resolver would."""

from dataclasses import dataclass, field
from typing import NamedTuple

import dns.name

from selvedge.dns.limits import MAX_ORIGINS
from selvedge.dns.names import ancestors, from_dnspython, is_host_name, is_within
from selvedge.dns.reading import Record, ZoneRecords

MAX_CHAIN = 16
DEFAULT_PORTS = {"origin_port": 80, "origin_tls_port": 443}


class Origin(NamedTuple):
    # A packed address, or a host's name.
    target: bytes | str
    port: int
    tls_port: int


@dataclass
class Chain:
    """It ends at addresses, at a claim, outside the zone, or nowhere."""

    aliases: list[Record] = field(default_factory=list)
    addresses: list[Record] = field(default_factory=list)
    outside: str | None = None
    # Those at any of its names.
    claims: list[Record] = field(default_factory=list)
    # The names whose records decided it.
    consulted: set[str] = field(default_factory=set)
    # Whether a wildcard was in reach, in which case a new name anywhere below it can change the outcome.
    is_near_wildcard: bool = False

    @property
    def proxied(self) -> list[Record]:
        return [record for record in (*self.aliases, *self.addresses, *self.claims) if record.proxied]

    @property
    def origins(self) -> list[Origin]:
        """Where the edges send requests, if any of it is proxied."""
        named = [_origin(self.outside, *self.aliases)] if self.outside and is_host_name(self.outside) else []
        addresses = [record for record in self.addresses if record.proxied] or self.addresses
        chosen = sorted(addresses, key=lambda record: record.rdata)[:MAX_ORIGINS]
        return named + [_origin(record.rdata, *self.aliases, record) for record in chosen]


def _origin(target: bytes | str, *records: Record) -> Origin:
    """The first record that names a port decides it."""
    port, tls_port = (
        next((record.settings[setting] for record in records if setting in record.settings), default)
        for setting, default in DEFAULT_PORTS.items()
    )
    return Origin(target, port, tls_port)


def target_of(record: Record) -> str:
    return from_dnspython(dns.name.from_wire(record.rdata, 0)[0])


def follow_records(zone: ZoneRecords, records: list[Record]) -> Chain:
    """From the records at one name."""
    chain = Chain(claims=[record for record in records if record.is_claim])
    while (alias := next((record for record in records if record.type == "CNAME"), None)) is not None:
        if len(chain.aliases) == MAX_CHAIN:
            return chain
        chain.aliases.append(alias)
        records = _look_up(zone, target_of(alias), chain)
        chain.claims += (record for record in records if record.is_claim)
    chain.addresses = [record for record in records if record.type in ("A", "AAAA")]
    return chain


def follow_name(zone: ZoneRecords, name: str) -> Chain:
    start = Chain()
    records = _look_up(zone, name, start)
    return follow_records(zone, records) if records else start


def answering(zone: ZoneRecords, name: str) -> list[Record] | None:
    """Its own records, or a wildcard's. None if another zone answers for it."""
    start = Chain()
    records = _look_up(zone, name, start)
    return None if start.outside else records


def _look_up(zone: ZoneRecords, name: str, chain: Chain) -> list[Record]:
    apex = zone.zone.name
    if not is_within(name, apex):
        chain.outside = name
        return []
    parents = list(ancestors(name, apex))
    possible_cuts = [name, *parents[:-1]]
    zone.load(possible_cuts)
    chain.consulted.update(possible_cuts)
    is_delegated = any(record.type == "NS" for cut in possible_cuts for record in zone.at(cut))
    if is_delegated or not zone.nested_zones.isdisjoint(possible_cuts):
        chain.outside = name
        return []
    if records := zone.at(name):
        return records
    wildcards = [f"*.{parent}" for parent in parents]
    zone.load(wildcards)
    chain.consulted.update(wildcards)
    if not any(zone.at(wildcard) for wildcard in wildcards):
        if zone.zone.is_partial:  # most of its names are only at the other host
            chain.outside = name
        return []
    chain.is_near_wildcard = True
    closest = next(candidate for candidate in (name, *parents) if zone.exists(candidate))
    return [] if closest == name else zone.at(f"*.{closest}")
