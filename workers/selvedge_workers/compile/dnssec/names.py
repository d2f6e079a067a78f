"""Signs the names that were compiled, and those that their change hides, uncovers or finds due."""

from collections.abc import Iterable, Set

import dns.name
from django.conf import settings
from dns.rdatatype import DS

from selvedge.contract import edge_pb2
from selvedge.dns.names import ancestors, from_dnspython, is_within, to_wire
from selvedge.dns.reading import ZoneRecords
from selvedge.dnssec.models import Signing
from selvedge.dnssec.topics import SIGNATURES, bounds_of
from selvedge_workers.compile.dns import NAME
from selvedge_workers.compile.dnssec.apex import add_key_sets
from selvedge_workers.compile.dnssec.chain import Chain, link_key
from selvedge_workers.compile.dnssec.published import Published
from selvedge_workers.compile.dnssec.signatures import Signer
from selvedge_workers.compile.dnssec.tree import Tree, has_name_servers, with_ancestors
from selvedge_workers.compile.entries import QUICK_LIMIT, Compilation, Compiled, CompileError, TooSlow, name_key

# Counting empty non-terminals, of which one record can make over a hundred. More would not fit a scope anyway.
MAX_NAMES = 600_000


class NameSigner:
    def __init__(self, signing: Signing, signer: Signer, compilation: Compilation, *, quick: bool) -> None:
        self._signing, self._zone, self._signer, self._compilation = signing, signing.zone, signer, compilation
        self._quick = quick
        self._published = Published(self._zone.id)
        records = ZoneRecords(self._zone)
        self._nested_zones, self._claimed = records.nested_zones, records.claimed_names
        # Its name servers' addresses would be bogus otherwise, and with them every zone that is served here.
        if is_within(settings.PLATFORM_ZONE, self._zone.name):
            self._nested_zones.add(settings.PLATFORM_ZONE)

    def run(self, topics: Set[str], name_servers: edge_pb2.RecordSet) -> None:
        """`name_servers` are for the delegations that members have left out."""
        is_whole = self._compilation.is_complete
        entries = self._compiled_names(name_servers)
        due = []
        if is_whole:
            self._published.load_all()
        else:
            due = self._due_keys(topics)
            moved_cuts = self._moved_cuts(entries)
            self._add_published([*_names_in(due, edge_pb2.NAME), *self._names_below(moved_cuts)], entries)
        to_sign = {name: entry for name, entry in entries.items() if entry is not None}

        challenges, ended_challenges = self._challenges()
        wildcards = [f"*.{parent}" for name in challenges for parent in ancestors(name, self._zone.name)]
        self._add_published(self._with_ancestors([*entries, *challenges, *ended_challenges, *wildcards]), entries)
        tree = Tree(self._zone, entries, self._nested_zones | self._claimed, challenges, is_whole=is_whole)
        for name, entry in to_sign.items():
            self._sign(name, entry, tree)

        chain = Chain(self._zone.name, self._published, self._signer)
        links = {link_key(name): tree.forms(name) for name in entries}
        self._compilation.entries.update(
            chain.whole({key: forms for key, forms in links.items() if forms})
            if is_whole
            else chain.mended(links, [key for key in due if key[0] == edge_pb2.NSEC3_LINK])
        )

    def _compiled_names(self, name_servers: edge_pb2.RecordSet) -> dict[str, edge_pb2.Name | None]:
        compiled, apex = self._compilation.entries, self._zone.name
        if self._compilation.is_complete:
            for name in (apex, *self._nested_zones):
                compiled.setdefault(name_key(name), Compiled(None, NAME + name))
        entries = {
            each.topic.removeprefix(NAME): _parse(each.value)
            for key, each in compiled.items()
            if key[0] == edge_pb2.NAME
        }
        if apex in entries:
            entries[apex] = with_keys = entries[apex] or edge_pb2.Name()
            add_key_sets(with_keys, self._signing)
        for name in self._nested_zones & entries.keys():
            if not has_name_servers(entry := entries[name]):
                entries[name] = _delegation(name_servers, entry)
        return entries

    def _due_keys(self, topics: Set[str]) -> list[bytes]:
        keys: list[bytes] = []
        for topic in topics:
            if topic.startswith(SIGNATURES):
                keys += self._published.signed_between(*bounds_of(topic), QUICK_LIMIT + 1 if self._quick else None)
                self._require_few(len(keys))
        return keys

    def _moved_cuts(self, entries: dict[str, edge_pb2.Name | None]) -> list[str]:
        self._published.load(map(name_key, entries))
        return [
            name for name, entry in entries.items() if has_name_servers(entry) != has_name_servers(self._earlier(name))
        ]

    def _names_below(self, cuts: list[str]) -> set[str]:
        names = {name for name in self._nested_zones | self._claimed if any(is_within(name, cut) for cut in cuts)}
        for cut in cuts:
            below = self._zone.records.all().below(cut).values_list("name", flat=True)
            names.update(found := below[: QUICK_LIMIT + 1] if self._quick else below)
            self._require_few(max(len(found), len(names)))
        return names

    def _challenges(self) -> tuple[set[str], set[str]]:
        """Those that stand, and those that this change ends. They are few, and any wildcard may bear on them."""
        compiled = {key: each for key, each in self._compilation.entries.items() if key[0] == edge_pb2.DNS_CHALLENGE}
        ended = {key for key, each in compiled.items() if each.value is None}
        published = [] if self._compilation.is_complete else self._published.of_kind(edge_pb2.DNS_CHALLENGE)
        standing = {*published, *compiled} - ended
        return set(_names_in(standing, edge_pb2.DNS_CHALLENGE)), set(_names_in(ended, edge_pb2.DNS_CHALLENGE))

    def _with_ancestors(self, names: list[str]) -> set[str]:
        most = 4 * QUICK_LIMIT if self._quick else MAX_NAMES
        if len(found := with_ancestors(names, self._zone.name, most)) <= most:
            return found
        if self._quick:
            raise TooSlow
        raise CompileError(f"A signed zone has at most {MAX_NAMES:,} names, counting those that only lead to others.")

    def _add_published(self, names: Iterable[str], entries: dict[str, edge_pb2.Name | None]) -> None:
        missing = [name for name in names if name not in entries]
        if self._compilation.is_complete:
            entries.update(dict.fromkeys(missing))
        else:
            self._published.load(map(name_key, missing))
            entries.update((name, self._earlier(name)) for name in missing)

    def _sign(self, name: str, entry: edge_pb2.Name, tree: Tree) -> None:
        key, owner = name_key(name), to_wire(name)
        earlier = {found.type: found for found in (self._earlier(name) or edge_pb2.Name()).sets}
        for found in entry.sets:
            found.ClearField("signatures")
        for found in tree.signed_sets(name, entry):
            self._signer.sign(owner, found, earlier.get(found.type))
        unsigned = self._compilation.entries.get(key) or self._published.get(key)
        assert unsigned
        self._compilation.entries[key] = unsigned._replace(value=entry.SerializeToString())

    def _earlier(self, name: str) -> edge_pb2.Name | None:
        return _parse(self._published.value(name_key(name)))

    def _require_few(self, count: int) -> None:
        if self._quick and count > QUICK_LIMIT:
            raise TooSlow


def _parse(value: bytes | None) -> edge_pb2.Name | None:
    return None if value is None else edge_pb2.Name.FromString(value)


def _names_in(keys: Iterable[bytes], kind: int) -> list[str]:
    return [from_dnspython(dns.name.from_wire(key, 1)[0]) for key in keys if key[0] == kind]


def _delegation(name_servers: edge_pb2.RecordSet, hidden: edge_pb2.Name | None) -> edge_pb2.Name:
    """Of a zone that the same edges serve. They answer from that one, so only its link and DS records are seen."""
    ds = [found for found in (hidden or edge_pb2.Name()).sets if found.type == DS]
    return edge_pb2.Name(sets=[name_servers, *ds])
