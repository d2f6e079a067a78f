"""Which push worker holds which edge. Each takes an equal share, and none coordinates the others."""

import math
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID, uuid4

from django.db.models import QuerySet
from django.db.models.functions import Now

from selvedge.api import sql
from selvedge.contract import edge_pb2
from selvedge.fleet.background import announce
from selvedge.fleet.models import Edge, PushWorker
from selvedge.fleet.receipts import LEASES_CHANNEL, RECEIPTS_CHANNEL
from selvedge.spectrum.reach import note_listening
from selvedge_workers.push.older_edges import Release
from selvedge_workers.push.targets import SetBack

# A dead worker's edges wait for at most the sum of these.
LEASE = timedelta(seconds=3)
RENEW_SECONDS = 0.5
FORGET_WORKERS_AFTER = timedelta(hours=1)


class Lease(NamedTuple):
    edge_id: UUID
    name: str
    control_address: str
    removals_confirmed: bool
    key_digest: str
    certified_until: datetime | None
    renewal_due_on: datetime | None
    # False if it was taken rather than renewed.
    was_ours: bool


class Renewal(NamedTuple):
    leases: list[Lease]
    # How many it should hold. It takes no more, but may have more from before another worker came.
    share: int


# Neither of these runs in a longer transaction, whose locks a frozen worker would keep from its successors.
_ATTEND = """
    UPDATE fleet_pushworker worker SET turn = turn + 1, present_until = now() + %s WHERE id = %s AND turn = %s
    RETURNING pg_postmaster_start_time(), (SELECT count(*) FROM fleet_edge),
              (SELECT count(*) + 1 FROM fleet_pushworker WHERE present_until > now() AND id <> worker.id)
"""

_RENEW = """
    WITH ours AS (SELECT id FROM fleet_edge WHERE lease_holder = %s ORDER BY id FOR NO KEY UPDATE),
    free AS (
        SELECT id FROM fleet_edge WHERE lease_ends_on <= now() AND lease_holder IS DISTINCT FROM %s
        ORDER BY lease_ends_on LIMIT greatest(%s - (SELECT count(*) FROM ours), 0) FOR NO KEY UPDATE SKIP LOCKED
    ),
    held AS (SELECT id, true AS was_ours FROM ours UNION ALL SELECT id, false FROM free)
    UPDATE fleet_edge edge
    SET lease_holder = %s, lease_ends_on = now() + %s, link_is_up = link_is_up AND held.was_ours,
        caught_up_on = coalesce(CASE WHEN held.was_ours THEN mark.caught_up_on END, edge.caught_up_on)
    FROM held LEFT JOIN unnest(%s::uuid[], %s::timestamptz[]) AS mark (id, caught_up_on) USING (id)
    WHERE edge.id = held.id
    RETURNING edge.id, name, control_address, removals_confirmed,
              key_digest, certified_until, renewal_due_on, held.was_ours
"""


class Holder:
    """One run of a push loop."""

    def __init__(self) -> None:
        self.id = uuid4()
        self._turn = 0
        self._server_started: datetime | None = None

    def enlist(self) -> None:
        """From now on it would notice a database that is set back. It gets a share only once it renews."""
        PushWorker.objects.filter(present_until__lt=Now() - FORGET_WORKERS_AFTER).delete()
        enlist = "INSERT INTO fleet_pushworker (id, turn, present_until) VALUES (%s, 0, now())"
        self._server_started = sql.run(f"{enlist} RETURNING pg_postmaster_start_time()", self.id)[0][0]

    def renew(self, caught_up: Mapping[UUID, datetime]) -> Renewal:
        """Renews ours, and takes those that have ended up to our share.

        Renewals are numbered, so a database that was set back shows, even if only by a second. One that was restarted
        counts as set back, since a crash may have cost it the last acknowledgements.
        """
        rows = sql.run(_ATTEND, LEASE, self.id, self._turn)
        if not rows or rows[0][0] != self._server_started:
            raise SetBack("the database was restarted or set back")
        self._turn += 1
        _, edges, workers = rows[0]
        share = math.ceil(edges / workers)
        rows = sql.run(_RENEW, self.id, self.id, share, self.id, LEASE, list(caught_up), list(caught_up.values()))
        return Renewal([Lease(*row) for row in rows], share)

    def hand_over(self, edge_ids: Collection[UUID]) -> None:
        self._let_go(Edge.objects.filter(id__in=edge_ids))

    def leave(self) -> None:
        PushWorker.objects.filter(id=self.id).delete()
        self._let_go(Edge.objects.all())

    def _let_go(self, edges: QuerySet[Edge]) -> None:
        if edges.filter(lease_holder=self.id).update(lease_holder=None, lease_ends_on=Now(), link_is_up=False):
            announce(LEASES_CHANNEL)

    def report_up(self, edge_id: UUID, withheld: int) -> None:
        self._report(edge_id, link_is_up=True, link_problem="", withheld_removals=withheld, removals_confirmed=False)

    def report_abilities(self, edge_id: UUID, inventory: edge_pb2.Inventory) -> None:
        release = Release.of(inventory)
        is_held = Edge.objects.filter(id=edge_id, lease_holder=self.id).update(
            predates_https=not release.knows_tls,
            predates_firewall=not release.knows_firewall,
            predates_apps=not release.knows_apps,
            predates_dnssec=not release.knows_dnssec,
            predates_packets=not release.knows_packets,
            newest_entry_kind=release.newest_kind,
            knows_countries=inventory.knows_countries,
            knows_as_numbers=inventory.knows_as_numbers,
        )
        if is_held:
            note_listening(edge_id, inventory.spectrum_ports)

    def report_down(self, edge_id: UUID, problem: str) -> None:
        self._report(edge_id, link_is_up=False, link_problem=problem)

    def _report(self, edge_id: UUID, **state: object) -> None:
        Edge.objects.filter(id=edge_id, lease_holder=self.id).update(**state)
        announce(RECEIPTS_CHANNEL)
