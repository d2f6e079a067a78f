"""TLS from the edge to origins: the modes, what strict trusts, which connections are shared, and origin pulls."""

import random
import socket
import ssl
import threading
from contextlib import closing
from datetime import timedelta

import pytest

from selvedge.contract import edge_pb2 as pb
from tests.edge import scopes
from tests.edge.harness import LOOPBACK
from tests.edge.http_peers import HOST, OK, WEBSOCKET, Visitor, complete, head
from tests.edge.tls_origins import ORIGIN_CA, PUBLIC_CA, PULL_CA, TlsOrigin, openssl_origin
from tests.edge.tls_scopes import DAY, Ca, Leaf, certificate, issued, platform_tls, zone_tls
from tests.support.waiting import wait_for

FULL, STRICT = pb.ZoneTls.FULL, pb.ZoneTls.STRICT
VERSIONS = [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3]


@pytest.fixture
def site(secure_site):
    return secure_site


def assert_explained(response, status, cause):
    assert response.status == status
    assert cause in response.body.decode()


def without_issuers(leaf):
    return Leaf(leaf.certificate, leaf.key)


def test_full_takes_any_certificate_and_names_the_host(site):
    site.origin.show(Ca("Nobody").issue("other.test", kind="rsa1024", starts=-2 * DAY, ends=-DAY))
    site.fetch(link=site.fetch())
    assert site.origin.names == [HOST]


def test_flexible_mode_and_plain_visitors_use_the_plain_port(site):
    with closing(TlsOrigin(site.edge.folder)) as plain:
        record = pb.Origin(address=socket.inet_aton(LOOPBACK), port=plain.port, tls_port=site.origin.port)
        site.change(scopes.proxied(HOST, record))
        site.fetch()
        with closing(Visitor(socket.create_connection(site.edge.http), HOST)) as visitor:
            visitor.ask()
            complete(visitor, link := plain.accept_plainly())
        site.set(mode=pb.ZoneTls.FLEXIBLE)
        assert complete(site.visit().ask(), link)["X-Forwarded-Proto"] == "https"


def test_tls_port_is_judged_as_any_other(site):
    site.change(scopes.proxied(HOST, pb.Origin(address=socket.inet_aton(LOOPBACK), port=1, tls_port=site.origin.port)))
    platform = scopes.platform(allowed=["127.0.0.0/8"], own_ranges=["127.0.0.0/8"], reserved_ports=[site.origin.port])
    site.edge.push(site.platform.delta(platform.entries))
    assert site.visit().ask().read_message().status == 403


@pytest.mark.parametrize("version", VERSIONS)
def test_strict_takes_a_chain_to_a_public_root(site, version):
    site.set(mode=STRICT)
    site.origin.show(Ca("Intermediate", PUBLIC_CA).issue("*.site.test"), version=version)
    site.fetch(link=site.fetch())


def test_strict_finds_its_way_through_surplus_and_unordered_certificates(site):
    site.set(mode=STRICT)
    upper = Ca("Upper", PUBLIC_CA)
    lower = Ca("Lower", upper)
    leaf = lower.issue(HOST)
    site.origin.show(Leaf(leaf.certificate, leaf.key, issuers=(PUBLIC_CA, upper, Ca("Stray"), lower)))
    site.fetch()


def test_strict_says_what_is_wrong_with_a_certificate(site):
    site.set(mode=STRICT)
    for cause, leaf in [
        ("is self-signed", Ca(HOST)),
        ("does not lead to a trusted authority", Ca("Private").issue(HOST)),
        ("does not lead to a trusted authority", Ca("Public").issue(HOST)),
        ("does not lead to a trusted authority", without_issuers(Ca("Intermediate", PUBLIC_CA).issue(HOST))),
        ("has expired", PUBLIC_CA.issue(HOST, starts=-2 * DAY, ends=-DAY)),
        ("is not valid yet", PUBLIC_CA.issue(HOST, starts=DAY)),
        ("is for other host names", PUBLIC_CA.issue("site.test", "w*.site.test", "*.test")),
        ("too weak", PUBLIC_CA.issue(HOST, kind="rsa1024")),
        ("not meant for a web server", PUBLIC_CA.issue(HOST, client=True)),
    ]:
        site.origin.show(leaf)
        assert_explained(site.failure(), 526, cause)


def test_origin_ca_counts_only_in_the_zone_that_lists_the_certificate_and_until_it_is_revoked(site):
    leaf = ORIGIN_CA.issue(HOST, "www.other.test")
    site.origin.show(leaf)
    other = site.neighbour("other.test")
    other.change(zone_tls(mode=STRICT) | issued(leaf, pb.Issued.CLIENT))
    site.change(zone_tls(mode=STRICT) | issued(leaf, pb.Issued.ORIGIN))
    link = site.fetch()
    assert_explained(other.failure("www.other.test"), 526, "was issued for another zone")
    site.change(scopes.name_entry("unrelated.site.test"))
    site.fetch(link=link)

    site.change(dict.fromkeys(issued(leaf, pb.Issued.ORIGIN)))
    assert_explained(site.failure(), 526, "is revoked")
    assert link.is_closed()


def test_connection_is_given_up_with_the_authority_that_it_rests_on(site):
    leaf = ORIGIN_CA.issue(HOST)
    site.origin.show(leaf)
    site.change(zone_tls(mode=STRICT) | issued(leaf, pb.Issued.ORIGIN))
    site.fetch()
    site.edge.push(site.platform.delta(platform_tls()))
    assert_explained(site.failure(), 526, "does not lead to a trusted authority")


def test_connection_does_not_outlast_its_certificate(site):
    site.set(mode=STRICT)
    site.origin.show(PUBLIC_CA.issue(HOST, ends=timedelta(seconds=4)))
    link = site.fetch()
    visitor = site.visit()

    def is_given_up():
        visitor.ask()
        if not link.socket.recv(4096):
            return True
        link.respond()
        visitor.read_message()
        return False

    wait_for(is_given_up)
    with pytest.raises((ssl.SSLError, ConnectionError)):
        site.origin.accept()
    assert_explained(visitor.read_message(), 526, "has expired")


def test_connections_are_not_shared_across_hosts_zones_or_modes(site):
    site.origin.show(PUBLIC_CA.issue("*.site.test"))
    site.fetch()
    site.fetch("api.site.test")
    site.set(mode=STRICT)
    site.fetch()
    # The same name, now another organization's.
    successor = site.neighbour("site.test")
    successor.change(scopes.zone_entry("site.test", precedence=1) | zone_tls(mode=STRICT))
    successor.fetch()
    assert site.origin.names == [HOST, "api.site.test", HOST, HOST]


def test_next_origin_is_tried_after_one_that_is_not_trusted(site):
    with closing(TlsOrigin(site.edge.folder)) as bad:
        site.change(zone_tls(mode=STRICT) | scopes.proxied(HOST, site.origin.record, bad.record))
        bad.show(Ca(HOST))
        # Either may be tried first, and the good one closes each time so that it is tried anew.
        for _ in range(40):
            visitor = site.visit().ask()
            if wait_for(lambda: next((origin for origin in (bad, site.origin) if origin.has_caller()), None)) is bad:
                with pytest.raises((ssl.SSLError, ConnectionError)):
                    bad.accept()
                complete(visitor, site.origin.accept())
                return
            site.origin.take_request().respond(b"", "Connection: close")
    pytest.fail("the bad origin was never tried")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (head("HTTP/1.1 400 Bad Request"), "something other than TLS"),
        (bytes.fromhex("15 0301 0002 02 46"), "outdated kind of TLS"),
        (bytes.fromhex("15 0303 0002 02 70"), "does not know this host name"),
        (bytes.fromhex("15 0303 0002 02 28"), "broke off the TLS handshake"),
        (b"", "broke off the TLS handshake"),
    ],
)
def test_failed_handshake_is_explained(site, answer, cause):
    visitor = site.visit().ask()
    link = site.origin.accept_plainly()
    link.read(int.from_bytes(link.read(5)[3:]))
    link.send(answer)
    link.close()
    assert_explained(visitor.read_message(), 525, cause)


@pytest.mark.parametrize(("mode", "cause"), [(FULL, "broke off the TLS handshake"), (STRICT, "outdated kind of TLS")])
def test_only_strict_objects_to_a_hello_without_secure_renegotiation(site, mode, cause):
    site.set(mode=mode)
    visitor = site.visit().ask()
    link = site.origin.accept_plainly()
    link.read(int.from_bytes(link.read(5)[3:]))
    link.send(bytes.fromhex("16 0303 002a 02 000026 0303") + bytes(32) + bytes.fromhex("00 c02f 00"))
    link.close()
    assert_explained(visitor.read_message(), 525, cause)


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        (["-tls1_2", "-cipher", "ECDHE-RSA-AES128-SHA"], 200),
        (["-tls1_2", "-cipher", "AES128-SHA"], 200),
        (["-tls1_3", "-groups", "P-521"], 200),
        (["-tls1_3", "-groups", "ffdhe8192"], 525),
    ],
)
def test_origin_may_choose_an_old_cipher_but_no_costly_key_exchange(site, flags, status):
    with openssl_origin(site, "-www", *flags):
        assert site.visit().ask().read_head().status == status


@pytest.mark.parametrize("secure_site", [["--http-timeout=connect=0.5"]], indirect=True)
def test_origin_that_never_shakes_hands_is_given_up(site):
    assert_explained(site.visit().ask().read_message(), 525, "did not finish the TLS handshake in time")


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("kind", ["p256", "p384", "rsa"])
def test_origin_that_asks_is_shown_the_pull_certificate(site, version, kind):
    pull = Ca("Intermediate", PULL_CA).issue("pull.test", kind=kind, client=True)
    site.change(certificate(site.zone.id, pull) | zone_tls(mode=FULL, origin_pull_certificate=pull.id))
    site.origin.show(PUBLIC_CA.issue(HOST), clients=PULL_CA, version=version)
    assert site.fetch().socket.getpeercert(binary_form=True) == pull.der


@pytest.mark.parametrize("version", VERSIONS)
def test_origin_that_wants_another_certificate_is_explained(site, version):
    site.origin.show(PUBLIC_CA.issue(HOST), clients=PULL_CA, version=version)
    assert_explained(site.failure(), 525, "demands a client certificate")
    stranger = Ca("Strangers").issue("pull.test", client=True)
    site.change(certificate(site.zone.id, stranger) | zone_tls(mode=FULL, origin_pull_certificate=stranger.id))
    assert_explained(site.failure(), 525, "refused the edge's client certificate")


def test_each_host_gets_its_own_pull_certificate_and_a_new_one_at_once(site):
    usual, special, renewed = (PULL_CA.issue(name, client=True) for name in ("usual", "special", "renewed"))
    exceptions = [{"host": "*.site.test", "certificate": special.id}, {"host": "open.site.test"}]
    site.origin.show(PUBLIC_CA.issue(HOST), clients=PULL_CA)
    site.change(certificate(site.zone.id, usual) | certificate(site.zone.id, special))

    def shown():
        return site.fetch().socket.getpeercert(binary_form=True)

    site.set(mode=FULL, origin_pull_certificate=usual.id)
    assert shown() == usual.der
    site.set(mode=FULL, origin_pull_certificate=usual.id, origin_pull_hosts=exceptions)
    assert shown() == special.der
    assert site.failure("open.site.test").status == 525
    renewed.id = special.id
    site.change(certificate(site.zone.id, renewed))
    assert shown() == renewed.der


def test_large_bodies_pass_both_ways(site):
    data = random.Random(4).randbytes(1_000_000)
    visitor = site.visit().post(f"Content-Length: {len(data)}")
    link = site.origin.take_request()
    for sender, receiver, before in [(visitor, link, b""), (link, visitor, head(OK, f"Content-Length: {len(data)}"))]:
        sending = threading.Thread(target=sender.send, args=[before + data])
        sending.start()
        assert (receiver.read_message().body if before else receiver.read(len(data))) == data
        sending.join()


def test_body_may_end_with_the_connection_and_no_close_notify(site):
    visitor = site.visit().ask()
    link = site.origin.take_request()
    link.send(head(OK) + b"all of it")
    link.close()
    assert visitor.read_message().body == b"all of it"


@pytest.mark.parametrize("sent", [3, 5, 20])
def test_body_that_ends_within_a_record_does_not_look_complete(site, sent):
    visitor = site.visit().ask()
    link = site.origin.take_request()
    link.send(head(OK) + b"some of it")
    assert (visitor.read_head().status, visitor.read_chunk()) == (200, b"some of it")
    record = bytes.fromhex("17 0303 0100") + bytes(256)
    socket.socket.sendall(link.socket, record[:sent])
    link.close()
    with pytest.raises((ValueError, ConnectionError, ssl.SSLError)):
        visitor.read_chunk()


def test_origin_that_asks_to_renegotiate_is_told_no_and_not_left_waiting(site):
    with openssl_origin(site, "-tls1_2") as origin:
        visitor = site.visit().ask()
        assert b"GET / HTTP/1.1\r\n" in origin.stdout
        origin.stdin.write(b"R\n")
        assert visitor.read_message().status == 520


def test_websocket_goes_over_tls(site):
    visitor = site.visit().ask(*WEBSOCKET)
    link = site.origin.take_request()
    link.send(head("HTTP/1.1 101 Switching Protocols", *WEBSOCKET) + b"hello")
    assert (visitor.read_head().status, visitor.read(5)) == (101, b"hello")
    visitor.send(b"and you")
    assert link.read(7) == b"and you"
    visitor.close()
    assert link.is_closed()
