"""What publishing tells the certificates. Every write passes there, so no way of proxying a name is missed."""

from collections.abc import Collection, Mapping
from itertools import islice
from uuid import UUID

import dns.name

from selvedge.api import sql
from selvedge.changes.scopes import EVERYTHING
from selvedge.contract import balancing_pb2, edge_pb2
from selvedge.dns.names import from_dnspython
from selvedge.tls.actions.packs import request_review
from selvedge.zones.kinds import ZONE_TOPIC

# Beyond this, the review reads the whole zone.
MAX_LISTED = 1000
# The rest of their keys is a name.
PROXYING_KINDS = (edge_pb2.NAME, edge_pb2.BALANCER)


def notice(zone_id: UUID, topics: Collection[str], before: Mapping[bytes, bytes], after: Mapping[bytes, bytes]) -> None:
    """Takes the entries that a publication changed."""
    newly_proxied = (
        key
        for key, value in after.items()
        if key[0] in PROXYING_KINDS and is_proxied(key, value) and not (key in before and is_proxied(key, before[key]))
    )
    if keys := list(islice(newly_proxied, MAX_LISTED)):
        names = [from_dnspython(dns.name.from_wire(key, 1)[0]) for key in keys] if len(keys) < MAX_LISTED else None
        request_review(zone_id, names)
    # Its type or its proof may have changed, and with them what can be validated.
    is_zone_edited = ZONE_TOPIC in topics or EVERYTHING in topics
    if is_zone_edited and sql.run("SELECT 1 FROM tls_certificatepack WHERE zone_id = %s LIMIT 1", zone_id):
        request_review(zone_id, retries=True)


def is_proxied(key: bytes, entry: bytes) -> bool:
    """An unproxied alias of a proxied name counts, since its visitors come to the edges too."""
    if key[0] == edge_pb2.BALANCER:
        return not balancing_pb2.Balancer.FromString(entry).is_dns_only
    name = edge_pb2.Name.FromString(entry)
    return bool(name.origins) or name.addresses in (name.EDGES, name.EDGES_IPV4_ONLY, name.EDGES_IPV6_ONLY)
