from selvedge.accounts.permissions import Permission
from selvedge.balancing.models import Balancer, Monitor, Pool
from selvedge.balancing.settling import refuse_move, settle_balancers, settle_pools
from selvedge.balancing.topics import CLAIM_TYPE, POOLS_TOPIC
from selvedge.changes.kinds import Kind, Snapshot, added_columns, register
from selvedge.changes.undoing import always, needing
from selvedge.dns.claims import Claimant, name_topic, register_claimant
from selvedge.zones.actions.transfers import follow_moves


def _describe_monitor(row: Snapshot) -> str:
    monitor = f"the {row['type'].upper()} monitor"
    if row["description"]:
        return f"{monitor} “{row['description']}”"
    return monitor if row["type"] == "tcp" else f"{monitor} of {row['path']}"


register(
    Kind(
        "monitor",
        Monitor,
        nouns=("monitor", "monitors"),
        describe=_describe_monitor,
        permission=Permission.POOLS_READ,
        touches=lambda before, after: [POOLS_TOPIC],
        owner_columns=("organization_id",),
        masked=("header",),
        settle=settle_pools,
        writers=needing(Permission.POOLS_WRITE),
        undo=always,
    )
)
register(
    Kind(
        "pool",
        Pool,
        nouns=("pool", "pools"),
        upgrades=(added_columns(notification_email=""),),
        describe=lambda row: f"the pool {row['name']}",
        permission=Permission.POOLS_READ,
        touches=lambda before, after: [POOLS_TOPIC],
        owner_columns=("organization_id",),
        settle=settle_pools,
        writers=needing(Permission.POOLS_WRITE),
        undo=always,
        refers_to=("monitor",),
    )
)
register(
    Kind(
        "load_balancer",
        Balancer,
        nouns=("load balancer", "load balancers"),
        describe=lambda row: f"the load balancer {row['name']}",
        permission=Permission.BALANCERS_READ,
        touches=lambda before, after: [name_topic(row["name"]) for row in (before, after) if row],
        owner_columns=("zone_id",),
        settle=settle_balancers,
        writers=needing(Permission.BALANCERS_WRITE),
        undo=always,
        refers_to=("pool",),
    )
)
register_claimant(
    Claimant(
        CLAIM_TYPE,
        "a load balancer",
        "SELECT zone_id, name, id, ttl, proxied, '{}'::jsonb FROM balancing_balancer WHERE enabled",
        serves_http=True,
    )
)
follow_moves(refuse_move)
