"""The part of a zone's tree that a change can affect: which of its names exist, are hidden, and have which types."""

from collections.abc import Collection, Iterable, Sequence, Set
from functools import lru_cache

from dns.rdatatype import AAAA, CNAME, DS, NS, RRSIG, SOA, TXT, A

from selvedge.api import sql
from selvedge.contract import edge_pb2
from selvedge.dns.names import ancestors
from selvedge.zones.models import Zone
from selvedge_workers.compile.dnssec.chain import Form, bit_maps

# Each is a range of the index records_by_suffix. A dot after an odd number of backslashes is part of a label.
_WITH_RECORDS_BELOW = r"""
    SELECT parent FROM unnest(%s::text[]) AS parent, LATERAL (
        SELECT FROM dns_dnsrecord
        WHERE zone_id = %s AND reverse(name) > reverse(parent) || '.' AND reverse(name) < reverse(parent) || '/'
          AND left(name, -1 - length(parent)) !~ '(^|[^\\])(\\\\)*\\$'
        ORDER BY reverse(name) LIMIT 1
    ) AS found
"""
# For a name whose addresses only the edge knows, the address types of each form of its link.
_FAMILIES: dict[int, list[set[int]]] = {
    edge_pb2.Name.EDGES: [{A, AAAA}, {A}, {AAAA}, set()],
    edge_pb2.Name.EDGES_IPV4_ONLY: [{A}, set()],
    edge_pb2.Name.EDGES_IPV6_ONLY: [{AAAA}, set()],
    edge_pb2.Name.UNRESOLVED: [{A, AAAA}, {A}, {AAAA}, set()],
}


def has_name_servers(entry: edge_pb2.Name | None) -> bool:
    return entry is not None and any(found.type == NS for found in entry.sets)


class Tree:
    def __init__(
        self,
        zone: Zone,
        entries: dict[str, edge_pb2.Name | None],
        recordless: Collection[str],
        challenges: Set[str],
        *,
        is_whole: bool,
    ) -> None:
        """With each name, `entries` has all those above it, and for a challenge the wildcards above it too.

        `recordless` names exist though they may have no record: nested zones, and claimed names.
        """
        self._apex, self._entries, self._challenges = zone.name, entries, challenges
        self._cuts = {name for name, entry in entries.items() if has_name_servers(entry)}
        self._existing = self._with_ancestors([*recordless, *(name for name in entries if entries[name] is not None)])
        if not is_whole and (doubtful := entries.keys() - self._existing):
            found = sql.run(_WITH_RECORDS_BELOW, list(doubtful), zone.id)
            self._existing.update(name for (name,) in found)
        self._chained = self._existing | self._with_ancestors(filter(self._may_be_chained, challenges))

    def is_hidden(self, name: str) -> bool:
        """Below a delegation."""
        return bool(self._cuts) and not self._cuts.isdisjoint(ancestors(name, self._apex))

    def signed_sets(self, name: str, entry: edge_pb2.Name) -> list[edge_pb2.RecordSet]:
        if self.is_hidden(name):
            return []
        return [found for found in entry.sets if found.type == DS or name not in self._cuts]

    def forms(self, name: str) -> Sequence[Form] | None:
        """None if it has no link."""
        if name not in self._chained or self.is_hidden(name):
            return None
        entry = self._entries[name] or edge_pb2.Name()
        types = {found.type for found in entry.sets}
        if name in self._cuts:
            return [Form(False, False, bit_maps(frozenset({NS, DS, RRSIG} if DS in types else {NS})))]
        if name == self._apex:
            types |= {SOA, NS}
        if name in self._challenges:
            types = types - {CNAME} | {TXT}
        return _forms(frozenset(types), entry.addresses)

    def _may_be_chained(self, challenge: str) -> bool:
        """A link makes the names above it exist too, which must not take the host itself away from a wildcard."""
        above = list(ancestors(challenge, self._apex))
        encloser = next(name for name in (*above, self._apex) if name in self._existing)
        ends_wildcard = encloser in above[1:] and f"*.{encloser}" in self._existing
        return not (self.is_hidden(challenge) or ends_wildcard)

    def _with_ancestors(self, names: Iterable[str]) -> set[str]:
        return with_ancestors(names, self._apex)


def with_ancestors(names: Iterable[str], apex: str, most: int | None = None) -> set[str]:
    """It stops early once it has more than `most`."""
    found = {apex}
    for name in names:
        if most and len(found) > most:
            break
        above = ancestors(name, apex)
        while name not in found:
            found.add(name)
            name = next(above)
    return found


@lru_cache(maxsize=1024)
def _forms(types: frozenset[int], addresses: int) -> Sequence[Form]:
    forms = []
    for families in _FAMILIES.get(addresses, [set()]):
        held = types | families
        forms.append(Form(A in families, AAAA in families, bit_maps(held | {RRSIG} if held else held)))
    if addresses == edge_pb2.Name.UNRESOLVED:
        # Whatever the fleet's families. The other forms are for a load balancer to deny an address with.
        forms[0] = forms[0]._replace(needs_ipv4=False, needs_ipv6=False)
    return forms
