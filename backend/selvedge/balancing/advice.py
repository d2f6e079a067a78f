"""What is allowed, but is likely not what its owner meant."""

from collections.abc import Iterator

from selvedge.balancing.models import Balancer, Pool
from selvedge.balancing.origins import ip_of
from selvedge.dns.claiming import hidden_records
from selvedge.fleet.models import Edge
from selvedge.outbound.guard import Guard


def about_pool(pool: Pool) -> Iterator[str]:
    guard = Guard.of(pool.organization)
    active = [origin for origin in pool.origins if origin["enabled"]]
    barred = (each for each in active if (address := ip_of(each)) and not guard.allows(address, each["port"] or 80))
    if origin := next(barred, None):
        yield f"The edges will not connect to {origin['address']}, unless the operator allows it as an origin."
    if pool.enabled and sum(origin["weight"] > 0 for origin in active) < pool.minimum_origins:
        yield f"{pool.name} cannot be healthy: too few of its origins are enabled and have a weight."
    dns_only = Balancer.objects.filter(zone__organization_id=pool.organization_id, enabled=True, proxied=False)
    if _has_host_names(pool) and dns_only.naming(pool.id.hex).exists():
        yield _passes_over_host_names(pool.name)


def about_balancer(balancer: Balancer) -> Iterator[str]:
    if not balancer.enabled:
        return
    yield from hidden_records(balancer.zone, balancer.name)
    if balancer.country_pools and Edge.objects.filter(knows_countries=False).exists():
        yield "Some edges do not know visitors' countries, and use the default pools for everybody."
    if not balancer.proxied:
        # By id, since the caller may not be allowed to read pools.
        pools = Pool.objects.filter(id__in=balancer.pool_ids).order_by("id")
        yield from (_passes_over_host_names(pool.id.hex) for pool in pools if _has_host_names(pool))
        if not any(pool.monitor_id for pool in pools):
            yield "None of its pools has a monitor, so its answers may name origins that are down."


def _has_host_names(pool: Pool) -> bool:
    return any(origin["enabled"] and not ip_of(origin) for origin in pool.origins)


def _passes_over_host_names(pool: str) -> str:
    return f"A DNS-only load balancer answers only with IP addresses, so it passes over the host names in pool {pool}."
