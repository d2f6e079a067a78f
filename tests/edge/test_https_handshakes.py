"""Which certificate a visitor is shown, and on what terms."""

import os
import signal
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from selvedge.contract import edge_pb2 as pb
from selvedge_deploy.ports import endpoint
from tests.edge import scopes
from tests.edge.harness import Edge
from tests.edge.http_peers import HOST, Visitor, Wire
from tests.edge.secure_proxy import SIBLING, STRANGER, TLS_1_2, TLS_1_3, SecureProxy
from tests.edge.tls_scopes import DAY, Ca, certified_zone, platform_tls, send_keyring
from tests.support.waiting import PATIENCE_SECONDS

pytest_plugins = ["tests.edge.http_fixtures"]

NEEDS_RSA = "ECDHE+aRSA+AESGCM"
ECDSA_AES_256, ECDSA_CHACHA = 0xC02C, 0xCCA9
both_versions = pytest.mark.parametrize("version", [TLS_1_2, TLS_1_3], ids=["1.2", "1.3"])


def refusal(secure, host=HOST, client=None):
    with pytest.raises(ssl.SSLError) as caught:
        secure.visit(host, client=client)
    return caught.value.reason


def openssl_client(secure, *flags, typed=b""):
    """For what Python's client cannot be made to offer."""
    command = ["openssl", "s_client", "-connect", endpoint(*secure.edge.https), "-servername", HOST, *flags]
    return subprocess.run(command, input=typed, capture_output=True, timeout=PATIENCE_SECONDS, check=False)


def start_hello(secure):
    """Sends a ClientHello, and returns the socket without waiting for the answer."""
    output = ssl.MemoryBIO()
    with pytest.raises(ssl.SSLWantReadError):
        secure.client().wrap_bio(ssl.MemoryBIO(), output, server_hostname=HOST).do_handshake()
    connection = secure.dial()
    connection.sendall(output.read())
    return connection


def session_from(secure, client):
    """In TLS 1.3 the ticket comes after the handshake, so a response must be read first."""
    visitor = secure.visit("nowhere.site.test", sni=HOST, client=client)
    assert visitor.ask().read_message().status == 404
    assert visitor.socket.session.has_ticket
    return visitor.socket.session


def resumes(secure, client, session, host=HOST):
    return secure.visit(host, client=client, session=session).socket.session_reused


def test_every_type_of_key_signs_in_both_versions_and_the_chain_is_sent(secure):
    issuer = Ca("Lower", parent=Ca("Upper", parent=secure.ca))
    for kind in ("p256", "p384", "rsa"):
        leaf = issuer.issue(HOST, kind=kind)
        secure.certify(leaf)
        for version in (TLS_1_2, TLS_1_3):
            assert secure.shown(client=secure.client(version)) == leaf.certificate


def test_ecdsa_is_preferred_and_a_client_that_needs_rsa_gets_it(secure):
    rsa, ecdsa = secure.ca.issue(HOST, kind="rsa"), secure.ca.issue(HOST)
    secure.certify(rsa, ecdsa)
    assert secure.shown() == secure.shown(client=secure.client(TLS_1_2)) == ecdsa.certificate
    assert secure.shown(client=secure.client(TLS_1_2, suites=NEEDS_RSA)) == rsa.certificate
    assert rsa.pem.encode() in openssl_client(secure, "-tls1_3", "-sigalgs", "rsa_pss_rsae_sha256").stdout
    assert rsa.pem.encode() in openssl_client(secure, "-tls1_2", "-sigalgs", "RSA+SHA256").stdout


def test_a_curve_that_the_client_lacks_is_passed_over(secure):
    p384, p256 = secure.ca.issue(HOST, kind="p384"), secure.ca.issue(HOST)
    secure.certify(p384, p256, ranks=[0, 1])
    assert secure.shown() == p384.certificate
    assert p256.pem.encode() in openssl_client(secure, "-tls1_3", "-sigalgs", "ECDSA+SHA256").stdout
    assert p256.pem.encode() in openssl_client(secure, "-tls1_2", "-groups", "P-256").stdout


def test_unexpired_comes_before_rank_and_rank_before_the_type_of_key(secure):
    expired = secure.ca.issue(HOST, starts=-3 * DAY, ends=-DAY)
    wildcard, exact = secure.ca.issue("*.site.test", kind="rsa"), secure.ca.issue(HOST)
    secure.certify(expired, wildcard, exact, ranks=[0, 1, 2])
    assert secure.shown() == wildcard.certificate


def test_an_expired_certificate_is_shown_if_there_is_no_other(secure):
    secure.certify(secure.ca.issue(HOST, starts=-3 * DAY, ends=-DAY))
    with pytest.raises(ssl.SSLCertVerificationError, match="expired"):
        secure.visit()


def test_what_an_id_names_may_change_while_connections_go_on(secure):
    old, new = secure.ca.issue(HOST), secure.ca.issue(HOST)
    new.id = old.id
    secure.certify(old)
    visitor = secure.visit()
    secure.certify(new)
    assert secure.shown() == new.certificate
    assert secure.pass_through(visitor)[1].status == 200


def test_a_name_without_a_certificate_is_shown_none(secure):
    wildcard = secure.ca.issue("*.site.test")
    secure.certify(wildcard)
    assert secure.shown(SIBLING.upper()) == wildcard.certificate
    secure.edge.push(unserved := certified_zone("other.test", secure.ca.issue(STRANGER)))
    secure.edge.push(unserved.delta(scopes.zone_entry("other.test", served=False)))
    nameless = secure.client()
    nameless.check_hostname = False
    for host in ("site.test", "deep.www.site.test", "*.site.test", "www.unknown.test", STRANGER, None):
        assert refusal(secure, host, nameless) == "TLSV1_UNRECOGNIZED_NAME", host


def test_versions_are_set_zone_by_zone(secure):
    secure.add_site(STRANGER)
    secure.configure(versions=pb.ZoneTls.ONLY_TLS_1_3)
    assert refusal(secure, client=secure.client(TLS_1_2)) == "TLSV1_ALERT_PROTOCOL_VERSION"
    assert secure.visit(STRANGER, client=secure.client(TLS_1_2)).socket.version() == "TLSv1.2"
    secure.configure(versions=pb.ZoneTls.ONLY_TLS_1_2)
    assert refusal(secure, client=secure.client(TLS_1_3)) == "TLSV1_ALERT_PROTOCOL_VERSION"
    assert secure.visit().socket.version() == "TLSv1.2"
    assert secure.visit(STRANGER).socket.version() == "TLSv1.3"


def test_nothing_is_spoken_but_ecdhe_with_aead(secure):
    secure.certify(secure.ca.issue(HOST), secure.ca.issue(HOST, kind="rsa"))
    others = secure.client(TLS_1_2, suites="ALL:!ECDHE+AESGCM:!ECDHE+CHACHA20:@SECLEVEL=0")
    assert refusal(secure, client=others) == "SSLV3_ALERT_HANDSHAKE_FAILURE"
    assert b"alert protocol version" in openssl_client(secure, "-tls1_1", "-cipher", "ALL:@SECLEVEL=0").stderr


def test_a_zone_chooses_its_cipher_suites_and_their_order(secure):
    secure.configure(cipher_suites=[ECDSA_CHACHA, ECDSA_AES_256])
    for offered, chosen in (("ECDHE", "CHACHA20-POLY1305"), ("ECDHE+AESGCM", "AES256-GCM-SHA384")):
        assert secure.visit(client=secure.client(TLS_1_2, suites=offered)).socket.cipher()[0] == f"ECDHE-ECDSA-{chosen}"
    assert refusal(secure, client=secure.client(TLS_1_2, suites="ECDHE+AES128")) == "SSLV3_ALERT_HANDSHAKE_FAILURE"


def test_http2_is_chosen_unless_the_zone_refuses_it(secure):
    client = secure.client(protocols=["http/1.1", "h2"])
    assert secure.visit(client=client).socket.selected_alpn_protocol() == "h2"
    secure.configure(refuses_http2=True)
    assert secure.visit(client=client).socket.selected_alpn_protocol() == "http/1.1"
    with pytest.raises(ssl.SSLError, match="no application protocol"):
        secure.visit(client=secure.client(protocols=["ftp"]))


def test_a_client_whose_first_key_share_is_of_no_use_is_asked_again(secure):
    result = openssl_client(secure, "-groups", "P-521:P-256", "-msg")
    assert (result.returncode, result.stdout.count(b"ClientHello")) == (0, 2)


def test_renegotiation_is_refused_and_none_can_be_spliced_in(secure):
    assert b"no renegotiation" in openssl_client(secure, "-tls1_2", typed=b"R\n").stderr
    assert b"Secure Renegotiation IS supported" in openssl_client(secure, "-tls1_2").stdout


@both_versions
def test_a_session_resumes_on_every_core_of_another_edge(secure, version, tmp_path):
    client = secure.client(version)
    session = session_from(secure, client)
    with Edge(tmp_path / "second", cores=2) as second:
        send_keyring(second)
        second.push(scopes.Scope(platform_tls(), scopes.PLATFORM_ID), secure.plain.zone_of(HOST))
        first, secure.edge = secure.edge, second
        assert all(resumes(secure, client, session) for _ in range(12))
        secure.edge = first


@both_versions
def test_a_session_ends_with_its_name_zone_policy_or_seed(secure, version):
    secure.add_site(SIBLING)
    secure.add_site(STRANGER)
    client = secure.client(version)
    session = session_from(secure, client)
    assert [resumes(secure, client, session, host) for host in (HOST, SIBLING, STRANGER)] == [True, False, False]

    secure.configure(client_certificate_hosts=[pb.ClientCertificateHost(host=HOST)])
    assert not resumes(secure, client, session)

    session = session_from(secure, client)
    assert resumes(secure, client, session)
    secure.set_platform(seeds=[(bytes(32), 0)])
    assert not resumes(secure, client, session)

    session = session_from(secure, client)
    zone = secure.plain.zone_of(HOST)
    successor = certified_zone("site.test", secure.ca.issue(HOST))
    successor.entries |= scopes.zone_entry("site.test", precedence=1)
    successor.entries[bytes([pb.ZONE_TLS])] = zone.entries[bytes([pb.ZONE_TLS])]
    secure.edge.push(successor)
    assert not resumes(secure, client, session)


@both_versions
def test_without_a_seed_handshakes_work_and_none_resumes(secure, version):
    secure.set_platform(seeds=[])
    client = secure.client(version)
    assert not resumes(secure, client, session_from(secure, client))


def test_plain_http_on_the_https_port_is_told_so(secure):
    answer = secure.plain.keep(Visitor(secure.dial(), HOST)).ask().read_message()
    assert (answer.status, answer.body) == (400, b"This port speaks HTTPS, and was sent HTTP.")


def test_a_handshake_has_a_deadline(start_proxy):
    secure = SecureProxy(start_proxy(handshake=0.2))
    silent, stalled = secure.dial(), start_hello(secure)
    assert silent.recv(1) == b""
    while stalled.recv(1 << 16):
        pass


def test_unfinished_handshakes_give_way_at_the_limit_on_connections(start_proxy):
    secure = SecureProxy(start_proxy(limits=["connections=2"], handshake=600))
    oldest = secure.plain.keep(Wire(secure.dial()))
    assert start_hello(secure).recv(1)
    assert secure.pass_through(secure.visit())[1].status == 200
    assert oldest.is_closed()


def test_a_stuck_keyholder_holds_up_nothing_but_new_handshakes(secure):
    established = secure.visit()
    assert secure.pass_through(established)[1].status == 200
    keyholder = secure.edge.children()["keyholder-0"]
    os.kill(keyholder, signal.SIGSTOP)
    try:
        waiting, leaving = start_hello(secure), Wire(start_hello(secure))
        assert secure.pass_through(established)[1].status == 200
        leaving.reset()
        assert secure.pass_through(established)[1].status == 200
    finally:
        os.kill(keyholder, signal.SIGCONT)
    assert waiting.recv(1) == b"\x16"


def test_a_client_that_asks_for_small_records_gets_a_whole_download(secure):
    body = bytes(range(256)) * 1000
    command = ["openssl", "s_client", "-connect", endpoint(*secure.edge.https), "-servername", HOST]
    command += ["-maxfraglen", "512", "-quiet"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as client:
        client.stdin.write(f"GET / HTTP/1.0\r\nHost: {HOST}\r\n\r\n".encode())
        client.stdin.flush()
        with ThreadPoolExecutor() as pool:
            pool.submit(secure.origin.take_request().respond, body)
            assert client.communicate(timeout=PATIENCE_SECONDS)[0].endswith(body)
