"""Every server here, and the resolver, is the test's own and on loopback."""

import socket
import ssl
from contextlib import ExitStack
from datetime import timedelta
from uuid import uuid4

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from selvedge.tls.signing import common_name, make_leaf, make_root
from tests.support.resolver import Resolver
from tests.support.web import serving

DAY = timedelta(days=1)


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


def hello(request):
    return 200, {}, b"hello"


def to_https(request):
    return 301, {"Location": f"https://{request.headers['Host']}{request.path}"}, b""


class Ca:
    def __init__(self, folder):
        self.folder, self.key = folder, new_key()
        self.root = make_root(uuid4().hex, self.key, DAY)
        self.file = folder / f"{uuid4()}.pem"
        self.file.write_bytes(self.root.public_bytes(Encoding.PEM))

    def server(self, *hosts, lifetime=DAY):
        key, subject = new_key(), common_name("origin")
        leaf = make_leaf(
            self.root, self.key, key.public_key(), subject=subject, hosts=hosts, lifetime=lifetime, is_for_clients=False
        )
        return server_context(self.folder, leaf.public_bytes(Encoding.PEM), key)


def server_context(folder, certificate, key):
    file = folder / f"{uuid4()}.pem"
    file.write_bytes(certificate + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context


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
    ca = Ca(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(ca.file))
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
