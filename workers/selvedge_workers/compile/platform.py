"""The edges' addresses, and the platform zone in which every name server's name and every CNAME target lies."""

from collections.abc import Set
from ipaddress import ip_address

from cryptography.hazmat.primitives.serialization import Encoding
from django.conf import settings

from selvedge.changes.scopes import EVERYTHING, PLATFORM
from selvedge.contract import edge_pb2
from selvedge.firewall.topics import FIREWALL
from selvedge.fleet.roster import every_address
from selvedge.tls.authorities import authority_for
from selvedge.tls.models import Purpose
from selvedge.zones.names import cname_suffix
from selvedge_workers.compile.challenge_keys import CHALLENGE_KEYS_KEY, challenge_keys
from selvedge_workers.compile.challenges import delegated_challenges
from selvedge_workers.compile.entries import PLATFORM_KEY, ZONE_KEY, Compilation, Compiled, address_ranges, name_key
from selvedge_workers.compile.firewall import compile_firewall
from selvedge_workers.compile.managed import managed_entries
from selvedge_workers.compile.packets import compile_packets, is_of_packets
from selvedge_workers.compile.sealing import ticket_seeds
from selvedge_workers.compile.zones import apex_sets

PLATFORM_TLS_KEY = bytes([edge_pb2.PLATFORM_TLS])

LOOPBACK = ["127.0.0.0/8", "::1/128"]


def compile_platform(version: int, topics: Set[str], *, quick: bool) -> Compilation:
    """The operator's rules are compiled alone, so that nothing else here can hold up one that stops an attack."""
    are_rules = all(topic == FIREWALL or is_of_packets(topic) for topic in topics)
    compilation = Compilation(is_complete=False) if are_rules else _all_but_rules(version)
    compile_packets(topics, compilation, quick=quick)
    compile_firewall(PLATFORM, topics, compilation)
    return compilation


def _all_but_rules(version: int) -> Compilation:
    addresses = every_address()
    loopback = LOOPBACK if settings.LOCAL_STACK else []
    platform = edge_pb2.Platform(
        edge_addresses=[ip_address(address).packed for address in addresses],
        own_ranges=address_ranges([*addresses, *settings.OWN_RANGES, *LOOPBACK]),
        reserved_ports=settings.RESERVED_PORTS,
        allowed_origin_ranges=address_ranges(loopback),
    )
    name_servers = [f"ns{number}.{settings.PLATFORM_ZONE}" for number in (1, 2)]
    zone = apex_sets(settings.PLATFORM_ZONE, name_servers, version)
    zone.served, zone.organization_id = True, PLATFORM.id.bytes
    at_the_edges = edge_pb2.Name(addresses=edge_pb2.Name.EDGES)
    messages = {
        PLATFORM_KEY: platform,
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
