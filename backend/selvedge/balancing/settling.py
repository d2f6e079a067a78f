"""What must hold between balancers, pools and monitors after any edits, be they an action's or an undo's."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import QuerySet

from selvedge.accounts.permissions import Permission
from selvedge.api import sql
from selvedge.api.errors import Invalid
from selvedge.balancing import limits
from selvedge.balancing.models import Balancer, Monitor, Pool
from selvedge.changes.actors import Actor
from selvedge.changes.edits import RowEdit
from selvedge.changes.kinds import Snapshot
from selvedge.changes.recording import OpenChange
from selvedge.dns.claiming import require_claimable
from selvedge.organizations.recipients import require_mailable
from selvedge.zones.models import Zone

# A pool is deleted under another scope's lock than its balancers are saved under, so they hold its row meanwhile.
_HOLD_POOLS = "SELECT id FROM balancing_pool WHERE organization_id = %s AND id = ANY(%s::uuid[]) FOR KEY SHARE"
_NAMED_USERS = 3


def settle_balancers(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    of_zone = Balancer.objects.filter(zone_id=change.scope.id)
    saved = of_zone.filter(id__in=[edit.object_id for edit in edits if edit.kind.model is Balancer])
    for balancer in saved.select_related("zone"):
        if of_zone.count() > limits.MAX_BALANCERS:
            raise Invalid(f"A zone may have at most {limits.MAX_BALANCERS} load balancers.")
        if of_zone.filter(name=balancer.name).count() > 1:
            raise Invalid(f"There is already a load balancer for {balancer.name}.", pointer="/name")
        _hold_pools(balancer)
        if balancer.enabled:
            require_claimable(balancer.zone, balancer.name, pointer="/name")


def _hold_pools(balancer: Balancer) -> None:
    held = {pool_id.hex for (pool_id,) in sql.run(_HOLD_POOLS, balancer.zone.organization_id, list(balancer.pool_ids))}
    lists = {"/default_pools": balancer.default_pools, "/fallback_pool": [balancer.fallback_pool]}
    lists |= {f"/country_pools/{country}": pools for country, pools in balancer.country_pools.items()}
    for pointer, pool_ids in lists.items():
        if missing := sorted(set(pool_ids) - held):
            raise Invalid(f"This organization has no pool {missing[0]}.", pointer=pointer)


def settle_pools(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    """And monitors."""
    organization_id = change.scope.id
    pools = Pool.objects.filter(organization_id=organization_id)
    monitors = Monitor.objects.filter(organization_id=organization_id)
    ours = [edit for edit in edits if edit.kind.model in (Pool, Monitor)]
    for edit in ours:
        if edit.after is None:
            _require_unused(organization_id, edit)
        elif edit.kind.model is Pool:
            if pools.filter(name=edit.after["name"]).count() > 1:
                raise Invalid(f"There is already a pool called {edit.after['name']}.", pointer="/name")
            if (monitor_id := edit.after["monitor_id"]) and not monitors.filter(id=monitor_id).exists():
                raise Invalid(f"This organization has no monitor {monitor_id}.", pointer="/monitor")
            added = _notified(edit.after) - _notified(edit.before)
            require_mailable(added, Permission.POOLS_READ, organization_id, pointer="/notification_email")
    if any(edit.after for edit in ours):
        _require_room(pools, monitors)


def _notified(pool: Snapshot | None) -> set[str]:
    return set(pool["notification_email"].split(",")) - {""} if pool else set()


def _require_unused(organization_id: UUID, deletion: RowEdit) -> None:
    users: QuerySet[Balancer] | QuerySet[Pool]
    if deletion.kind.model is Pool:
        users = Balancer.objects.filter(zone__organization_id=organization_id).naming(deletion.object_id.hex)
        noun = "load balancer"
    else:
        users, noun = Pool.objects.filter(monitor_id=deletion.object_id), "pool"
    if count := users.count():
        names = ", ".join(users.order_by("name").values_list("name", flat=True)[:_NAMED_USERS])
        more = f" and {count - _NAMED_USERS:,} more" if count > _NAMED_USERS else ""
        subject = f"The {noun} {names} uses" if count == 1 else f"The {noun}s {names}{more} use"
        raise Invalid(f"{subject} {deletion.subject}. Change that first.")


def _require_room(pools: QuerySet[Pool], monitors: QuerySet[Monitor]) -> None:
    rows = list(pools.values_list("origins", "enabled", "monitor__interval"))
    if len(rows) > limits.MAX_POOLS:
        raise Invalid(f"An organization may have at most {limits.MAX_POOLS} pools.")
    if monitors.count() > limits.MAX_MONITORS:
        raise Invalid(f"An organization may have at most {limits.MAX_MONITORS} monitors.")
    if sum(len(origins) for origins, _, _ in rows) > (most := limits.MAX_ORIGINS_OF_ORGANIZATION):
        raise Invalid(f"An organization's pools may have at most {most:,} origins together.")
    checked = ((origins, interval) for origins, enabled, interval in rows if enabled and interval)
    rate = sum(sum(origin["enabled"] for origin in origins) / interval for origins, interval in checked)
    if round(rate, 6) > limits.MAX_CHECKS_PER_SECOND:
        raise Invalid(
            f"Each edge would make {rate:,.1f} health checks a second for this organization, and"
            f" {limits.MAX_CHECKS_PER_SECOND} is the most. Give a monitor a longer interval."
        )


def refuse_move(zone: Zone, actor: Actor) -> None:
    if balancer := Balancer.objects.filter(zone=zone).order_by("name").first():
        raise Invalid(
            f"The load balancer {balancer.name} uses pools, which stay with their organization."
            f" Have the load balancers of {zone.name} deleted first."
        )
