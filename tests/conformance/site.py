"""An edge with one site, which has an ECDSA and an RSA certificate. Its settings are the defaults, but for HSTS."""

import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.edge import scopes, tls_scopes
from tests.edge.harness import LOOPBACK, Edge
from tests.edge.http_peers import HOST, OK, Origin, Wire, head

PAGE = b"<!doctype html><title>A site</title>"


@dataclass
class Site:
    host: str
    port: int
    ca_file: Path


@contextmanager
def serving(folder):
    root = tls_scopes.Ca("Root")
    issuer = tls_scopes.Ca("Issuer", root)
    leaves = [issuer.issue(HOST, kind=kind, ends=89 * tls_scopes.DAY) for kind in ("p256", "rsa")]
    (ca_file := folder / "root.pem").write_text(root.pem)
    with closing(Origin().listen()) as origin, Edge(folder, addresses=[LOOPBACK]) as edge:
        threading.Thread(target=_accept_all, args=[origin], daemon=True).start()
        tls_scopes.send_keyring(edge)
        platform = scopes.platform(allowed=[f"{LOOPBACK}/32"])
        platform.entries |= tls_scopes.platform_tls()
        # testssl.sh counts a page without any security header as a medium finding, whatever the TLS.
        headers = {"hsts": "max-age=31536000", "nosniff": True}
        entries = scopes.proxied(HOST, origin.record)
        edge.push(platform, tls_scopes.certified_zone("site.test", *leaves, entries=entries, **headers))
        processes = edge.children()
        yield Site(HOST, edge.https[1], ca_file)
        assert edge.children() == processes, f"a process of the edge died:\n{edge.log}"


def _accept_all(origin):
    origin.socket.settimeout(None)
    with suppress(OSError):
        while True:
            threading.Thread(target=_answer_all, args=[Wire(origin.socket.accept()[0])], daemon=True).start()


def _answer_all(link):
    with suppress(OSError, AssertionError, ValueError), closing(link):
        while True:
            body = b"" if link.read_message().line.startswith("HEAD ") else PAGE
            link.send(head(OK, "Content-Type: text/html", f"Content-Length: {len(PAGE)}") + body)
