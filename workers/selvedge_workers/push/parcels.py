"""Stored entries, packed into one request for an edge."""

import asyncio
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from django.db import transaction

from selvedge.api import sql
from selvedge.contract import dnssec_pb2, edge_pb2
from selvedge.fleet.background import DatabaseThreads
from selvedge_workers.digest import adjusted
from selvedge_workers.push.older_edges import CURRENT, Release, withhold_guarded_origins
from selvedge_workers.push.targets import ABSENT, Target

SMALL_ENTRIES = 1000
SMALL_BYTES = 256 << 10


class Want(NamedTuple):
    scope_id: UUID
    # The version that is known to be published. A parcel packed before that is not shared with this request.
    at_least: int
    # What the edge holds. Without a digest, the whole scope is wanted.
    base_version: int = 0
    base_digest: bytes = b""
    # The version of the required scope that the edge is known to hold.
    requires_version: int = 0
    # Whether a firewall applies to it that the edge would ignore.
    is_firewalled: bool = False
    # The edge, but only if the scope is known to have an audience, since no other edge can then share the parcel.
    reader: UUID | None = None


@dataclass(frozen=True)
class Parcel:
    request: bytes
    # In the order of the request's updates. The targets are as published, not as the edge sees them.
    contents: list[tuple[Want, Target]]
    too_large: list[Want]
    # Published again meanwhile, and now with an audience, or requiring more than the edge is known to hold.
    premature: list[tuple[Want, Target]]
    # Sent without origins.
    firewalled: set[UUID]
    # The keys that its values are sealed under.
    sealing_keys: set[UUID]
    # What the edge will hold. An older edge holds less than is published.
    digests: dict[UUID, bytes]


class Packer:
    """Edges that want the same at the same time share one parcel, so a change costs one query for the whole fleet."""

    def __init__(self, database: DatabaseThreads, *, only_small: bool) -> None:
        self._database = database
        self._only_small = only_small
        self._packing: dict[tuple[tuple[Want, ...], Release], asyncio.Task[Parcel]] = {}

    async def pack(self, wants: tuple[Want, ...], release: Release) -> Parcel:
        """An edge refuses an update with an entry that it does not know, so it gets none."""
        order = wants, release
        if order not in self._packing:
            pack = _pack if release == CURRENT else _pack_for_an_older_edge
            self._packing[order] = asyncio.create_task(self._database.run(pack, wants, self._only_small, release))
            self._packing[order].add_done_callback(lambda _: self._packing.pop(order))
        return await asyncio.shield(self._packing[order])


# One statement, so that the entries and the digest come from one snapshot.
_ENTRIES = """
    SELECT want.scope_id, publication.version, publication.digest, publication.size, publication.requires,
           publication.requires_version, publication.has_firewall, publication.audience,
           entries.keys, entries.contents, unknown.hashes
    FROM unnest(%s::uuid[], %s::bigint[]) AS want (scope_id, base_version)
    JOIN fleet_publication publication USING (scope_id),
    LATERAL (
        SELECT array_agg(key) AS keys, array_agg(value) AS contents
        FROM (
            SELECT key, value FROM fleet_entry
            WHERE scope_id = want.scope_id AND version > want.base_version
              AND (value IS NOT NULL OR want.base_version > 0) AND publication.size > 0
              -- Not as a range of keys, which would tempt the planner to read the whole scope for a delta.
              AND get_byte(key, 0) < %s
            LIMIT %s
        ) AS entry
    ) AS entries,
    LATERAL (
        SELECT array_agg(sha256(int4send(length(key)) || key || value)) AS hashes FROM fleet_entry
        WHERE scope_id = want.scope_id AND key >= %s AND value IS NOT NULL
    ) AS unknown
"""


def _pack_for_an_older_edge(wants: tuple[Want, ...], only_small: bool, release: Release) -> Parcel:
    with transaction.atomic():
        sql.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        return _pack(wants, only_small, release)


def _pack(wants: tuple[Want, ...], only_small: bool, release: Release) -> Parcel:
    first_unknown = release.newest_kind + 1
    scope_ids, bases = [want.scope_id for want in wants], [want.base_version for want in wants]
    most = SMALL_ENTRIES if only_small else None
    rows = sql.run(_ENTRIES, scope_ids, bases, first_unknown, most, bytes([first_unknown]))
    found = {row[0]: (Target(*row[1:-3]), row[-3] or [], row[-2] or [], row[-1] or []) for row in rows}
    request = edge_pb2.Request(updates=edge_pb2.Updates())
    contents, too_large, premature, sealing_keys = [], [], [], set[UUID]()
    for want in wants:
        published, keys, values, left_out = found.get(want.scope_id, (ABSENT, [], [], []))
        if (target := published.seen_by(want.reader)) is not published:
            keys, values, left_out = [], [], []
        has_gained_audience = published.audience is not None and want.reader is None
        if has_gained_audience or target.requires_version not in (0, want.requires_version):
            premature.append((want, published))
            continue
        if only_small and (len(keys) == SMALL_ENTRIES or sum(map(len, filter(None, values))) > SMALL_BYTES):
            too_large.append(want)
            continue
        update = request.updates.updates.add(
            scope_id=want.scope_id.bytes,
            version=target.version,
            digest=adjusted(target.digest, added=(), removed=left_out) if left_out else target.digest,
            base_digest=want.base_digest if target.size else b"",  # removing a scope needs no list of its keys
        )
        for key, value in zip(keys, values, strict=True):
            if value is None:
                update.deletes.append(key)
            else:
                update.puts.add(key=key, value=value)
                for sealed in _sealed_in(key, value):
                    sealing_keys.add(UUID(bytes=sealed.key_id))
        contents.append((want, published))
    firewalled = set[UUID]()
    if release != CURRENT:
        if not release.knows_firewall:
            firewalled = {want.scope_id for want, target in contents if want.is_firewalled or target.has_firewall}
        withhold_guarded_origins(request.updates, release, firewalled)
    digests = {UUID(bytes=update.scope_id): update.digest for update in request.updates.updates}
    return Parcel(request.SerializeToString(), contents, too_large, premature, firewalled, sealing_keys, digests)


def _sealed_in(key: bytes, value: bytes) -> list[edge_pb2.Sealed]:
    match key[0]:
        case edge_pb2.CERTIFICATE:
            return [edge_pb2.Certificate.FromString(value).private_key]
        case edge_pb2.SIGNING_KEY:
            return [dnssec_pb2.SigningKey.FromString(value).private_key]
        case edge_pb2.PLATFORM_TLS:
            return [seed.secret for seed in edge_pb2.PlatformTls.FromString(value).ticket_seeds]
        case edge_pb2.CHALLENGE_KEYS:
            keys = edge_pb2.ChallengeKeys.FromString(value).keys
            return [sealed for each in keys for sealed in (each.seed, each.token_key)]
    return []
