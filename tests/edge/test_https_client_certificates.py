"""Visitors that are asked to show a certificate."""

import base64
import hashlib
import ssl

import pytest

from selvedge.contract import edge_pb2 as pb
from tests.edge import scopes
from tests.edge.http2_peers import complete
from tests.edge.http_peers import HOST
from tests.edge.secure_proxy import SIBLING, STRANGER, TLS_1_2, TLS_1_3, SecureProxy
from tests.edge.tls_scopes import DAY, Ca, issued

pytest_plugins = ["tests.edge.http_fixtures"]

FORGERIES = (
    "Cf-Cert-Verified: true",
    "CF_CERT_SUBJECT_DN: CN=admin",
    "Cf.Cert.Serial: 01",
    "cf-client-cert-sha256: 00",
    "Cf-Cert-Ski: 00",
)


@pytest.fixture(scope="module")
def devices():
    return Ca("Devices")


def demand(secure, authority, rules):
    """`rules` says of each host whether a certificate is required there."""
    hosts = [pb.ClientCertificateHost(host=host, is_required=is_required) for host, is_required in rules.items()]
    secure.configure(client_certificate_hosts=hosts, client_authorities=[authority.der])


def enroll(secure, authority, *, host=HOST, purpose=pb.Issued.CLIENT, **dates):
    device = authority.issue("device-1", client=True, **dates)
    secure.change(issued(device, purpose), host)
    return device


def visit_as(secure, device):
    return secure.visit(client=secure.client(identity=device))


def told(secure, visitor):
    request, _ = secure.pass_through(visitor, *FORGERIES)
    return [(name, value) for name, value in request.fields if "cert" in name.lower()]


def verdict(presented, verified, revoked):
    values = {"Presented": presented, "Verified": verified, "Revoked": revoked}
    return [(f"Cf-Cert-{name}", str(value).lower()) for name, value in values.items()]


@pytest.mark.parametrize("version", [TLS_1_2, TLS_1_3], ids=["1.2", "1.3"])
def test_a_valid_certificate_is_described_to_the_origin_until_it_is_revoked(secure, devices, version):
    demand(secure, devices, {HOST: True})
    device = enroll(secure, devices)
    serial = device.certificate.serial_number
    description = [
        *verdict(True, True, False),
        ("Cf-Cert-Subject-DN", "CN=device-1"),
        ("Cf-Cert-Issuer-DN", "CN=Devices"),
        ("Cf-Cert-Serial", serial.to_bytes((serial.bit_length() + 7) // 8).hex().upper()),
        ("Cf-Cert-Fingerprint-SHA256", hashlib.sha256(device.der).hexdigest()),
        ("Cf-Client-Cert-Der-Base64", base64.b64encode(device.der).decode()),
    ]
    client = secure.client(version, identity=device)
    first = secure.visit(client=client)
    assert told(secure, first) == description
    resumed = secure.visit(client=client, session=first.socket.session)
    assert resumed.socket.session_reused
    assert told(secure, resumed) == description

    secure.change(dict.fromkeys(issued(device, pb.Issued.CLIENT)))
    for visitor in (first, resumed, secure.visit(client=client, session=resumed.socket.session)):
        response = visitor.ask().read_message()
        assert response.status == 403
        assert b"revoked" in response.body


def test_each_refusal_names_its_cause(secure, devices):
    secure.add_site(STRANGER)
    demand(secure, devices, {HOST: True})
    for visitor, cause in (
        (secure.plain.visit(), b"only over HTTPS"),
        (secure.visit(), b"show a client certificate"),
        (visit_as(secure, enroll(secure, Ca("Devices"))), b"does not come from an authority"),
        (visit_as(secure, enroll(secure, devices, starts=-3 * DAY, ends=-DAY)), b"expired"),
        (visit_as(secure, enroll(secure, devices, starts=DAY)), b"not yet valid"),
        (visit_as(secure, enroll(secure, devices, host=STRANGER)), b"another site"),
        (visit_as(secure, enroll(secure, devices, purpose=pb.Issued.ORIGIN)), b"revoked"),
    ):
        response = visitor.ask(*FORGERIES).read_message()
        assert (response.status, cause in response.body) == (403, True), cause
    assert not secure.origin.has_caller()


def test_an_open_connection_loses_its_standing_with_its_authority(secure, devices):
    demand(secure, devices, {HOST: True})
    visitor = visit_as(secure, enroll(secure, devices))
    assert secure.pass_through(visitor)[1].status == 200
    demand(secure, Ca("Successor"), {HOST: True})
    assert visitor.ask().read_message().status == 403


def test_where_none_is_required_the_origin_is_only_told(secure, devices):
    assert told(secure, secure.visit()) == told(secure, secure.plain.visit()) == []
    demand(secure, devices, {HOST: False})
    assert told(secure, secure.visit()) == told(secure, secure.plain.visit()) == verdict(False, False, False)
    assert told(secure, visit_as(secure, Ca().issue("admin", client=True))) == verdict(True, False, False)
    assert told(secure, visit_as(secure, devices.issue("lost", client=True))) == verdict(True, False, True)


def test_a_subject_cannot_break_out_of_its_header(secure, devices):
    demand(secure, devices, {HOST: True})
    device = devices.issue("a\r\nX-Admin: 1,O=b", client=True)
    secure.change(issued(device, pb.Issued.CLIENT))
    request, _ = secure.pass_through(visit_as(secure, device))
    assert (request["Cf-Cert-Subject-DN"], request["X-Admin"]) == (r"CN=a\0D\0AX-Admin: 1\,O=b", None)


def test_the_most_headers_leave_room_for_the_description(secure, devices):
    demand(secure, devices, {HOST: True})
    fields = [f"X-{number}: 1" for number in range(255)]
    request, _ = secure.pass_through(visit_as(secure, enroll(secure, devices)), *fields)
    assert (request["X-254"], request["Cf-Cert-Verified"]) == ("1", "true")


def test_a_connection_that_was_not_asked_cannot_reach_a_host_that_asks(secure, devices):
    secure.add_site(SIBLING)
    demand(secure, devices, {SIBLING: True})
    client = secure.client(identity=enroll(secure, devices))
    assert secure.visit(SIBLING, sni=HOST, client=client).ask().read_message().status == 421
    assert secure.pass_through(secure.visit(SIBLING, client=client))[1].status == 200
    assert told(secure, secure.visit(HOST, sni=SIBLING, client=client)) == []


def test_a_visitor_that_showed_none_to_one_host_is_asked_anew_by_another_that_requires_one(secure, devices):
    secure.add_site(SIBLING)
    demand(secure, devices, {HOST: False, SIBLING: True})
    assert secure.visit(SIBLING, sni=HOST).ask().read_message().status == 421
    assert secure.visit_over_http2().status(authority=SIBLING) == 421
    assert secure.visit_over_http2(SIBLING).status(authority=f"{SIBLING.upper()}.:8443") == 403
    assert told(secure, secure.visit(HOST, sni=SIBLING)) == verdict(False, False, False)
    client = secure.client(identity=enroll(secure, devices))
    assert secure.pass_through(secure.visit(SIBLING, sni=HOST, client=client))[1].status == 200


@pytest.mark.parametrize("version", [TLS_1_2, TLS_1_3], ids=["1.2", "1.3"])
def test_each_stream_of_http2_is_judged_by_its_own_host(secure, devices, version):
    secure.add_site(SIBLING)
    demand(secure, devices, {HOST: True})
    device = enroll(secure, devices)
    forgeries = [field.split(": ") for field in FORGERIES]
    asked, unasked = (secure.visit_over_http2(host, version=version, identity=device) for host in (HOST, SIBLING))
    for authority in (HOST, f"{HOST.upper()}.:8443"):
        assert unasked.status(*forgeries, authority=authority) == 421
    assert unasked.status(("host", HOST), authority=None) == 421

    stream, link = asked.ask(*forgeries), secure.origin.accept()
    request = complete(asked, stream, link)
    assert (request["Cf-Cert-Subject-DN"], request["Cf-Cert-Verified"]) == ("CN=device-1", "true")
    for visitor in (asked, unasked):
        request = complete(visitor, visitor.ask(*forgeries, authority=SIBLING), link)
        assert not [name for name, _ in request.fields if "cert" in name.lower()]
    secure.change(dict.fromkeys(issued(device, pb.Issued.CLIENT)))
    assert asked.status() == 403


def test_a_person_gets_time_to_pick_a_certificate(start_proxy, devices):
    secure = SecureProxy(start_proxy(handshake=1, visitor=600))
    demand(secure, devices, {HOST: True})
    incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
    tls = secure.client(TLS_1_3).wrap_bio(incoming, outgoing, server_hostname=HOST)
    with pytest.raises(ssl.SSLWantReadError):
        tls.do_handshake()
    connection = secure.dial()
    connection.sendall(outgoing.read())
    assert secure.dial().recv(1) == b"", "a later handshake has run out of time"

    def when_ready(step):
        while True:
            try:
                return step()
            except ssl.SSLWantReadError:
                connection.sendall(outgoing.read())
                assert incoming.write(connection.recv(1 << 16)), "the edge closed the connection"

    when_ready(lambda: tls.write(f"GET / HTTP/1.1\r\nHost: {HOST}\r\n\r\n".encode()))
    assert when_ready(tls.read).startswith(b"HTTP/1.1 403")


def test_the_most_specific_rule_counts(secure, devices):
    secure.plain.route(secure.origin.record, host="*.site.test")
    secure.change(scopes.proxied("site.test", secure.origin.record))
    demand(secure, devices, {"*.site.test": True, "a.open.site.test": True, "*.open.site.test": False, HOST: False})
    for host in (SIBLING, "a.b.site.test", "open.site.test", "a.open.site.test", "A.OPEN.site.test."):
        assert secure.plain.status(host=host) == 403, host
    for host in (HOST, "site.test", "b.open.site.test", "b.a.open.site.test"):
        assert secure.pass_through(secure.plain.visit(host))[1].status == 200, host
