"""A site whose visitors and origin both speak TLS, on sockets that a test drives step by step."""

import socket
import ssl
import subprocess
from contextlib import ExitStack, closing, contextmanager, suppress

from selvedge.contract import edge_pb2 as pb
from selvedge_deploy.ports import endpoint
from tests.edge import scopes, tls_scopes
from tests.edge.harness import LOOPBACK, Edge, free_port
from tests.edge.http_peers import HOST, Origin, Visitor, Wire
from tests.edge.tls_scopes import Ca
from tests.support.waiting import PATIENCE_SECONDS

VISITORS_CA, PUBLIC_CA, ORIGIN_CA, PULL_CA = (Ca(name) for name in ("Visitors", "Public", "Origins", "Pulls"))


class TlsOrigin(Origin):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.record = pb.Origin(address=socket.inet_aton(LOOPBACK), port=self.port, tls_port=self.port)
        self.names = []
        self.listen().show(PUBLIC_CA.issue(HOST))

    def show(self, leaf, *, clients=None, version=ssl.TLSVersion.TLSv1_3):
        """`clients` is the authority whose certificate it demands."""
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.set_ciphers("DEFAULT:@SECLEVEL=1")
        self.context.maximum_version = version
        self.context.load_cert_chain(leaf.save(self.folder))
        self.context.sni_callback = lambda _socket, name, _context: self.names.append(name)
        if clients:
            self.context.verify_mode = ssl.CERT_REQUIRED
            self.context.load_verify_locations(cadata=clients.pem)

    def accept_plainly(self):
        return super().accept()

    def accept(self):
        connection = self.socket.accept()[0]
        connection.settimeout(PATIENCE_SECONDS)
        self.links.append(Wire(self.context.wrap_socket(connection, server_side=True)))
        return self.links[-1]


class SecureSite:
    """Proxies every name below `apex` to one origin."""

    def __init__(self, edge, platform, cleanup, apex="site.test", origin=None):
        self.edge, self.platform, self._cleanup = edge, platform, cleanup
        self.origin = origin or cleanup.enter_context(closing(TlsOrigin(edge.folder)))
        self.leaves = [VISITORS_CA.issue(f"*.{apex}", kind=kind) for kind in ("p256", "rsa")]
        routes = scopes.proxied(f"*.{apex}", self.origin.record)
        self.zone = tls_scopes.certified_zone(apex, *self.leaves, entries=routes, mode=pb.ZoneTls.FULL)
        edge.push(self.zone)

    def neighbour(self, apex):
        return SecureSite(self.edge, self.platform, self._cleanup, apex, self.origin)

    def change(self, entries):
        self.edge.push(self.zone.delta(entries))

    def set(self, **settings):
        self.change(tls_scopes.zone_tls(**settings))

    def visit(self, host=HOST, *, context=None):
        context = context or ssl.create_default_context(cadata=VISITORS_CA.pem)
        connection = context.wrap_socket(
            socket.create_connection(self.edge.https, PATIENCE_SECONDS), server_hostname=host
        )
        return self._cleanup.enter_context(closing(Visitor(connection, host)))

    def fetch(self, host=HOST, *, link=None):
        """Has the origin answer a request, on a new connection unless one is given, and returns that."""
        visitor = self.visit(host).ask()
        link = link or self.origin.accept()
        link.read_message()
        link.respond()
        assert visitor.read_message().body == b"origin"
        return link

    def failure(self, host=HOST):
        """The edge's own answer to a request whose handshake with the origin fails."""
        visitor = self.visit(host).ask()
        with suppress(ssl.SSLError, ConnectionError):
            self.origin.accept()
        return visitor.read_message()


@contextmanager
def openssl_origin(site, *flags):
    """`openssl s_server` as the origin, for what Python's TLS cannot do."""
    port = free_port()
    site.change(scopes.proxied(HOST, pb.Origin(address=socket.inet_aton(LOOPBACK), port=port, tls_port=port)))
    pem = PUBLIC_CA.issue(HOST, kind="rsa").save(site.edge.folder)
    command = ["openssl", "s_server", "-accept", endpoint(LOOPBACK, port), "-cert", pem, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as origin:
        try:
            assert b"ACCEPT\n" in origin.stdout
            yield origin
        finally:
            origin.kill()


@contextmanager
def serve_securely(folder, flags):
    """The server must survive what is done with the site."""
    roots = folder / "roots.pem"
    roots.write_bytes(f"\ufeff{PUBLIC_CA.pem}# A comment\n{Ca('Another').pem}".replace("\n", "\r\n").encode())
    with Edge(folder, flags=["--origin-roots", roots, *flags]) as edge, ExitStack() as cleanup:
        tls_scopes.send_keyring(edge)
        platform = scopes.platform(allowed=["127.0.0.0/8"])
        platform.entries |= tls_scopes.platform_tls(origin_authorities=[ORIGIN_CA.der])
        edge.push(platform)
        assert edge.ask("nowhere.test")
        server = edge.children()["server-0"]
        yield SecureSite(edge, platform, cleanup)
        assert edge.ask("nowhere.test")
        assert edge.children()["server-0"] == server, edge.log
