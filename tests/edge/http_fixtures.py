"""A running edge that may reach loopback origins, with one site on it."""

import socket
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.edge import scopes
from tests.edge.harness import LOOPBACK, Edge
from tests.edge.http_peers import HOST, Origin, Visitor
from tests.support.resolver import Resolver
from tests.support.waiting import wait_for


class Proxy:
    def __init__(self, edge, resolver, cleanup):
        self.edge, self.resolver, self._cleanup = edge, resolver, cleanup
        self._zones = {}
        self.server_pid = edge.children()["server-0"]
        edge.push(scopes.platform(allowed=["127.0.0.0/8", "::1/128"]))
        self.origin = self.add_origin().listen()
        self.route(self.origin.record)

    def keep(self, peer):
        """Until the test ends."""
        return self._cleanup.enter_context(closing(peer))

    def add_origin(self, *address):
        return self.keep(Origin(*address))

    def zone_of(self, host):
        """Its parent is the host's zone."""
        apex = host.partition(".")[2]
        return self._zones.setdefault(apex, scopes.zone(apex))

    def route(self, *origins, host=HOST):
        zone = self.zone_of(host)
        zone.delta(scopes.proxied(host, *origins))
        self.edge.push(zone)

    def visit(self, host=HOST, *, source=LOOPBACK, receive_buffer=None):
        connection = socket.socket()
        if receive_buffer:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        connection.bind((source, 0))
        connection.connect(self.edge.http)
        return self.keep(Visitor(connection, host))

    def begin(self, *fields, **request):
        """Returns a new visitor, and the new connection on which the origin has read that visitor's head."""
        return self.visit().ask(*fields, **request), self.origin.take_request()

    def status(self, *fields, host=HOST):
        """Of a request that the edge answers by itself."""
        return self.visit(host).ask(*fields).read_message().status

    def descriptors(self):
        return {int(path.name) for path in Path(f"/proc/{self.server_pid}/fd").iterdir()}


@pytest.fixture
def start_proxy(tmp_path):
    """Every test also shows that the server survives it, and lets go of each socket once the peers have left."""
    with ExitStack() as servers, ExitStack() as peers:

        def start(*, limits=(), prefix=(), flags=(), **timeouts):
            flags = [*flags, *(f"--http-timeout={name}={seconds}" for name, seconds in timeouts.items())]
            flags += [f"--http-limit={limit}" for limit in limits]
            resolver = servers.enter_context(Resolver())
            edge = servers.enter_context(Edge(tmp_path, flags=flags, resolver=resolver.address, prefix=prefix))
            assert edge.ask("nowhere.test")
            proxy = Proxy(edge, resolver, peers)
            servers.callback(_check_health, proxy, proxy.descriptors())
            return proxy

        yield start


@pytest.fixture
def proxy(start_proxy):
    return start_proxy()


def _check_health(proxy, descriptors):
    assert proxy.edge.children().get("server-0") == proxy.server_pid, proxy.edge.log
    wait_for(lambda: proxy.descriptors() == descriptors)
    assert proxy.edge.children().get("server-0") == proxy.server_pid, proxy.edge.log
