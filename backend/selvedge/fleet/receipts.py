"""Where a change is live, by the edges' own word."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from selvedge.api import sql
from selvedge.changes.models import OutboxItem
from selvedge.changes.scopes import PLATFORM
from selvedge.contract import edge_pb2
from selvedge.fleet.models import CONNECTED, Edge

# Redis channels. They only say "look now"; whoever listens also polls.
PUBLISHED_CHANNEL = "selvedge:published"
RECEIPTS_CHANNEL = "selvedge:receipts"
LEASES_CHANNEL = "selvedge:leases"

WITHOUT_HTTPS = (
    "Until it is upgraded, this edge serves DNS and HTTP, but no certificates, no TLS settings, "
    "and no host that requires a client certificate."
)
WITHOUT_FIREWALL = (
    "This edge's version has no firewall. Until it is upgraded, it answers DNS for the zones to which firewall rules "
    "or settings apply, but passes on none of their requests."
)
WITHOUT_APPS = (
    "This edge's version has no apps, redirects or header rules. Until it is upgraded, it serves the zone without them."
)
WITHOUT_DNSSEC = (
    "This edge's version has no DNSSEC. Until it is upgraded, it serves the zone without signatures, which validating "
    "resolvers reject if the parent zone has a DS record."
)
WITHOUT_PACKETS = (
    "This edge's version has no packet filter. Until it is upgraded, it serves the platform without the operator's "
    "lists, signatures and packet limits."
)
WITHOUT_ROSTER = "Until it is upgraded, this edge has no health endpoint and keeps dead edges in its answers."
# By the kind of entry that an older edge is not sent. A purge's marks are not among them: such an edge has no cache.
# Nor is a zone's privacy: it writes no logs, and the workers mask the addresses in what it reports.
NEWER_FEATURES = {
    edge_pb2.CACHE_POLICY: "cache rules or settings",
    edge_pb2.DELIVERY: "compression, HTTPS rewrites, Pseudo IPv4 or maintenance",
    edge_pb2.ERROR_PAGES: "custom error pages",
    edge_pb2.REQUEST_RULES: "URL rewrites or request header rules",
    edge_pb2.BULK_REDIRECTS: "bulk redirects",
    edge_pb2.REDIRECT_LIST: "bulk redirects",
    edge_pb2.BALANCER: "load balancing",
    edge_pb2.POOL: "load balancing",
    edge_pb2.SPECTRUM_ALLOTMENTS: "Spectrum",
    edge_pb2.SPECTRUM_PORT: "Spectrum",
    edge_pb2.SWITCHES: "off switches",
}


def _without(kinds: Collection[int]) -> str:
    features = "; ".join(dict.fromkeys(feature for kind, feature in NEWER_FEATURES.items() if kind in kinds))
    reason = f"Until it is upgraded, this edge serves all but what its version lacks: {features}."
    if edge_pb2.REQUEST_RULES in kinds:
        return f"{reason} Since rules may guard the origin, it passes on none of the zone's requests."
    return f"{reason} During maintenance it passes on no request." if edge_pb2.DELIVERY in kinds else reason


class State(StrEnum):
    SERVING = "serving"
    WAITING = "waiting"
    REFUSED = "refused"
    OFFLINE = "offline"


class Version(NamedTuple):
    scope_id: UUID
    number: int


@dataclass(frozen=True)
class EdgeReceipt:
    name: str
    state: State
    reason: str = ""


@dataclass(frozen=True)
class Receipt:
    edges: list[EdgeReceipt]

    def count(self, state: State) -> int:
        return sum(edge.state == state for edge in self.edges)

    @property
    def status(self) -> str:
        if self.count(State.REFUSED):
            return "refused"
        return "live" if self.count(State.SERVING) and not self.count(State.WAITING) else "publishing"

    @property
    def is_settled(self) -> bool:
        """Whether waiting longer is pointless. With every edge offline it is not: the push worker may be restarting."""
        return not self.edges or (not self.count(State.WAITING) and self.count(State.OFFLINE) < len(self.edges))


class _Report(NamedTuple):
    scope_id: UUID
    edge: str
    connected: bool
    newest_entry_kind: int
    predates_https: bool
    lacks_firewall: bool
    lacks_apps: bool
    lacks_dnssec: bool
    lacks_packets: bool
    ignored_kinds: list[int]
    held_version: int
    refused_version: int
    refusal: str
    published_version: int
    failed_version: int
    failure: str

    def receipt(self, version: int, minds_features: bool) -> EdgeReceipt:
        if not self.connected:
            # The link's own problem names control addresses, which are the operator's business.
            return EdgeReceipt(self.edge, State.OFFLINE, "The control plane cannot reach this edge.")
        if self.held_version >= version and minds_features and (self.lacks_firewall or self.lacks_apps):
            return EdgeReceipt(self.edge, State.REFUSED, WITHOUT_FIREWALL if self.lacks_firewall else WITHOUT_APPS)
        if self.held_version >= version and minds_features and self.lacks_dnssec:
            return EdgeReceipt(self.edge, State.REFUSED, WITHOUT_DNSSEC)
        if self.held_version >= version and minds_features and self.lacks_packets:
            return EdgeReceipt(self.edge, State.REFUSED, WITHOUT_PACKETS)
        if self.held_version >= version and minds_features and self.ignored_kinds:
            return EdgeReceipt(self.edge, State.REFUSED, _without(self.ignored_kinds))
        if self.held_version >= version:
            return EdgeReceipt(self.edge, State.SERVING, self._caveat())
        if self.refused_version >= version:
            return EdgeReceipt(self.edge, State.REFUSED, self.refusal)
        if self.published_version < version <= self.failed_version:
            return EdgeReceipt(self.edge, State.REFUSED, self.failure)
        return EdgeReceipt(self.edge, State.WAITING)

    def _caveat(self) -> str:
        if self.predates_https:
            return WITHOUT_HTTPS
        return WITHOUT_ROSTER if self.scope_id == PLATFORM.id and self.newest_entry_kind < edge_pb2.ROSTER else ""


_KEYS_OF_APPS = [bytes([edge_pb2.TRAFFIC]), bytes([edge_pb2.APPS])]
_KEY_OF_DNSSEC = bytes([edge_pb2.SIGNING_KEY])
_SPAN_OF_PACKETS = bytes([edge_pb2.PACKET_RULES]), bytes([edge_pb2.FLOOD_LIMITS])
_REPORTS = """
    SELECT scope.id, edge.name, edge.link_is_up AND edge.lease_ends_on > statement_timestamp(),
           edge.newest_entry_kind, edge.predates_https,
           edge.predates_firewall AND EXISTS (
               SELECT FROM fleet_publication
               WHERE has_firewall AND scope_id IN (scope.id, publication.requires, %s::uuid)
           ),
           edge.predates_apps AND EXISTS (
               SELECT FROM fleet_entry WHERE scope_id = scope.id AND key = ANY(%s) AND value IS NOT NULL
           ),
           edge.predates_dnssec AND EXISTS (
               SELECT FROM fleet_entry WHERE scope_id = scope.id AND key = %s AND value IS NOT NULL
           ),
           edge.predates_packets AND EXISTS (
               SELECT FROM fleet_entry WHERE scope_id = scope.id AND key BETWEEN %s AND %s AND value IS NOT NULL
           ),
           ARRAY(
               SELECT kind FROM unnest(%s::integer[]) AS kind
               -- A subquery with a limit, so that it is one step in the index, and none for a current edge.
               WHERE CASE WHEN kind > edge.newest_entry_kind THEN (
                   SELECT true FROM fleet_entry
                   WHERE scope_id = scope.id AND value IS NOT NULL
                     AND key >= set_byte('0', 0, kind) AND key < set_byte('0', 0, kind + 1)
                   LIMIT 1
               ) END
           ),
           coalesce(holding.version, 0), coalesce(holding.refused_version, 0), holding.refusal,
           coalesce(publication.version, 0), coalesce(publication.failed_version, 0), publication.failure
    FROM unnest(%s::uuid[]) AS scope (id)
    CROSS JOIN fleet_edge edge
    LEFT JOIN fleet_holding holding ON holding.scope_id = scope.id AND holding.edge_id = edge.id
    LEFT JOIN fleet_publication publication ON publication.scope_id = scope.id
    ORDER BY edge.name
"""


Amendment = Callable[[dict[Version, Receipt]], None]
_amendments: list[Amendment] = []


def register_amendment(amend: Amendment) -> None:
    """For changes that are not where their scope's version is. It replaces their receipts."""
    _amendments.append(amend)


def receipts(versions: Collection[Version], *, minds_features: bool = True) -> dict[Version, Receipt]:
    """One query, however many are asked for. Certificates need not mind that an edge lacks the firewall or apps."""
    reports: dict[UUID, list[_Report]] = {version.scope_id: [] for version in versions}
    features = _KEYS_OF_APPS, _KEY_OF_DNSSEC, *_SPAN_OF_PACKETS, list(NEWER_FEATURES)
    for row in sql.run(_REPORTS, PLATFORM.id, *features, list(reports)):
        reports[row[0]].append(_Report(*row))
    found = {
        version: Receipt([report.receipt(version.number, minds_features) for report in reports[version.scope_id]])
        for version in versions
    }
    for amend in _amendments if minds_features else ():
        amend(found)
    return found


_NOT_HELD = """
    SELECT 1 FROM fleet_edge edge, fleet_publication publication
    WHERE version > 0 AND version IS DISTINCT FROM (
        SELECT version FROM fleet_holding WHERE scope_id = publication.scope_id AND edge_id = edge.id
    )
    LIMIT 1
"""


def everything_is_live() -> bool:
    """Names no edge: statistics say that a new one holds nothing, and its rows would be reread for each scope."""
    if OutboxItem.objects.exists() or Edge.objects.exclude(CONNECTED).exists():
        return False
    return not sql.run(_NOT_HELD)
