"""Every server here, and the resolver, is the test's own and on loopback."""

import socket
from contextlib import ExitStack

import pytest

from tests.support.certificates import authority, leaf, server_context
from tests.support.resolver import Resolver
from tests.support.web import serving


def hello(request):
    return 200, {}, b"hello"


def to_https(request):
    return 301, {"Location": f"https://{request.headers['Host']}{request.path}"}, b""


def signed_by(issuer, host, **options):
    """A server's context."""
    holder = leaf(host, issuer=issuer, **options)
    return server_context(holder.pem, holder.key)


class Site:
    def __init__(self, member, name, servers, closed_port, **fields):
        self.member, self._servers, self.closed_port = member, servers, closed_port
        self.zone = member.call("POST", "/zones", {"name": name, **fields})
        self.path = f"/zones/{self.zone['id']}"

    def add(self, name, rtype, content, **fields):
        self.member.call(
            "POST", f"{self.path}/dns_records", {"name": name, "type": rtype, "content": content, **fields}
        )

    def serve(self, answer, tls=None):
        return self._servers.enter_context(serving(answer, tls))

    def proxy(self, name, *, http=hello, https=hello, tls=None, rtype="A", content="127.0.0.1"):
        """Without `http` or `tls`, that port is closed."""
        ports = {
            "origin_port": self.serve(http) if http else self.closed_port,
            "origin_tls_port": self.serve(https, tls) if tls else self.closed_port,
        }
        self.add(name, rtype, content, proxied=True, settings=ports)

    def probe(self):
        return self.member.get(f"{self.path}/ssl/origin_probe")


@pytest.fixture
def public_ca(tmp_path, monkeypatch):
    ca, roots = authority("Public CA"), tmp_path / "roots.pem"
    roots.write_text(ca.pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(roots))
    return ca


@pytest.fixture
def site_of(owner, public_ca):
    with ExitStack() as servers, socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield lambda name, **fields: Site(owner, name, servers, unheard.getsockname()[1], **fields)


@pytest.fixture
def site(site_of):
    return site_of("shop.test")


@pytest.fixture
def resolver(settings):
    with Resolver() as running:
        settings.RESOLVER = running.host, running.port
        yield running
