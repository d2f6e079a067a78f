"""The platform's scope, with the platform zone in which every name server's name and every CNAME target lies."""

from collections.abc import Set

from cryptography.hazmat.primitives.serialization import Encoding
from django.conf import settings

from selvedge.changes.scopes import EVERYTHING, PLATFORM
from selvedge.contract import edge_pb2
from selvedge.firewall.topics import FIREWALL
from selvedge.fleet.models import Entry
from selvedge.fleet.roster import ROSTER
from selvedge.rollouts.modules import SWITCHES
from selvedge.tls.authorities import authority_for
from selvedge.tls.models import Purpose
from selvedge.zones.names import cname_suffix, platform_name_servers
from selvedge_workers.compile.challenge_keys import CHALLENGE_KEYS_KEY, challenge_keys
from selvedge_workers.compile.challenges import delegated_challenges
from selvedge_workers.compile.entries import ZONE_KEY, Compilation, Compiled, name_key
from selvedge_workers.compile.managed import managed_entries
from selvedge_workers.compile.packets import compile_ranges, is_of_packets
from selvedge_workers.compile.rollouts import compile_stable
from selvedge_workers.compile.roster import roster_entries
from selvedge_workers.compile.sealing import ticket_seeds
from selvedge_workers.compile.switches import compile_switches
from selvedge_workers.compile.zones import apex_sets

PLATFORM_TLS_KEY = bytes([edge_pb2.PLATFORM_TLS])


def compile_platform(version: int, topics: Set[str], *, quick: bool) -> Compilation:
    """The operator's rules are compiled alone, so that nothing else here can hold up one that stops an attack."""
    # So is the roster, except that the first edge may come before anything else was published.
    alone = {FIREWALL, SWITCHES, ROSTER} if ROSTER in topics and _is_published() else {FIREWALL, SWITCHES}
    are_rules = all(topic in alone or is_of_packets(topic) for topic in topics)
    compilation = Compilation(is_complete=False) if are_rules else _all_but_rules(version)
    if ROSTER in topics or not are_rules:
        compilation.entries |= roster_entries()
    compile_ranges(topics, compilation, quick=quick)
    compile_stable(topics, compilation)
    compile_switches(topics, compilation)
    return compilation


def _is_published() -> bool:
    return Entry.objects.filter(scope_id=PLATFORM.id, key=ZONE_KEY).exists()


def _all_but_rules(version: int) -> Compilation:
    name_servers = platform_name_servers()
    zone = apex_sets(settings.PLATFORM_ZONE, name_servers, version)
    zone.served, zone.organization_id = True, PLATFORM.id.bytes
    at_the_edges = edge_pb2.Name(addresses=edge_pb2.Name.EDGES)
    messages = {
        PLATFORM_TLS_KEY: _tls(),
        CHALLENGE_KEYS_KEY: challenge_keys(),
        ZONE_KEY: zone,
        **delegated_challenges(),
        **{
            name_key(name): at_the_edges
            for name in (*name_servers, f"*.ns.{settings.PLATFORM_ZONE}", f"*.{cname_suffix()}")
        },
    }
    entries = {key: Compiled(message.SerializeToString(), EVERYTHING) for key, message in messages.items()}
    return Compilation(entries | managed_entries())


def _tls() -> edge_pb2.PlatformTls:
    return edge_pb2.PlatformTls(
        ticket_seeds=ticket_seeds(),
        origin_authorities=[authority_for(Purpose.ORIGINS).certificate.public_bytes(Encoding.DER)],
        http_port=settings.EDGE_HTTP_PORT,
        https_port=settings.EDGE_HTTPS_PORT,
    )
