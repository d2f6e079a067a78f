"""The proxy of http_fixtures with a certificate for its site, and visitors that speak HTTP/2 to it."""

import socket
import ssl
from contextlib import ExitStack, closing

import pytest

from tests.edge import tls_scopes
from tests.edge.harness import Edge
from tests.edge.http2_peers import Http2Visitor
from tests.edge.http_fixtures import Proxy
from tests.edge.http_peers import HOST
from tests.support.resolver import Resolver


class Http2Proxy:
    def __init__(self, proxy, cleanup):
        self.edge, self.origin, self.plain, self._cleanup = proxy.edge, proxy.origin, proxy, cleanup
        authority = tls_scopes.Ca()
        tls_scopes.send_keyring(proxy.edge)
        zone = proxy.zone_of(HOST)
        proxy.edge.push(zone.delta(tls_scopes.certified(zone.id, authority.issue("*.site.test"))))
        self._context = ssl.create_default_context(cadata=authority.pem)
        self._context.set_alpn_protocols(["h2"])

    def connect(self):
        connection = self._context.wrap_socket(socket.create_connection(self.edge.https), server_hostname=HOST)
        assert self._cleanup.enter_context(connection).selected_alpn_protocol() == "h2"
        return connection

    def visit(self, **options):
        return self._cleanup.enter_context(closing(Http2Visitor(self.connect(), HOST, **options)))


@pytest.fixture
def start_http2(start_proxy):
    with ExitStack() as cleanup:
        yield lambda **options: Http2Proxy(start_proxy(**options), cleanup)


@pytest.fixture
def http2(start_http2):
    return start_http2()


@pytest.fixture
def stoppable_http2(tmp_path):
    """Unlike the others, it need not be running when the test ends."""
    with Resolver() as resolver, Edge(tmp_path) as edge, ExitStack() as peers:
        yield Http2Proxy(Proxy(edge, resolver, peers), peers)
