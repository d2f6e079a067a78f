from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, Snapshot, register
from selvedge.changes.undoing import always, needing
from selvedge.dns.access import require_access
from selvedge.dns.actions.replaying import check_records
from selvedge.dns.models import DnsRecord, draft_of_snapshot


def _touches(before: Snapshot | None, after: Snapshot | None) -> list[str]:
    return [f"name:{record['name']}" for record in (before, after) if record]


def _with_priority(record: Snapshot) -> Snapshot:
    """It is in the data, but not in the content."""
    priority = draft_of_snapshot(record).value.priority
    return record if priority is None else record | {"priority": priority}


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
        writers=needing(Permission.DNS_WRITE),
        undo=always,
        prepare=check_records,
        show=_with_priority,
    )
)
