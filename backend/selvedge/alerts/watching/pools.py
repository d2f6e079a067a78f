"""An origin or a pool is down when at least half of the edges that have judged it say so."""

from collections.abc import Iterator, Sequence
from typing import Any

from selvedge.alerts.watching.findings import Finding, Key, Watch
from selvedge.api import sql
from selvedge.balancing.health import SERVING, health_of
from selvedge.balancing.models import Balancer, Pool
from selvedge.balancing.origins import identity


def watch_pools(watch: Watch) -> Iterator[Finding | Key]:
    pools = list(Pool.objects.filter(sql.among("organization_id", watch.organization_ids), enabled=True))
    for pool, status in zip(pools, health_of(pools), strict=True):
        yield from _judge(pool, status)


def _judge(pool: Pool, status: dict[str, Any]) -> Iterator[Finding | Key]:
    is_any_in_doubt = False
    for origin in (each for each in status["origins"] if each["enabled"]):
        key = Key(pool.organization_id, f"{pool.id.hex} {identity(origin).hex()}")
        judged = [edge for edge in origin["edges"] if edge["state"] not in ("unknown", "disabled")]
        failing = [edge for edge in judged if edge["state"] not in SERVING]
        if _is_down(failing, judged):
            yield _origin_down(key, pool, origin, failing)
        elif not origin["edges"] or (pool.monitor_id and not judged):  # without a monitor, no news is good news
            is_any_in_doubt = True
            yield key
    key = Key(pool.organization_id, pool.id.hex)
    if _is_down([edge for edge in status["edges"] if not edge["healthy"]], status["edges"]):
        text = f"It has fewer healthy origins than the {pool.minimum_origins} that it needs."
        yield _finding(key, pool, f"The pool {pool.name} is down", text)
    elif is_any_in_doubt and not any(origin["edges"] for origin in status["origins"]):
        yield key


def _is_down(failing: Sequence[object], judged: Sequence[object]) -> bool:
    return bool(failing) and 2 * len(failing) >= len(judged)


def _origin_down(key: Key, pool: Pool, origin: dict[str, Any], failing: list[dict[str, Any]]) -> Finding:
    place = f"{origin['address']} port {origin['port']}" if origin["port"] else origin["address"]
    name = f"{origin['name']} ({place})" if origin["name"] else place
    reason = next((edge["failure_reason"] for edge in failing if edge["failure_reason"]), "")
    text = f"It fails on {len(failing)} of {len(origin['edges'])} edges{f': {reason}' if reason else ''}"
    title = f"The origin {name} in the pool {pool.name} is down"
    return _finding(key, pool, title, f"{text.removesuffix('.')}.", origin_address=origin["address"])


def _finding(key: Key, pool: Pool, title: str, text: str, **data: str) -> Finding:
    # Pools are shown in the Traffic app of any zone.
    users = Balancer.objects.filter(zone__organization_id=pool.organization_id).naming(pool.id.hex)
    zone_id = users.values_list("zone_id", flat=True).first()
    path = f"/zones/{zone_id.hex}/traffic/pools" if zone_id else f"/organizations/{pool.organization_id.hex}/alerts"
    data |= {"pool_id": pool.id.hex, "pool_name": pool.name}
    return Finding(key, title, text, path, pool_id=pool.id, data=data)
