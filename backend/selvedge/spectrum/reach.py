"""What keeps a saved application from being reached, which no receipt shows."""

from collections.abc import Iterable, Iterator
from uuid import UUID

from selvedge.api.envelope import Message
from selvedge.fleet.models import Edge
from selvedge.outbound.guard import Guard
from selvedge.spectrum.checks import ports_beyond
from selvedge.spectrum.models import Allotment, Application, EdgePorts
from selvedge.spectrum.ports import Ports, as_ranges, listing
from selvedge.zones.models import Zone

NOT_REACHED = 1360
MAX_NAMED = 5


def as_warnings(problems: Iterable[str]) -> list[Message]:
    return [{"code": NOT_REACHED, "message": problem} for problem in problems]


def note_listening(edge_id: UUID, ports: Iterable[int]) -> None:
    EdgePorts.objects.update_or_create(edge_id=edge_id, defaults={"ports": sorted(set(ports))})


def _first_few(ranges: list[Ports]) -> str:
    return listing(ranges[:MAX_NAMED]) + (" and more" if len(ranges) > MAX_NAMED else "")


class Listeners:
    def __init__(self) -> None:
        edges = Edge.objects.order_by("name").values_list("name", "spectrum__ports")
        self._edges_by_ports: dict[frozenset[int], list[str]] = {}
        for name, ports in edges:
            self._edges_by_ports.setdefault(frozenset(ports or ()), []).append(name)

    def gaps(self, wanted: Ports) -> Iterator[str]:
        for ports, names in self._edges_by_ports.items():
            if missing := as_ranges(port for port in wanted.each if port not in ports):
                more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
                verb = "does" if len(names) == 1 else "do"
                yield f"{', '.join(names[:MAX_NAMED])}{more} {verb} not listen on {_first_few(missing)}."


class Reach:
    """Makes its queries once, for any number of a zone's applications."""

    def __init__(self, zone: Zone) -> None:
        self._zone = zone
        self._allotments = list(Allotment.objects.filter(organization_id=zone.organization_id))
        self._listeners = Listeners()
        self._guard = Guard.of(zone.organization)

    def problems(self, application: Application) -> Iterator[str]:
        if not self._zone.is_served:
            yield "The zone is not served."
        if missing := ports_beyond(application.ports, self._allotments):
            yield f"{_first_few(missing)} is not allotted to this organization, so it is not served."
        elif application.checked_for != self._zone.organization_id:
            yield "It came with the zone from another organization, and is not served until it is saved again."
        yield from self._listeners.gaps(application.ports)
        for origin in application.direct_origins:
            reserved = (port for port in self._guard.reserved_ports if port in origin.ports.each)
            if not all(self._guard.allows(origin.address, port) for port in (origin.ports.first, *reserved)):
                yield f"Edges do not connect to {origin}, which is private or the platform's own."
