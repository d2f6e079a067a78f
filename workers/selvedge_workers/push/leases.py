"""Which push worker holds which edge."""

from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID, uuid4

from django.db.models.functions import Now

from selvedge.api import sql
from selvedge.contract import edge_pb2
from selvedge.fleet.background import announce
from selvedge.fleet.models import Edge
from selvedge.fleet.receipts import RECEIPTS_CHANNEL
from selvedge.spectrum.reach import note_listening
from selvedge_workers.push.older_edges import Release

LEASE = timedelta(seconds=4)
RENEW_SECONDS = 1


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


_RENEW = """
    WITH open AS (
        SELECT id, lease_holder IS NOT DISTINCT FROM %s AND lease_turn = %s AS was_ours FROM fleet_edge
        WHERE lease_holder = %s OR lease_ends_on <= now() ORDER BY id FOR NO KEY UPDATE
    )
    UPDATE fleet_edge edge
    SET lease_holder = %s, lease_turn = %s, lease_ends_on = now() + %s, link_is_up = link_is_up AND open.was_ours
    FROM open WHERE edge.id = open.id
    RETURNING pg_postmaster_start_time(), edge.id, name, control_address, removals_confirmed,
              key_digest, certified_until, renewal_due_on, open.was_ours
"""


class Holder:
    """One run of a push loop."""

    def __init__(self) -> None:
        self._id = uuid4()
        self._turn = 0
        self._server_started: datetime | None = None

    def renew(self) -> list[Lease]:
        """Renews ours and takes those that have ended.

        Renewals are numbered, so a database that was set back, even by a second, shows as leases lost. So does one
        that was restarted, since a crash may have cost it the last acknowledgements.
        """
        rows = sql.run(_RENEW, self._id, self._turn, self._id, self._id, self._turn + 1, LEASE)
        self._turn += 1
        known, self._server_started = self._server_started, rows[0][0] if rows else None
        leases = [Lease(*row[1:]) for row in rows]
        return leases if known == self._server_started else [lease._replace(was_ours=False) for lease in leases]

    def release(self) -> None:
        Edge.objects.filter(lease_holder=self._id).update(lease_holder=None, lease_ends_on=Now(), link_is_up=False)

    def report_up(self, edge_id: UUID, withheld: int) -> None:
        self._report(edge_id, link_is_up=True, link_problem="", withheld_removals=withheld, removals_confirmed=False)

    def report_abilities(self, edge_id: UUID, inventory: edge_pb2.Inventory) -> None:
        release = Release.of(inventory)
        is_held = Edge.objects.filter(id=edge_id, lease_holder=self._id).update(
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
        Edge.objects.filter(id=edge_id, lease_holder=self._id).update(**state)
        announce(RECEIPTS_CHANNEL)
