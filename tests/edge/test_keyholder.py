"""Signing in another process, and what becomes of handshakes when that process fails."""

import os
import signal
import socket
import ssl
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import pytest

from selvedge_deploy.ports import endpoint
from tests.edge.http_peers import HOST, Wire
from tests.edge.tls_origins import PUBLIC_CA, PULL_CA, VISITORS_CA
from tests.edge.tls_scopes import certificate, certified, zone_tls
from tests.support.waiting import PATIENCE_SECONDS, wait_for


@contextmanager
def frozen(*pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)


def say_hello(site, count):
    """Connections on which the server has read the ClientHello. Their handshakes cannot end without a signature."""
    context = ssl.create_default_context(cadata=VISITORS_CA.pem)
    connections = []
    for _ in range(count):
        plain = socket.create_connection(site.edge.https)
        connection = context.wrap_socket(plain, server_hostname=HOST, do_handshake_on_connect=False)
        connection.setblocking(False)
        with suppress(ssl.SSLWantReadError):
            connection.do_handshake()
        connection.settimeout(PATIENCE_SECONDS)
        connections.append(connection)
    assert site.edge.ask("nowhere.test", tcp=True)
    return connections


def keyholder_of(site):
    site.visit()
    return site.edge.children()["keyholder-0"]


@pytest.mark.parametrize(
    ("kind", "schemes"),
    [
        ("p256", {"-tls1_3": ["ECDSA+SHA256"], "-tls1_2": ["ECDSA+SHA256", "ECDSA+SHA512"]}),
        ("p384", {"-tls1_3": ["ECDSA+SHA384"], "-tls1_2": ["ECDSA+SHA256"]}),
        (
            "rsa",
            {
                "-tls1_3": ["RSA-PSS+SHA256", "RSA-PSS+SHA512"],
                "-tls1_2": ["RSA-PSS+SHA384", "RSA+SHA256", "RSA+SHA512"],
            },
        ),
        ("rsa2049", {"-tls1_3": ["RSA-PSS+SHA256"]}),
    ],
)
def test_every_scheme_of_signature_works(secure_site, kind, schemes):
    leaf = VISITORS_CA.issue("*.site.test", kind=kind)
    secure_site.change(certified(secure_site.zone.id, leaf))
    for version, names in schemes.items():
        for name in names:
            command = ["openssl", "s_client", "-connect", endpoint(*secure_site.edge.https), "-servername", HOST]
            result = subprocess.run(
                [*command, version, "-sigalgs", name],
                input="",
                capture_output=True,
                text=True,
                timeout=PATIENCE_SECONDS,
                check=False,
            )
            assert result.returncode == 0, (version, name, result.stderr)
            assert leaf.pem in result.stdout


def test_server_goes_on_while_handshakes_wait_and_a_new_keyholder_finishes_them(secure_site):
    visitor, link = secure_site.visit(), secure_site.fetch()
    keyholder = keyholder_of(secure_site)
    with frozen(keyholder):
        waiting = say_hello(secure_site, 3)
        visitor.ask()
        link.read_message()
        link.respond()
        assert visitor.read_message().status == 200
        os.kill(keyholder, signal.SIGKILL)
    for connection in waiting:
        with connection:
            connection.do_handshake()


def test_visitors_may_leave_while_their_handshakes_wait(secure_site):
    with frozen(keyholder_of(secure_site)):
        waiting = say_hello(secure_site, 80)
        for connection in waiting[:-2]:
            Wire(connection).reset()
    for connection in waiting[-2:]:
        with connection:
            connection.do_handshake()
    secure_site.fetch()


def test_frozen_keyholder_fails_handshakes_and_pulls_until_it_is_replaced(secure_site):
    pull = PULL_CA.issue("pull.test", client=True)
    secure_site.change(certificate(secure_site.zone.id, pull) | zone_tls(mode="FULL", origin_pull_certificate=pull.id))
    secure_site.origin.show(PUBLIC_CA.issue(HOST), clients=PULL_CA)
    edge, visitor, keyholder = secure_site.edge, secure_site.visit(), keyholder_of(secure_site)
    with ExitStack() as cleanup:
        cleanup.enter_context(frozen(keyholder))
        with frozen(edge.pid):
            [waiting] = say_hello(secure_site, 1)
            visitor.ask()
            with pytest.raises((ssl.SSLError, ConnectionError)):
                secure_site.origin.accept()
            assert visitor.read_message().status == 503
            with waiting, pytest.raises(ssl.SSLError, match="INTERNAL_ERROR"):
                waiting.do_handshake()
        wait_for(lambda: f"keyholder-0 (pid {keyholder}) does not answer" in edge.log)
        secure_site.fetch()
