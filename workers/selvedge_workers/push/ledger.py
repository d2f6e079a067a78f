"""Writes down what the edges have said, which is what receipts are read from."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from django.db import connection
from django.utils import timezone

from selvedge.fleet.background import DatabaseThreads, announce
from selvedge.fleet.models import Publication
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

    def __init__(self, database: DatabaseThreads) -> None:
        self._database = database
        self._notes: dict[tuple[UUID, UUID], Note] = {}
        self._news = asyncio.Event()
        self._writing = asyncio.Lock()

    def note(self, note: Note) -> None:
        earlier = self._notes.get((note.edge_id, note.scope_id))
        if earlier and note.version is None and earlier.digest == note.digest:
            note = note._replace(version=earlier.version)
        self._notes[note.edge_id, note.scope_id] = note
        self._news.set()

    async def flush(self) -> None:
        async with self._writing:
            notes, self._notes = list(self._notes.values()), {}
            if notes:
                await self._database.run(_write_and_announce, notes)

    async def run(self) -> None:
        while await self._news.wait():
            self._news.clear()
            await self.flush()


# A crash may lose these, but the next connection to each edge writes them again.
_WITHOUT_WAITING_FOR_THE_DISK = "SET LOCAL synchronous_commit = off;"

_HOLDINGS = """
    INSERT INTO fleet_holding AS holding (edge_id, scope_id, digest, version, refused_version, refusal)
    SELECT note.edge_id, note.scope_id, note.digest,
           coalesce(note.version, CASE WHEN known.digest = note.digest THEN known.version ELSE 0 END),
           note.refused_version, note.refusal
    FROM unnest(%s::uuid[], %s::uuid[], %s::bytea[], %s::bigint[], %s::bigint[], %s::text[])
         AS note (edge_id, scope_id, digest, version, refused_version, refusal)
    JOIN fleet_edge edge ON edge.id = note.edge_id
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
    SELECT scope.id, min(coalesce(holding.version, 0)), statement_timestamp()
    FROM unnest(%s::uuid[]) AS scope (id)
    JOIN fleet_edge edge ON edge.link_is_up AND edge.lease_ends_on > statement_timestamp()
    LEFT JOIN fleet_holding holding ON holding.scope_id = scope.id AND holding.edge_id = edge.id
    GROUP BY scope.id HAVING min(coalesce(holding.version, 0)) > 0
    ON CONFLICT DO NOTHING;
"""


def _columns(notes: Sequence[Note]) -> list[list[object]]:
    return [[note[index] for note in notes] for index in range(len(Note._fields))]


def write_inventory(notes: Sequence[Note]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(_HOLDINGS, _columns(notes))


def write_late_arrivals() -> None:
    """When an edge drops out, what only that edge was missing has arrived everywhere else."""
    recent = Publication.objects.filter(published_on__gt=timezone.now() - timedelta(minutes=1))
    with connection.cursor() as cursor:
        cursor.execute(_ARRIVALS, [list(recent.values_list("scope_id", flat=True))])


def _write_and_announce(notes: Sequence[Note]) -> None:
    with connection.cursor() as cursor:
        # Statements sent together run as one transaction, in one round trip.
        scope_ids = list({note.scope_id for note in notes})
        cursor.execute(_WITHOUT_WAITING_FOR_THE_DISK + _HOLDINGS + _ARRIVALS, [*_columns(notes), scope_ids])
    announce(RECEIPTS_CHANNEL)
