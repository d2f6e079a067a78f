"""Each takes all of a row's columns, as its serializer gives them. A stored row must have been read under the lock."""

from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from selvedge.api.errors import Invalid
from selvedge.api.fields import TimeField
from selvedge.balancing.models import Balancer, Monitor, Pool
from selvedge.balancing.origins import with_disabling_times
from selvedge.changes.actors import Actor
from selvedge.changes.kinds import kind_of
from selvedge.changes.recording import OpenChange, changing
from selvedge.dns.claiming import read_claimed_name
from selvedge.zones.models import Zone

Columns = Mapping[str, Any]
Row = Balancer | Monitor | Pool


def save_monitor(monitor: Monitor, columns: Columns, *, actor: Actor) -> None:
    with changing(monitor.organization, actor=actor) as change:
        zones = Zone.objects.filter(organization_id=monitor.organization_id)
        if (name := columns["probe_zone"]) not in ("", monitor.probe_zone) and not zones.filter(name=name).exists():
            raise Invalid(f"This organization has no zone {name}.", pointer="/probe_zone")
        _save(change, monitor, columns)


def save_pool(pool: Pool, columns: Columns, *, actor: Actor) -> None:
    with changing(pool.organization, actor=actor) as change:
        now = timezone.now()
        origins = with_disabling_times(columns["origins"], pool.origins or [], TimeField().to_representation(now))
        disabled_at = None if columns["enabled"] else pool.disabled_at or now
        _save(change, pool, {**columns, "origins": origins, "disabled_at": disabled_at})


def save_balancer(balancer: Balancer, columns: Columns, *, actor: Actor) -> None:
    with changing(balancer.zone, actor=actor) as change:
        name = read_claimed_name(columns["name"], balancer.zone.name, pointer="/name")
        _save(change, balancer, {**columns, "name": name})


def delete(row: Row, *, actor: Actor) -> None:
    with changing(row.zone if isinstance(row, Balancer) else row.organization, actor=actor) as change:
        change.delete(row)
        _settle(change, row)


def _save(change: OpenChange, row: Row, columns: Columns) -> None:
    if row._state.adding:
        vars(row).update(columns)
        row.save(force_insert=True)
        change.created(row)
    else:
        with change.editing(row):
            vars(row).update(columns)
    _settle(change, row)


def _settle(change: OpenChange, row: Row) -> None:
    settle = kind_of(type(row)).settle
    assert settle
    settle(change, change.edits)
