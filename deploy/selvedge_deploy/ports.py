"""Where a local stack is found: its zone, and its addresses and ports on loopback."""

import errno
import socket
from dataclasses import dataclass
from functools import cache

from selvedge_deploy.errors import StackError

PLATFORM_ZONE = "selvedge.localhost"
MOST_EDGES = 16
API, DEMO_ORIGIN, SMTP, CONTROL, DNS, HTTP, HTTPS = 0, 1, 2, 20, 53, 80, 443
SPECTRUM, SPECTRUM_PORTS = 260, 10
HIGHEST_BASE = 65535 - (HTTPS + MOST_EDGES - 1)


@dataclass(frozen=True)
class EdgePorts:
    control: int
    dns: int
    http: int
    https: int
    # A service has one port on every edge, so each edge has an address of its own for these.
    spectrum: range
    spectrum_addresses: tuple[str, ...]

    @property
    def all(self) -> list[int]:
        return [self.control, self.dns, self.http, self.https, *self.spectrum]


@dataclass(frozen=True)
class Ports:
    api: int
    smtp: int
    demo_origin: int | None
    edges: dict[str, EdgePorts]

    @classmethod
    def plan(cls, base: int, edges: int, *, demo: bool) -> "Ports":
        """Each edge's ports are one higher than those of the edge before it."""
        return cls(
            api=base + API,
            smtp=base + SMTP,
            demo_origin=base + DEMO_ORIGIN if demo else None,
            edges={
                f"edge-{index + 1}": EdgePorts(
                    base + CONTROL + index,
                    base + DNS + index,
                    base + HTTP + index,
                    base + HTTPS + index,
                    spectrum=range(base + SPECTRUM, base + SPECTRUM + SPECTRUM_PORTS),
                    spectrum_addresses=(f"127.0.0.{index + 1}",) if index else loopback_addresses(),
                )
                for index in range(edges)
            },
        )

    @property
    def first_edge(self) -> EdgePorts:
        return self.edges["edge-1"]

    @property
    def reserved(self) -> list[int]:
        """The ports that no record may name as its origin."""
        return sorted({self.api, self.smtp, *(port for edge in self.edges.values() for port in edge.all)})

    def refuse_busy(self) -> None:
        """Edges bind with SO_REUSEPORT, so without this check they would quietly share another stack's queries."""
        _refuse_busy(self.api, "the API")
        _refuse_busy(self.smtp, "the mailbox")
        if self.demo_origin:
            _refuse_busy(self.demo_origin, "the demo site's origin")
        for name, edge in self.edges.items():
            _refuse_busy(edge.control, f"{name}'s control")
            _refuse_busy(edge.dns, f"{name}'s DNS")
            _refuse_busy(edge.dns, f"{name}'s DNS", socket.SOCK_DGRAM)
            _refuse_busy(edge.http, f"{name}'s HTTP")
            _refuse_busy(edge.https, f"{name}'s HTTPS")
        for port in self.first_edge.spectrum:
            _refuse_busy(port, "Spectrum")
            _refuse_busy(port, "Spectrum", socket.SOCK_DGRAM)


@cache
def loopback_addresses() -> tuple[str, ...]:
    try:
        with socket.socket(socket.AF_INET6) as probe:
            probe.bind(("::1", 0))
    except OSError:
        return ("127.0.0.1",)
    return ("127.0.0.1", "::1")


def endpoint(address: str, port: int) -> str:
    return f"[{address}]:{port}" if ":" in address else f"{address}:{port}"


def family_of(address: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in address else socket.AF_INET


def _refuse_busy(port: int, purpose: str, kind: socket.SocketKind = socket.SOCK_STREAM) -> None:
    for address in loopback_addresses():
        with socket.socket(family_of(address), kind) as probe:
            # Connections of the last run may linger in TIME_WAIT, and are in nobody's way.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, kind == socket.SOCK_STREAM)
            try:
                probe.bind((address, port))
            except OSError as error:
                cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
                raise StackError(
                    f"Port {port}, for {purpose}, {cause}. Choose other ports with --port-base, "
                    'as in: selvedge up --port-base 9000, or make up ARGS="--port-base 9000"'
                ) from None
