"""An organization's allotments, and an entry for each port of a zone's applications."""

from collections.abc import Iterator, Set
from socket import IPPROTO_TCP, IPPROTO_UDP
from uuid import UUID

from selvedge.contract import edge_pb2
from selvedge.contract.spectrum_pb2 import SpectrumAllotments, SpectrumPort
from selvedge.fleet.models import Entry
from selvedge.spectrum.models import Allotment, Application, ProxyProtocol, TlsMode, Transport
from selvedge.spectrum.ports import Ports
from selvedge.spectrum.topics import SPECTRUM
from selvedge.zones.kinds import ZONE_TOPIC
from selvedge.zones.models import Zone
from selvedge_workers.compile.entries import QUICK_LIMIT, Compilation, Compiled, TooSlow

ALLOTMENTS_KEY = bytes([edge_pb2.SPECTRUM_ALLOTMENTS])
_PORT_KEYS = (bytes([edge_pb2.SPECTRUM_PORT]), bytes([edge_pb2.SPECTRUM_PORT, 0xFF]))

_TRANSPORTS: dict[str, int] = {Transport.TCP: IPPROTO_TCP, Transport.UDP: IPPROTO_UDP}
_TLS: dict[str, SpectrumPort.Tls] = {
    TlsMode.OFF: SpectrumPort.OFF,
    TlsMode.FLEXIBLE: SpectrumPort.FLEXIBLE,
    TlsMode.FULL: SpectrumPort.FULL,
    TlsMode.STRICT: SpectrumPort.STRICT,
}
_PREFACES: dict[str, SpectrumPort.Preface] = {
    ProxyProtocol.OFF: SpectrumPort.NONE,
    ProxyProtocol.V1: SpectrumPort.PROXY_V1,
    ProxyProtocol.V2: SpectrumPort.PROXY_V2,
    ProxyProtocol.SIMPLE: SpectrumPort.SIMPLE,
}


def compile_allotments(organization_id: UUID, topics: Set[str], compilation: Compilation) -> None:
    if not compilation.is_complete and SPECTRUM not in topics:
        return
    entry = SpectrumAllotments()
    for row in Allotment.objects.filter(organization_id=organization_id).order_by("first_port"):
        entry.allotments.add(first_port=row.first_port, last_port=row.last_port, udp_reply_factor=row.udp_reply_factor)
    compilation.entries[ALLOTMENTS_KEY] = Compiled(entry.SerializeToString() or None, SPECTRUM)


def compile_spectrum(zone: Zone, topics: Set[str], compilation: Compilation, *, quick: bool) -> None:
    if not compilation.is_complete:
        # The zone's own topic may mean that it has moved to another organization.
        if topics.isdisjoint({SPECTRUM, ZONE_TOPIC}):
            return
        stored = Entry.objects.filter(scope_id=zone.id, key__range=_PORT_KEYS, value__isnull=False)
        compilation.entries |= {bytes(key): Compiled(None, SPECTRUM) for key in stored.values_list("key", flat=True)}
    applications = Application.objects.filter(zone=zone, checked_for=zone.organization_id).order_by("modified_on")
    if quick and sum(len(each.ports.each) for each in applications) > QUICK_LIMIT:
        raise TooSlow
    for application in applications:
        compilation.entries.update(_port_entries(application))


def _origins(application: Application) -> list[tuple[edge_pb2.Origin, Ports]]:
    if application.origin_name:
        return [(edge_pb2.Origin(hostname=application.origin_name), Ports.read(application.origin_port))]
    return [(edge_pb2.Origin(address=each.address.packed), each.ports) for each in application.direct_origins]


def _port_entries(application: Application) -> Iterator[tuple[bytes, Compiled]]:
    origins = _origins(application)
    entry = SpectrumPort(
        application_id=application.id.bytes,
        host=application.name,
        origins=[origin for origin, _ in origins],
        tls=_TLS[application.tls],
        preface=_PREFACES[application.proxy_protocol],
        heeds_access_rules=application.ip_firewall,
    )
    for offset, port in enumerate(application.ports.each):
        for origin, (_, ports) in zip(entry.origins, origins, strict=True):
            origin.port = min(ports.first + offset, ports.last)
        key = bytes([edge_pb2.SPECTRUM_PORT, _TRANSPORTS[application.transport]]) + port.to_bytes(2)
        yield key, Compiled(entry.SerializeToString(), SPECTRUM)
