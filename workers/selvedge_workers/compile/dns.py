"""One Name entry for each owner name: its record sets, whether it hides behind the edges, and its origins."""

from collections.abc import Iterable, Iterator, Set
from functools import cache, cached_property
from ipaddress import ip_address
from typing import Any

import dns.exception
import dns.rdatatype

from selvedge.api import sql
from selvedge.contract import edge_pb2
from selvedge.delivery.settings import answers_ipv6
from selvedge.dns.aliases import Chain, Origin, follow_records
from selvedge.dns.reading import ADDRESS_TYPES, Record, ZoneRecords
from selvedge.fleet.models import Lookup
from selvedge.tls.coverage import covers
from selvedge.zones.models import Move, Zone
from selvedge_workers.compile.balancing import BALANCED, ZoneBalancers, balancer_key, balancer_of
from selvedge_workers.compile.entries import (
    QUICK_LIMIT,
    Compilation,
    Compiled,
    CompileError,
    TooSlow,
    name_key,
    require_fit,
)

NAME = "name:"
_type_number = cache(dns.rdatatype.from_text)


def lookup_topic(name: str) -> str:
    return f"lookup:{name}"


def _any_name_topic(zone: Zone) -> str:
    return f"any-name:{zone.name}"


def compile_names(zone: Zone, topics: Set[str], compilation: Compilation, *, quick: bool) -> None:
    records = _FewRecords(zone) if quick else ZoneRecords(zone)
    if compilation.is_complete:
        names = list(records.load_all())
    else:
        affected = {*topics, *_dependents(zone, topics)}
        if quick and len(affected) > QUICK_LIMIT:
            raise TooSlow
        names = [topic.removeprefix(NAME) for topic in affected if topic.startswith(NAME)]
        records.load(names)
        for topic in (topic for topic in affected if topic.startswith(BALANCED)):
            compilation.entries[balancer_key(topic.removeprefix(BALANCED))] = Compiled(None, topic)
    compiler = _NameCompiler(records, compilation.missing_lookups)
    size = 0
    for name in names:
        try:
            compiled = compilation.entries[name_key(name)] = compiler.compile(name)
        except (ValueError, dns.exception.DNSException) as error:
            raise CompileError(f"The records at {name} cannot be compiled: {error}") from error
        size += len(compiled.value or b"")
        if balanced := compiler.balanced.get(name):
            compilation.entries[balancer_key(name)] = balanced
            size += len(balanced.value or b"")
        require_fit(size)


def _dependents(zone: Zone, topics: Set[str]) -> Iterable[str]:
    followers = "SELECT topic, depends_on FROM fleet_entry WHERE scope_id = %s AND depends_on IS NOT NULL"
    touched = {*topics, _any_name_topic(zone)}
    if len(touched) <= QUICK_LIMIT:
        return [topic for topic, _ in sql.run(f"{followers} AND depends_on && %s::text[]", zone.id, list(touched))]
    return [topic for topic, needs in sql.run(followers, zone.id) if not touched.isdisjoint(needs)]


class _FewRecords(ZoneRecords):
    def _all_rows(self) -> list[tuple[Any, ...]]:
        if self.zone.records.all()[QUICK_LIMIT:].exists():
            raise TooSlow
        return super()._all_rows()


class _Hold:
    """Which proxied names of a moving zone must still answer with the origin."""

    def __init__(self, zone: Zone) -> None:
        move = Move.objects.filter(zone=zone).first() or Move()
        self._certified = set(move.certified_hosts)
        self._remaining = None if move.remaining_names is None else set(move.remaining_names)

    def __contains__(self, name: str) -> bool:
        return (self._remaining is None or name in self._remaining) and not covers(self._certified, name)


class _NameCompiler:
    def __init__(self, records: ZoneRecords, missing_lookups: set[str]) -> None:
        self._records = records
        self._zone = records.zone
        self._missing_lookups = missing_lookups
        self._held = _Hold(self._zone) if self._zone.awaits_certificate else ()
        self._balancers = ZoneBalancers(self._zone.id)
        # The Balancer entries of the names that it has compiled.
        self.balanced: dict[str, Compiled] = {}

    @cached_property
    def _lookups(self) -> dict[str, Lookup]:
        return {lookup.name: lookup for lookup in Lookup.objects.filter(scope_id=self._zone.id)}

    @cached_property
    def _answers_ipv6(self) -> bool:
        return answers_ipv6(self._zone)

    def compile(self, name: str) -> Compiled:
        if not (own := self._records.at(name)):
            return Compiled(None, NAME + name)
        entry = edge_pb2.Name()
        chain = follow_records(self._records, own)
        depends_on = [NAME + consulted for consulted in chain.consulted]
        if chain.is_near_wildcard:
            depends_on.append(_any_name_topic(self._zone))
        # An unproxied alias of a proxied name leads visitors to the edges too, so it needs the origins as well.
        if proxied := chain.proxied:
            entry.origins.extend(map(_origin, chain.origins))

        records = [record for record in own if not record.is_claim]
        others = [record for record in records if record.type not in ADDRESS_TYPES]
        is_flat = bool(chain.aliases) and (name == self._zone.name or chain.aliases[0].settings.get("flatten_cname"))
        if (balancer := balancer_of(chain)) and (proxied or is_flat or not chain.aliases):
            value = self._balancers.compile(balancer, is_proxied=any(each.serves_http for each in proxied))
            self.balanced[name] = Compiled(value, BALANCED + name, sorted({NAME + name, *depends_on}))
        needs_edges = not all(claim.serves_http for claim in chain.claims)
        may_be_held = bool(proxied) and not needs_edges and not _is_service_alias(name, own)
        if is_held := may_be_held and name in self._held:
            depends_on.append(self._zone.held_topic)
            # It passes over the rest of its chain, where a name that has a certificate would lead to the edges.
            if chain.outside:
                records = [*others, chain.aliases[-1]]
            elif chain.aliases:
                is_flat = True
        is_bypassed = (self._zone.paused or is_held) and not needs_edges
        if proxied and not is_bypassed and (is_flat or any(record.proxied for record in own)):
            entry.addresses = _edge_addresses(proxied, self._answers_ipv6)
            records = others
        elif balancer and (is_flat or not chain.aliases):
            entry.addresses = edge_pb2.Name.UNRESOLVED  # each edge answers with the origins that it finds healthy
            records = others
        elif is_flat:
            if chain.outside:
                depends_on.append(lookup_topic(chain.outside))
            flattened = self._flatten(chain)
            entry.addresses = edge_pb2.Name.UNRESOLVED if flattened is None else edge_pb2.Name.RECORDS
            records = others + (flattened or [])
        entry.sets.extend(_record_sets(records))
        return Compiled(entry.SerializeToString(), NAME + name, sorted(depends_on) or None)

    def _flatten(self, chain: Chain) -> list[Record] | None:
        addresses = chain.addresses
        if chain.outside:
            if (lookup := self._lookups.get(chain.outside)) is None:
                self._missing_lookups.add(chain.outside)
            if lookup is None or lookup.addresses is None:
                return None
            addresses = [
                Record(lookup.name, "A" if address.version == 4 else "AAAA", address.packed, lookup.ttl, False, {})
                for address in map(ip_address, lookup.addresses)
            ]
        shortest = min(alias.seconds for alias in chain.aliases)
        return [record._replace(ttl=min(record.seconds, shortest)) for record in addresses]


def _is_service_alias(name: str, records: list[Record]) -> bool:
    """Such as `s1._domainkey`. It has no visitors to lose, and no CA would ever end its wait."""
    return "._" in f".{name}" and not any(record.proxied for record in records)


def _record_sets(records: list[Record]) -> Iterator[edge_pb2.RecordSet]:
    by_type: dict[int, list[Record]] = {}
    for record in records:
        by_type.setdefault(_type_number(record.type), []).append(record)
    for number, members in sorted(by_type.items()):
        # RFC 2181 section 5.2: a set has one TTL.
        ttl = min(record.seconds for record in members)
        yield edge_pb2.RecordSet(type=number, ttl=ttl, rdata=sorted({record.rdata for record in members}))


def _edge_addresses(proxied: list[Record], has_ipv6: bool) -> "edge_pb2.Name.Addresses":
    if any(record.settings.get("ipv4_only") for record in proxied):
        return edge_pb2.Name.EDGES_IPV4_ONLY
    if any(record.settings.get("ipv6_only") for record in proxied):
        return edge_pb2.Name.EDGES_IPV6_ONLY
    return edge_pb2.Name.EDGES if has_ipv6 else edge_pb2.Name.EDGES_IPV4_ONLY


def _origin(origin: Origin) -> edge_pb2.Origin:
    if isinstance(origin.target, str):
        return edge_pb2.Origin(hostname=origin.target, port=origin.port, tls_port=origin.tls_port)
    return edge_pb2.Origin(address=origin.target, port=origin.port, tls_port=origin.tls_port)
