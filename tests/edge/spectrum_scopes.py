"""Spectrum's entries as the workers would send them, and an edge that listens on two ports for them."""

import os
import socket
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from selvedge.contract import edge_pb2
from selvedge.contract import spectrum_pb2 as pb
from selvedge_deploy.ports import endpoint, family_of, loopback_addresses
from tests.edge import scopes
from tests.edge.harness import LOOPBACK, Edge, free_port
from tests.support.resolver import Resolver
from tests.support.waiting import PATIENCE_SECONDS, wait_for

TCP, UDP = socket.IPPROTO_TCP, socket.IPPROTO_UDP
HOST = "service.site.test"
APPLICATION_ID = b"an application.."
Port = pb.SpectrumPort


def port_key(transport, port):
    return bytes([edge_pb2.SPECTRUM_PORT, transport]) + port.to_bytes(2)


def port_entry(transport, port, *origins, **fields):
    """Each origin is a host and a port."""
    listed = [scopes.origin(*origin[:2]) for origin in origins]
    message = Port(**{"application_id": APPLICATION_ID, "host": HOST, "origins": listed, **fields})
    return {port_key(transport, port): message.SerializeToString()}


def allotments(*ports, factor=10):
    ranges = [pb.SpectrumAllotment(first_port=port, last_port=port, udp_reply_factor=factor) for port in ports]
    return {bytes([edge_pb2.SPECTRUM_ALLOTMENTS]): pb.SpectrumAllotments(allotments=ranges).SerializeToString()}


class Services:
    """One zone, whose organization is allotted both ports and may reach loopback."""

    def __init__(self, edge, ports, resolver, cleanup, apex="site.test"):
        self.edge, self.resolver, self.keep = edge, resolver, cleanup.enter_context
        self.port, self.other_port = ports
        self.organization = scopes.organization(allowed=["127.0.0.0/8"])
        self.organization.entries |= allotments(*ports)
        self.zone = scopes.zone(apex)
        edge.push(scopes.platform(own_ranges=["127.0.0.0/8"]), self.organization, self.zone)

    def change(self, entries):
        self.edge.push(self.zone.delta(entries))

    def origin(self, transport=TCP):
        if transport == UDP:
            return self.datagrams(LOOPBACK)
        listening = self.keep(socket.create_server((LOOPBACK, 0)))
        listening.settimeout(PATIENCE_SECONDS)
        return listening

    def serve(self, transport=TCP, *, port=None, **fields):
        """Returns the new origin."""
        origin = self.origin(transport)
        self.change(port_entry(transport, port or self.port, origin.getsockname(), **fields))
        return origin

    def datagrams(self, source=LOOPBACK, port=0):
        peer = self.keep(socket.socket(family_of(source), socket.SOCK_DGRAM))
        peer.bind((source, port))
        peer.settimeout(PATIENCE_SECONDS)
        return peer

    def dial(self, port=None, *, source=LOOPBACK):
        address = (source if ":" in source else LOOPBACK, port or self.port)
        return self.keep(socket.create_connection(address, PATIENCE_SECONDS, (source, 0)))

    def accept(self, origin):
        link = self.keep(origin.accept()[0])
        link.settimeout(PATIENCE_SECONDS)
        return link

    def connect(self, origin, port=None, **options):
        """Both ends of a connection through the edge."""
        return self.dial(port, **options), self.accept(origin)

    def refuses(self, port=None, **options):
        try:
            return is_reset(self.dial(port, **options))
        except ConnectionResetError:
            return True


def is_reset(connection):
    try:
        connection.recv(1)
    except ConnectionResetError:
        return True
    return False


def read_to_end(connection):
    return b"".join(iter(lambda: connection.recv(1 << 20), b""))


def carries(one, other):
    one.sendall(b"?")
    other.sendall(b"!")
    return (one.recv(1), other.recv(1)) == (b"!", b"?")


@contextmanager
def serving(folder, *flags):
    """It also shows that the server survives, and lets go of each TCP connection once the peers have left."""
    ports = free_port(), free_port()
    listeners = [f"--spectrum={endpoint(address, port)}" for address in loopback_addresses() for port in ports]
    with Resolver() as resolver, Edge(folder, flags=[*listeners, *flags], resolver=resolver.address) as edge:
        assert edge.ask("nowhere.test")
        server = edge.children()["server-0"]
        before = _tcp_sockets(server)
        with ExitStack() as cleanup:
            yield Services(edge, ports, resolver, cleanup)
        assert edge.children().get("server-0") == server, edge.log
        wait_for(lambda: _tcp_sockets(server) == before)


def _tcp_sockets(pid):
    found = set()
    for path in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(OSError):
            if os.getxattr(path, "system.sockprotoname").startswith(b"TCP"):
                found.add(path.name)
    return found
