"""A zone's rules wait for the lists that they use, and its load balancers for their pools."""

from uuid import UUID

from selvedge.api import sql
from selvedge.balancing.models import Balancer
from selvedge.balancing.topics import POOLS_TOPIC
from selvedge.changes.scopes import ScopeRef
from selvedge.contract import edge_pb2
from selvedge.rules.kinds.lists import LIST_TOPIC
from selvedge.rules.uses import list_ids_used_by
from selvedge_workers.compile.pools import pool_key

_VERSION_WITH = """
    SELECT greatest(
        (SELECT max(version) FROM fleet_entry WHERE scope_id = %s AND key = ANY(%s)),
        (SELECT max(version) FROM changes_outboxitem WHERE scope_id = %s AND topics && %s::text[]),
        0
    )
"""


def required_version(zone: ScopeRef) -> int:
    """An edge takes a list that it lacks for empty, so `not ip.src in $staff` would stop the staff too."""
    list_ids = list_ids_used_by(zone.id)
    keys = [bytes([edge_pb2.LIST]) + list_id.bytes for list_id in list_ids]
    topics = [LIST_TOPIC + list_id.hex for list_id in list_ids]
    balancers = Balancer.objects.filter(zone_id=zone.id, enabled=True)
    if pool_ids := {pool_id for balancer in balancers for pool_id in balancer.pool_ids}:
        keys += (pool_key(UUID(pool_id)) for pool_id in pool_ids)
        topics.append(POOLS_TOPIC)
    if not keys:
        return 0
    return int(sql.run(_VERSION_WITH, zone.organization_id, keys, zone.organization_id, topics)[0][0])
