"""Writes down what the edges have said, which is what receipts are read from."""

import asyncio
from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from selvedge.api import sql
from selvedge.fleet.background import DatabaseThreads, announce
from selvedge.fleet.models import Edge, Holding, Publication
from selvedge.fleet.receipts import RECEIPTS_CHANNEL


class Note(NamedTuple):
    edge_id: UUID
    scope_id: UUID
    digest: bytes
    # None if the digest is not the published one. The version on record then stands, if it goes with that digest.
    version: int | None
    refused_version: int = 0
    refusal: str = ""


class Ledger:
    """Notes that come in during one write share the next."""

    def __init__(self, holder_id: UUID, database: DatabaseThreads, audits_database: DatabaseThreads) -> None:
        self._holder_id = holder_id
        self._database, self._audits_database = database, audits_database
        self._notes: dict[tuple[UUID, UUID], Note] = {}
        self._news = asyncio.Event()
        self._next_write = asyncio.Event()

    def note(self, note: Note) -> None:
        earlier = self._notes.get((note.edge_id, note.scope_id))
        if earlier and note.version is None and earlier.digest == note.digest:
            note = note._replace(version=earlier.version)
        self._notes[note.edge_id, note.scope_id] = note
        self._news.set()

    async def flush(self) -> None:
        """Only waits for `run`. A link may be cancelled, and must not take other edges' notes with it."""
        self._news.set()
        await self._next_write.wait()

    async def unrecorded(self, edge_id: UUID, but: Collection[UUID]) -> list[UUID]:
        """The scopes whose newest version the edge is not on record as holding. It reads a row for every scope."""
        return await self._audits_database.run(_unrecorded, edge_id, but)

    async def run(self) -> None:
        while await self._news.wait():
            self._news.clear()
            notes, self._notes = list(self._notes.values()), {}
            written, self._next_write = self._next_write, asyncio.Event()
            if notes:
                await self._database.run(_write_and_announce, self._holder_id, notes)
            written.set()


# A crash may lose these, but the next connection to each edge writes them again.
_WITHOUT_WAITING_FOR_THE_DISK = "SET LOCAL synchronous_commit = off;"

# A worker that has lost an edge no longer speaks for it.
_HOLDINGS = """
    INSERT INTO fleet_holding AS holding (edge_id, scope_id, digest, version, refused_version, refusal)
    SELECT note.edge_id, note.scope_id, note.digest,
           coalesce(note.version, CASE WHEN known.digest = note.digest THEN known.version ELSE 0 END),
           note.refused_version, note.refusal
    FROM unnest(%s::uuid[], %s::uuid[], %s::bytea[], %s::bigint[], %s::bigint[], %s::text[])
         AS note (edge_id, scope_id, digest, version, refused_version, refusal)
    JOIN fleet_edge edge ON edge.id = note.edge_id AND edge.lease_holder = %s
    JOIN changes_scope scope ON scope.id = note.scope_id
    LEFT JOIN fleet_holding known USING (edge_id, scope_id)
    WHERE (known.digest, known.version, known.refused_version, known.refusal)
          IS DISTINCT FROM (note.digest, note.version, note.refused_version, note.refusal)
    ON CONFLICT (scope_id, edge_id) DO UPDATE
    SET (digest, version, refused_version, refusal)
        = (excluded.digest, excluded.version, excluded.refused_version, excluded.refusal);
"""

_ARRIVALS = """
    INSERT INTO fleet_arrival (scope_id, version, arrived_on)
    SELECT publication.scope_id, everywhere.version, statement_timestamp()
    FROM fleet_publication publication, LATERAL (
        SELECT min(coalesce((
            SELECT version FROM fleet_holding WHERE scope_id = publication.scope_id AND edge_id = edge.id
        ), 0)) AS version
        FROM fleet_edge edge WHERE edge.link_is_up AND edge.lease_ends_on > statement_timestamp() AND NOT EXISTS (
            SELECT FROM fleet_arrival WHERE scope_id = publication.scope_id AND version >= publication.version
        )
    ) AS everywhere
    WHERE publication.scope_id = ANY(%s::uuid[]) AND everywhere.version > 0
    ORDER BY publication.scope_id
    ON CONFLICT DO NOTHING;
"""

# The edge's id is hidden from the planner, for the reason given at `everything_is_live`.
_UNRECORDED = """
    SELECT publication.scope_id FROM fleet_publication publication
    LEFT JOIN fleet_holding holding ON holding.scope_id = publication.scope_id AND holding.edge_id = (SELECT %s::uuid)
    WHERE (holding.version, holding.digest, holding.refused_version)
          IS DISTINCT FROM (publication.version, publication.digest, 0)
    EXCEPT SELECT unnest(%s::uuid[])
"""


def _columns(notes: Sequence[Note]) -> list[list[object]]:
    return [[note[index] for note in notes] for index in range(len(Note._fields))]


def write_inventory(holder_id: UUID, edge_id: UUID, lacking: Collection[UUID], notes: Sequence[Note]) -> None:
    """Where the edge does not hold what is published: the scopes that it lacks, and what it has of the others."""
    if (lacking or notes) and Edge.objects.filter(id=edge_id, lease_holder=holder_id).update(caught_up_on=None):
        Holding.objects.filter(sql.among("scope_id", lacking), edge_id=edge_id).delete()
        sql.run(_HOLDINGS, *_columns(notes), holder_id)


def _unrecorded(edge_id: UUID, but: Collection[UUID]) -> list[UUID]:
    return [scope_id for (scope_id,) in sql.run(_UNRECORDED, edge_id, sql.id_array(but))]


def write_late_arrivals() -> None:
    """When an edge drops out, what only that edge was missing has arrived everywhere else."""
    recent = Publication.objects.filter(published_on__gt=timezone.now() - timedelta(minutes=1))
    sql.run(_ARRIVALS, sql.id_array(recent.values_list("scope_id", flat=True)))


def _write_and_announce(holder_id: UUID, notes: Sequence[Note]) -> None:
    """Two transactions in one round trip. In one, the last two workers to write could each miss the other's edges."""
    statements = "".join(f"BEGIN; {_WITHOUT_WAITING_FOR_THE_DISK} {each} COMMIT;" for each in (_HOLDINGS, _ARRIVALS))
    sql.run(statements, *_columns(notes), holder_id, sql.id_array({note.scope_id for note in notes}))
    announce(RECEIPTS_CHANNEL)
