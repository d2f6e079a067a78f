from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, Snapshot, register
from selvedge.dns.access import require_access
from selvedge.dns.models import DnsRecord


def _touches(before: Snapshot | None, after: Snapshot | None) -> list[str]:
    return [f"name:{record['name']}" for record in (before, after) if record]


register(
    Kind(
        "dns_record",
        DnsRecord,
        nouns=("DNS record", "DNS records"),
        describe=lambda record: f"the {record['type']} record {record['name']}",
        permission=Permission.DNS_READ,
        touches=_touches,
        owner_columns=("zone_id",),
        guard=lambda actor, record: require_access(actor, record["name"], record["type"]),
    )
)
