"""From the operator's signatures and limits to their entries."""

from collections.abc import Sequence

import dns.rdatatype

from selvedge.contract import edge_pb2
from selvedge.contract.floods_pb2 import FloodLimits
from selvedge.contract.packet_pb2 import PacketRules, PacketSignature, SourceRates
from selvedge.dns.names import to_wire
from selvedge.packets.models import PacketLimits, Signature
from selvedge.packets.models.rules import SignatureAction, Transport

PACKET_RULES_KEY = bytes([edge_pb2.PACKET_RULES])
FLOOD_LIMITS_KEY = bytes([edge_pb2.FLOOD_LIMITS])

_TRANSPORTS: dict[str, PacketSignature.Transport] = {
    Transport.ANY: PacketSignature.UDP_OR_TCP,
    Transport.UDP: PacketSignature.UDP,
    Transport.TCP: PacketSignature.TCP,
}


def lower_packet_rules() -> dict[bytes, bytes | None]:
    """What an edge would do anyway needs no entry, and so does not count against an older edge."""
    limits, defaults = PacketLimits.current(), PacketLimits()
    signatures = Signature.objects.filter(enabled=True).order_by("created_on", "id")
    return {
        key: None if message == default else message.SerializeToString()
        for key, message, default in (
            (PACKET_RULES_KEY, _rules(limits, list(signatures)), _rules(defaults, [])),
            (FLOOD_LIMITS_KEY, _flood_limits(limits), _flood_limits(defaults)),
        )
    }


def _rules(limits: PacketLimits, signatures: Sequence[Signature]) -> PacketRules:
    rates = SourceRates(
        udp_packets=limits.udp_packets_per_second,
        syn_packets=limits.syn_packets_per_second,
        tcp_packets=limits.tcp_packets_per_second,
        ipv4_prefix_length=limits.ipv4_prefix_length,
        ipv6_prefix_length=limits.ipv6_prefix_length,
    )
    return PacketRules(
        signatures=map(_signature, signatures), reflection_ports=limits.reflection_ports, source_rates=rates
    )


def _signature(row: Signature) -> PacketSignature:
    return PacketSignature(
        id=row.id.bytes,
        only_counts=row.action == SignatureAction.COUNT,
        transport=_TRANSPORTS[row.transport],
        source_ports=_span(row.source_ports),
        destination_ports=_span(row.destination_ports),
        lengths=_span(row.lengths),
        query_name=to_wire("" if row.query_name == "." else row.query_name) if row.query_name else b"",
        includes_subdomains=row.includes_subdomains,
        query_type=dns.rdatatype.from_text(row.query_type) if row.query_type else 0,
    )


def _span(ends: Sequence[int]) -> PacketSignature.Span | None:
    return PacketSignature.Span(first=ends[0], last=ends[1]) if ends else None


def _flood_limits(limits: PacketLimits) -> FloodLimits:
    return FloodLimits(
        responses_per_second=limits.responses_per_second,
        slip=limits.slip,
        zone_queries_per_second=limits.zone_queries_per_second,
        flood_queries_per_second=limits.flood_queries_per_second,
        calm_seconds=limits.calm_seconds,
    )
