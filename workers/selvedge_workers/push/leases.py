"""Which push worker holds which edge."""

from typing import NamedTuple
from uuid import UUID

from django.db import connection
from django.db.models.functions import Now

from selvedge.fleet.background import announce
from selvedge.fleet.models import Edge
from selvedge.fleet.receipts import RECEIPTS_CHANNEL

LEASE = "4 seconds"
RENEW_SECONDS = 1


class Lease(NamedTuple):
    edge_id: UUID
    name: str
    control_address: str
    removals_confirmed: bool
    # False if it was taken rather than renewed.
    was_ours: bool


def renew(old_holder: UUID, new_holder: UUID) -> list[Lease]:
    """Renews ours and takes those that have ended.

    The holder's id is new each time, so a database that was set back, even by a second, shows as leases lost.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            """
            WITH open AS (
                SELECT id, lease_holder IS NOT DISTINCT FROM %(old)s AS was_ours FROM fleet_edge
                WHERE lease_holder = %(old)s OR lease_ends_on <= now() ORDER BY id FOR NO KEY UPDATE
            )
            UPDATE fleet_edge edge
            SET lease_holder = %(new)s, lease_ends_on = now() + %(lease)s::interval,
                link_is_up = link_is_up AND open.was_ours
            FROM open WHERE edge.id = open.id
            RETURNING edge.id, name, control_address, removals_confirmed, open.was_ours
            """,
            {"old": old_holder, "new": new_holder, "lease": LEASE},
        )
        return [Lease(*row) for row in cursor.fetchall()]


def release(*holders: UUID) -> None:
    Edge.objects.filter(lease_holder__in=holders).update(lease_holder=None, lease_ends_on=Now(), link_is_up=False)


def report_up(edge_id: UUID, withheld_removals: int) -> None:
    _report(edge_id, link_is_up=True, link_problem="", withheld_removals=withheld_removals, removals_confirmed=False)


def report_down(edge_id: UUID, problem: str) -> None:
    _report(edge_id, link_is_up=False, link_problem=problem)


def _report(edge_id: UUID, **state: object) -> None:
    Edge.objects.filter(id=edge_id).update(**state)
    announce(RECEIPTS_CHANNEL)
