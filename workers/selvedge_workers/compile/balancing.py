"""A Balancer entry for a load balancer's name, and a copy for each alias whose requests or answers it decides."""

from collections.abc import Sequence
from functools import cached_property
from uuid import UUID

from selvedge.balancing.models import Balancer
from selvedge.balancing.topics import CLAIM_TYPE
from selvedge.contract import balancing_pb2, edge_pb2
from selvedge.contract.balancing_pb2 import Affinity
from selvedge.dns.aliases import Chain
from selvedge.dns.names import to_wire
from selvedge.dns.reading import Record
from selvedge_workers.compile.pools import thousandths

# With the name after it.
BALANCED = "balanced:"
_STEERING = {
    "random": balancing_pb2.Balancer.RANDOM,
    "least_outstanding_requests": balancing_pb2.Balancer.LEAST_OUTSTANDING,
}
_FAILOVER = {"none": Affinity.NEVER, "temporary": Affinity.TEMPORARY, "sticky": Affinity.STICKY}
_SAME_SITE = {"Auto": Affinity.LAX, "Lax": Affinity.LAX, "Strict": Affinity.STRICT, "None": Affinity.CROSS_SITE}
_SECURE = {"Auto": Affinity.AUTO, "Always": Affinity.ALWAYS, "Never": Affinity.OMITTED}


def balancer_key(name: str) -> bytes:
    return bytes([edge_pb2.BALANCER]) + to_wire(name)


def balancer_of(chain: Chain) -> Record | None:
    """The claim at which it ends."""
    return next((claim for claim in chain.claims if claim.type == CLAIM_TYPE), None)


class ZoneBalancers:
    """It reads nothing for a zone that has none."""

    def __init__(self, zone_id: UUID) -> None:
        self._zone_id = zone_id

    @cached_property
    def _entries(self) -> dict[bytes, balancing_pb2.Balancer]:
        return {row.id.bytes: _entry(row) for row in Balancer.objects.filter(zone_id=self._zone_id, enabled=True)}

    def compile(self, claim: Record, *, is_proxied: bool) -> bytes:
        """A proxied alias makes a proxied balancer of one that is DNS-only at its own name."""
        entry = self._entries[claim.rdata]
        entry.is_dns_only = not is_proxied
        return entry.SerializeToString()


def _entry(row: Balancer) -> balancing_pb2.Balancer:
    def choices(pool_ids: Sequence[str]) -> list[balancing_pb2.PoolChoice]:
        weights, usual = row.random_steering["pool_weights"], row.random_steering["default_weight"]
        return [
            balancing_pb2.PoolChoice(id=bytes.fromhex(each), weight=thousandths(weights.get(each, usual)))
            for each in pool_ids
        ]

    return balancing_pb2.Balancer(
        id=row.id.bytes,
        ttl=row.ttl,
        steering=_STEERING.get(row.steering_policy, balancing_pb2.Balancer.IN_ORDER),
        pools=choices(row.default_pools),
        fallback_pool=bytes.fromhex(row.fallback_pool),
        countries=[
            balancing_pb2.CountryPools(country=country, pools=choices(pool_ids))
            for country, pool_ids in sorted(row.country_pools.items())
        ],
        fails_over_across_pools=row.adaptive_routing["failover_across_pools"],
        affinity=None if row.session_affinity == "none" else _affinity(row),
    )


def _affinity(row: Balancer) -> Affinity:
    attributes = row.session_affinity_attributes
    affinity = Affinity(kind=row.session_affinity.upper(), ttl=row.session_affinity_ttl)
    if affinity.kind == Affinity.HEADER:
        affinity.headers.extend(attributes["headers"])
        affinity.requires_all_headers = attributes["require_all_headers"]
    else:
        affinity.drain_duration = attributes["drain_duration"]
        affinity.failover = _FAILOVER[attributes["zero_downtime_failover"]]
        affinity.same_site, affinity.secure = _SAME_SITE[attributes["samesite"]], _SECURE[attributes["secure"]]
    return affinity
