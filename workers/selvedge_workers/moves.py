"""Sends a moving zone's names to the edges as its certificates arrive there, and notices when the move is over."""

from uuid import UUID

from selvedge.api import sql
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import OutboxItem
from selvedge.changes.recording import changing
from selvedge.moving.progress import SERVED_VERSION, certified_hosts, held_names, served_version
from selvedge.tls.coverage import covers
from selvedge.zones.actions import stop_awaiting_certificate
from selvedge.zones.models import Move, Proof, Zone
from selvedge_workers.lookups import unless_busy

_WITH_NEWS = f"""
    SELECT zone.id FROM zones_zone zone LEFT JOIN zones_move move ON move.zone_id = zone.id
    WHERE zone.awaits_certificate AND zone.is_served
      AND coalesce(move.seen_version, 0) < ({SERVED_VERSION.format(scope="zone.id")}) LIMIT %s
"""


def with_news(limit: int) -> list[UUID]:
    """The moving zones of which the edges have taken a new version."""
    return [zone_id for (zone_id,) in sql.run(_WITH_NEWS, limit)]


def advance(zone_id: UUID) -> None:
    if not (zone := Zone.objects.filter(id=zone_id).first()):
        return
    with unless_busy(), changing(zone, actor=SYSTEM) as change:
        if not (zone.awaits_certificate and zone.is_served):
            return
        move, _ = Move.objects.get_or_create(zone=zone)
        move.seen_version = served_version(zone)
        certified = certified_hosts(zone, move.seen_version).union(move.certified_hosts)
        if len(certified) > len(move.certified_hosts):
            move.certified_hosts = sorted(certified)
            change.touch(zone.held_topic)
        # A partial zone has no one moment of switching, so its first certificate stands for that.
        has_switched = bool(certified) if zone.is_partial else zone.proof != Proof.TXT
        # While a change is unpublished, the entries may not yet show every name that is held.
        if has_switched and not OutboxItem.objects.filter(scope_id=zone.id).exists():
            move.remaining_names = [name for name in held_names(zone) if not covers(certified, name)]
        move.save()
        if move.remaining_names == []:
            stop_awaiting_certificate(zone, actor=SYSTEM)
            change.summary = f"Finished moving {zone.name}: certificates cover all of its proxied names"
