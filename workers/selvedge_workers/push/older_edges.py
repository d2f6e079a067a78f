"""An older edge gets no entry that it does not know, and no origins for a host that such an entry would guard."""

from collections.abc import Iterator, Set
from typing import NamedTuple, Self
from uuid import UUID

from selvedge.api import sql
from selvedge.contract import delivery_pb2, edge_pb2
from selvedge.dns.names import to_wire
from selvedge.fleet.models import NEWEST_ENTRY_KIND
from selvedge.zones.names import ancestors
from selvedge_workers.compile.entries import name_key
from selvedge_workers.digest import adjusted, entry_hash

_POLICIES = "SELECT scope_id, value FROM fleet_entry WHERE scope_id = ANY(%s) AND key = %s AND value IS NOT NULL"
_NAMES = """
    SELECT key, value FROM fleet_entry
    WHERE scope_id = %s AND get_byte(key, 0) = %s AND value IS NOT NULL AND (
        key = ANY(%s) OR EXISTS (SELECT FROM unnest(%s::bytea[]) AS base WHERE position(base IN key) > 2)
    )
"""
_ALL_NAMES = "SELECT key, value FROM fleet_entry WHERE scope_id = %s AND get_byte(key, 0) = %s AND value IS NOT NULL"


class Release(NamedTuple):
    """What an edge's version understands."""

    newest_kind: int = NEWEST_ENTRY_KIND

    @classmethod
    def of(cls, inventory: edge_pb2.Inventory) -> Self:
        return cls(min(max(inventory.newest_entry_kind, edge_pb2.NAME), CURRENT.newest_kind))

    @property
    def knows_tls(self) -> bool:
        return self.newest_kind >= edge_pb2.HTTP_CHALLENGE

    @property
    def knows_firewall(self) -> bool:
        return self.newest_kind >= edge_pb2.CHALLENGE_KEYS

    @property
    def knows_apps(self) -> bool:
        """And traffic rules, which came with them."""
        return self.newest_kind >= edge_pb2.APP_FILE

    @property
    def knows_dnssec(self) -> bool:
        return self.newest_kind >= edge_pb2.NSEC3_LINK

    @property
    def knows_packets(self) -> bool:
        return self.newest_kind >= edge_pb2.FLOOD_LIMITS


CURRENT = Release()


def withhold_guarded_origins(updates: edge_pb2.Updates, release: Release, firewalled: Set[UUID]) -> None:
    """In the snapshot that the updates came from. One that lifts a guard misses its digest, and is sent whole."""
    by_scope = {UUID(bytes=update.scope_id): update for update in updates.updates}
    for scope_id in firewalled | _closed_by_newer_entries(list(by_scope), release):
        _remove_origins(by_scope.pop(scope_id), dict(sql.run(_ALL_NAMES, scope_id, edge_pb2.NAME)))
    if release.knows_tls:
        return
    for scope_id, policy in sql.run(_POLICIES, list(by_scope), bytes([edge_pb2.ZONE_TLS])):
        asking = edge_pb2.ZoneTls.FromString(policy).client_certificate_hosts
        if hosts := [each.host for each in asking if each.is_required]:
            _remove_origins(by_scope[scope_id], dict(_entries_that_answer_for(scope_id, hosts)))


def _closed_by_newer_entries(scope_ids: list[UUID], release: Release) -> set[UUID]:
    """Rewrites and request headers may be all that keeps visitors from a part of the origin. Maintenance is."""
    closed = set[UUID]()
    if release.newest_kind < edge_pb2.REQUEST_RULES:
        closed.update(scope_id for scope_id, _ in sql.run(_POLICIES, scope_ids, bytes([edge_pb2.REQUEST_RULES])))
    if release.newest_kind < edge_pb2.DELIVERY:
        deliveries = sql.run(_POLICIES, scope_ids, bytes([edge_pb2.DELIVERY]))
        closed.update(
            key for key, value in deliveries if delivery_pb2.Delivery.FromString(value).HasField("maintenance")
        )
    return closed


def _entries_that_answer_for(scope_id: UUID, hosts: list[str]) -> Iterator[tuple[bytes, bytes]]:
    """A host without an entry of its own costs the wildcards above it theirs."""
    wildcards = {host: [name_key(f"*.{parent}") for parent in ancestors(host)] for host in hosts}
    above = {key for keys in wildcards.values() for key in keys}
    bases = [to_wire(host.removeprefix("*.")) for host in hosts if host.startswith("*.")]
    found = dict(sql.run(_NAMES, scope_id, edge_pb2.NAME, [*map(name_key, hosts), *above], bases))
    reached = {name_key(host) for host in hosts}
    reached.update(key for host in hosts if name_key(host) not in found for key in wildcards[host])
    for key, value in found.items():
        if key in reached or any(base in key[2:] for base in bases):
            yield key, value


def _remove_origins(update: edge_pb2.Update, entries: dict[bytes, bytes]) -> None:
    puts = {put.key: put for put in update.puts}
    for key, value in entries.items():
        name = edge_pb2.Name.FromString(value)
        if name.origins:
            name.ClearField("origins")
            put = puts[key] if key in puts else update.puts.add(key=key)
            put.value = name.SerializeToString()
            added, removed = entry_hash(key, put.value), entry_hash(key, value)
            update.digest = adjusted(update.digest, added=[added], removed=[removed])
