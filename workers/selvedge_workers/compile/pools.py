"""An organization's pools, each with its monitor."""

from collections.abc import Mapping, Set
from datetime import datetime
from uuid import UUID

from selvedge.balancing.models import Monitor, Pool
from selvedge.balancing.origins import Origin, host_of, identity, ip_of
from selvedge.balancing.statuses import read_statuses
from selvedge.balancing.topics import POOLS_TOPIC
from selvedge.contract import balancing_pb2, edge_pb2
from selvedge.fleet.models import Entry
from selvedge.zones.models import Zone
from selvedge_workers.compile.entries import Compilation, Compiled

_STEERING = {
    "random": balancing_pb2.Pool.RANDOM,
    "hash": balancing_pb2.Pool.HASH,
    "least_outstanding_requests": balancing_pb2.Pool.LEAST_OUTSTANDING,
}


def pool_key(pool_id: UUID) -> bytes:
    return bytes([edge_pb2.POOL]) + pool_id.bytes


def thousandths(weight: float) -> int:
    return round(weight * 1000)


def compile_pools(organization_id: UUID, topics: Set[str], compilation: Compilation) -> None:
    if not compilation.is_complete:
        if POOLS_TOPIC not in topics:
            return
        of_kind = {"key__gt": bytes([edge_pb2.POOL]), "key__lt": bytes([edge_pb2.POOL + 1])}
        stored = Entry.objects.filter(scope_id=organization_id, **of_kind).values_list("key", flat=True)
        compilation.entries.update((bytes(key), Compiled(None, POOLS_TOPIC)) for key in stored)
    pools = list(Pool.objects.filter(organization_id=organization_id).select_related("monitor"))
    probed = {pool.monitor.probe_zone for pool in pools if pool.monitor} - {""}
    zone_ids = dict(Zone.objects.filter(organization_id=organization_id, name__in=probed).values_list("name", "id"))
    for pool in pools:
        entry = balancing_pb2.Pool(
            origins=map(_origin, pool.origins),
            steering=_STEERING[pool.origin_steering["policy"]],
            minimum_origins=pool.minimum_origins,
            is_disabled=not pool.enabled,
            disabled_at=int(pool.disabled_at.timestamp()) if pool.disabled_at else 0,
            monitor=_monitor(pool.monitor, zone_ids) if pool.monitor else None,
        )
        compilation.entries[pool_key(pool.id)] = Compiled(entry.SerializeToString(), POOLS_TOPIC)


def _origin(origin: Origin) -> balancing_pb2.PoolOrigin:
    entry = balancing_pb2.PoolOrigin(
        id=identity(origin),
        port=origin["port"] or 80,
        tls_port=origin["port"] or 443,
        weight=thousandths(origin["weight"]),
        host=host_of(origin),
        is_disabled=not origin["enabled"],
        disabled_at=int(datetime.fromisoformat(since).timestamp()) if (since := origin["disabled_at"]) else 0,
    )
    if address := ip_of(origin):
        entry.address = address.packed
    else:
        entry.hostname = origin["address"]
    return entry


def _monitor(monitor: Monitor, zone_ids: Mapping[str, UUID]) -> balancing_pb2.Monitor:
    entry = balancing_pb2.Monitor(
        type=monitor.type.upper(),
        port=monitor.port,
        interval_ms=1000 * monitor.interval,
        timeout_ms=1000 * monitor.timeout,
        retries=monitor.retries,
        consecutive_up=monitor.consecutive_up,
        consecutive_down=monitor.consecutive_down,
    )
    if monitor.type == "tcp":
        return entry
    entry.asks_for_head = monitor.method == "HEAD"
    entry.path, entry.expected_body = monitor.path, monitor.expected_body
    entry.allows_insecure = monitor.allow_insecure
    if zone_id := zone_ids.get(monitor.probe_zone):
        entry.zone_id = zone_id.bytes
    for first, last in read_statuses(monitor.expected_codes):
        entry.expected_statuses.add(first=first, last=last)
    for name, values in sorted(monitor.header.items()):
        if name == "Host":
            (entry.host,) = values
        else:
            entry.headers.extend(balancing_pb2.MonitorHeader(name=name, value=value) for value in values)
    return entry
