"""What the connected edges say of pools. An edge that is cut off may have changed its mind, so it is left out."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypedDict
from uuid import UUID

from selvedge.api import sql
from selvedge.balancing.models import Pool, PoolReading
from selvedge.balancing.origins import identity
from selvedge.fleet.models import CONNECTED, Edge

# In the order of OriginHealth.State.
STATES = ("unknown", "healthy", "unhealthy", "failing", "disabled")
# An origin of which nothing bad is known gets requests.
SERVING = frozenset({"unknown", "healthy"})


class Sighting(TypedDict):
    state: str
    # When the workers first saw it in that state, in ISO 8601.
    since: str
    failure_reason: str
    # These two are of the last check, and 0 where it has none.
    response_code: int
    rtt_ms: int
    outstanding_requests: int


def health_of(pools: Sequence[Pool]) -> list[dict[str, Any]]:
    """As PoolStatusSerializer shows it."""
    readings = PoolReading.objects.filter(
        sql.among("pool_id", [pool.id for pool in pools]), edge__in=Edge.objects.filter(CONNECTED)
    )
    by_pool: dict[UUID, list[PoolReading]] = defaultdict(list)
    for reading in readings.select_related("edge").order_by("edge__name"):
        by_pool[reading.pool_id].append(reading)
    return [_status(pool, by_pool[pool.id]) for pool in pools]


def _status(pool: Pool, readings: list[PoolReading]) -> dict[str, Any]:
    origins = []
    for origin in pool.origins:
        key = identity(origin).hex()
        seen = [{"name": each.edge.name, **each.origins[key]} for each in readings if key in each.origins]
        origins.append({**origin, "edges": seen})
    edges = [{"name": each.edge.name, "healthy": each.is_healthy} for each in readings]
    return {"id": pool.id, "name": pool.name, "edges": edges, "origins": origins}


def by_edge(status: dict[str, Any]) -> dict[str, Any]:
    """Cloudflare's `pop_health`."""
    edges = {edge["name"]: {"healthy": edge["healthy"], "origins": []} for edge in status["edges"]}
    for origin in status["origins"]:
        for seen in origin["edges"]:
            verdict = {
                "healthy": seen["state"] in SERVING,
                "failure_reason": seen["failure_reason"] or "No failures",
                "response_code": seen["response_code"],
                "rtt": f"{seen['rtt_ms']}ms",
            }
            edges[seen["name"]]["origins"].append({origin["address"]: verdict})
    return edges
