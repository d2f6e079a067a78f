"""A running edge whose one site has a certificate."""

import socket
import ssl
from contextlib import closing

from cryptography import x509

from tests.edge import scopes
from tests.edge.http2_peers import Http2Visitor
from tests.edge.http_peers import HOST, Visitor
from tests.edge.tls_scopes import Ca, certified, platform_tls, send_keyring, zone_tls
from tests.support.waiting import PATIENCE_SECONDS

TLS_1_2, TLS_1_3 = ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3
SIBLING = "shop.site.test"
STRANGER = "www.other.test"


class SecureProxy:
    def __init__(self, proxy):
        self.plain, self.edge, self.origin = proxy, proxy.edge, proxy.origin
        self.ca = Ca()
        send_keyring(self.edge)
        self.set_platform()
        self.add_site(HOST)

    def set_platform(self, **fields):
        platform = scopes.platform(allowed=["127.0.0.0/8"])
        platform.entries |= platform_tls(**fields)
        self.edge.push(platform)

    def add_site(self, host):
        self.plain.route(self.origin.record, host=host)
        self.certify(self.ca.issue(host), host=host)

    def change(self, entries, host=HOST):
        self.edge.push(self.plain.zone_of(host).delta(entries))

    def certify(self, *leaves, ranks=None, host=HOST):
        self.change(certified(self.plain.zone_of(host).id, *leaves, ranks=ranks), host)

    def configure(self, **settings):
        self.change(zone_tls(**settings))

    def client(self, version=None, *, suites=None, protocols=(), identity=None):
        context = ssl.create_default_context(cadata=self.ca.pem)
        if version:
            context.minimum_version = context.maximum_version = version
        if suites:
            context.set_ciphers(suites)
        if protocols:
            context.set_alpn_protocols(protocols)
        if identity:
            context.load_cert_chain(identity.save(self.edge.folder))
        return context

    def dial(self):
        return self.plain.keep(socket.create_connection(self.edge.https, PATIENCE_SECONDS))

    def visit(self, host=HOST, *, sni=None, client=None, session=None):
        connection = (client or self.client()).wrap_socket(
            self.dial(), server_hostname=sni or host, session=session, suppress_ragged_eofs=False
        )
        return self.plain.keep(Visitor(connection, host))

    def visit_over_http2(self, host=HOST, **options):
        connection = self.client(protocols=["h2"], **options).wrap_socket(self.dial(), server_hostname=host)
        return self.plain.keep(Http2Visitor(connection, host))

    def shown(self, host=HOST, client=None):
        with closing(self.visit(host, client=client)) as visitor:
            return x509.load_der_x509_certificate(visitor.socket.getpeercert(binary_form=True))

    def pass_through(self, visitor, *fields, answer=(), status="200 OK", **request):
        """Returns the request as the origin got it, and the response as the visitor did."""
        visitor.ask(*fields, **request)
        with closing(self.origin.accept()) as link:
            received = link.read_message()
            link.respond(b"origin", "Connection: close", *answer, line=f"HTTP/1.1 {status}")
            return received, visitor.read_message()
