from collections.abc import Sequence, Set
from uuid import UUID

from dns.rdatatype import NS, SOA

from selvedge.api import sql
from selvedge.caching.lowering import CACHE_POLICY_KEY
from selvedge.changes.scopes import EVERYTHING
from selvedge.contract import edge_pb2
from selvedge.dns.exporting import apex_records
from selvedge.dns.names import to_wire
from selvedge.dnssec.models import signing_of
from selvedge.firewall.events.samples import IS_UNSAMPLED
from selvedge.fleet.models import Entry
from selvedge.organizations.models import OWN_HOSTS_ID, Organization
from selvedge.zones.kinds import ZONE_TOPIC
from selvedge.zones.models import Zone
from selvedge_workers.compile.access import compile_access_rules
from selvedge_workers.compile.analytics import compile_privacy
from selvedge_workers.compile.caching import compile_caching
from selvedge_workers.compile.challenges import compile_challenges
from selvedge_workers.compile.delivery import compile_delivery
from selvedge_workers.compile.dns import compile_names
from selvedge_workers.compile.dnssec import sign_zone, with_apex_for_keys
from selvedge_workers.compile.entries import FIREWALL_KEY, QUICK_LIMIT, ZONE_KEY, Compilation, Compiled, TooSlow
from selvedge_workers.compile.firewall import compile_firewall
from selvedge_workers.compile.marketplace import compile_apps
from selvedge_workers.compile.own_hosts import lead_to_the_api
from selvedge_workers.compile.requirements import required_version
from selvedge_workers.compile.spectrum import compile_spectrum
from selvedge_workers.compile.tls import compile_tls
from selvedge_workers.compile.traffic import TRAFFIC_KEYS, compile_traffic

_ZONE = f"""
    SELECT {sql.columns(Zone, Organization)}, {IS_UNSAMPLED},
           EXISTS (SELECT FROM dnssec_signing WHERE zone_id = zones_zone.id)
    FROM zones_zone
    JOIN organizations_organization ON organizations_organization.id = organization_id WHERE zones_zone.id = %s
"""


def compile_zone(zone_id: UUID, version: int, topics: Set[str], *, quick: bool) -> Compilation:
    if not (rows := sql.run(_ZONE, zone_id)):
        _refuse_large_removal(zone_id, quick)
        return Compilation()
    zone, organization = sql.instances(rows[0], Zone, Organization)
    is_unsampled, is_signed = rows[0][-2:]
    entry = apex_sets(zone.name, organization.name_servers, version)
    # Also while it is suspended, so that no zone above it can answer for its names.
    entry.served = zone.is_served
    is_live = zone.is_served and not (zone.suspended_for or organization.suspended_for)
    entry.is_unsampled = is_unsampled
    entry.organization_id = zone.organization_id.bytes
    # The newest wins, so a zone that was deleted and added again does not wait for its predecessor to go.
    entry.precedence = int((zone.activated_on or zone.created_on).timestamp() * 1e6)
    compilation = Compilation(
        {ZONE_KEY: Compiled(entry.SerializeToString(), ZONE_TOPIC)},
        is_complete=EVERYTHING in topics or not is_live,
        requires=zone.organization_id,
    )
    if is_live:
        signing = signing_of(zone) if is_signed else None
        compile_names(zone, with_apex_for_keys(signing, topics), compilation, quick=quick)
        compile_tls(zone, topics, compilation, quick=quick)
        compile_challenges(zone, topics, compilation)
        if signing:
            sign_zone(signing, topics, compilation, quick=quick)
        compile_access_rules(zone_id, topics, compilation, quick=quick)
        compile_firewall(zone, topics, compilation)
        compile_spectrum(zone, topics, compilation, quick=quick)
        compile_apps(zone_id, topics, compilation, quick=quick)
        compile_caching(zone, topics, compilation, quick=quick)
        compile_delivery(zone, topics, compilation)
        compile_privacy(zone, topics, compilation)
        compile_traffic(zone.scope, topics, compilation)
        if zone.organization_id == OWN_HOSTS_ID:
            lead_to_the_api(compilation)
        has_balancers = any(key[0] == edge_pb2.BALANCER for key in compilation.entries)
        if has_balancers or compilation.entries.keys() & {FIREWALL_KEY, *TRAFFIC_KEYS, CACHE_POLICY_KEY}:
            compilation.requires_version = required_version(zone.scope)
    else:
        # Without its names, so that nothing in them can keep a zone from being switched off.
        _refuse_large_removal(zone_id, quick)
    return compilation


def _refuse_large_removal(zone_id: UUID, quick: bool) -> None:
    if quick and Entry.objects.filter(scope_id=zone_id, value__isnull=False)[QUICK_LIMIT:].exists():
        raise TooSlow


def apex_sets(name: str, name_servers: Sequence[str], version: int) -> edge_pb2.Zone:
    soa, *servers = apex_records(name, name_servers, version)
    return edge_pb2.Zone(
        name=to_wire(name),
        soa=edge_pb2.RecordSet(type=SOA, ttl=soa.ttl, rdata=[soa.value.rdata]),
        name_servers=edge_pb2.RecordSet(type=NS, ttl=servers[0].ttl, rdata=[server.value.rdata for server in servers]),
    )
