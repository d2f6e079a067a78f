"""What a zone's TLS settings do to its requests."""

import random
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest

from selvedge.contract import edge_pb2 as pb
from tests.edge.http_peers import HOST, OK, WEBSOCKET, head
from tests.edge.secure_proxy import SIBLING, STRANGER, TLS_1_2, TLS_1_3
from tests.edge.tls_scopes import http_challenge

pytest_plugins = ["tests.edge.http_fixtures"]

HSTS = "max-age=86400; includeSubDomains"
CHALLENGE = "GET /.well-known/acme-challenge/{} HTTP/1.1"


def test_the_origin_is_told_the_scheme_whatever_the_visitor_claims(secure):
    claims = ("X-Forwarded-Proto: ftp", 'CF-Visitor: {"scheme":"ftp"}', "CF_Visitor: ftp")
    for scheme, visitor in (("https", secure.visit()), ("http", secure.plain.visit())):
        request, response = secure.pass_through(visitor, *claims)
        assert (request["X-Forwarded-Proto"], request["CF-Visitor"]) == (scheme, f'{{"scheme":"{scheme}"}}')
        assert (request["CF_Visitor"], response.body) == (None, b"origin")


@pytest.mark.parametrize("version", [TLS_1_2, TLS_1_3], ids=["1.2", "1.3"])
def test_large_bodies_pass_both_ways(secure, version):
    body = random.Random(4).randbytes(3_000_000)
    visitor = secure.visit(client=secure.client(version))
    with ThreadPoolExecutor() as pool:
        upload = pool.submit(visitor.post, f"Content-Length: {len(body)}", body=body)
        link = secure.origin.accept()
        assert link.read_message().body == body
        upload.result()
        pool.submit(link.respond, body)
        assert visitor.read_message().body == body


def test_a_visitor_that_does_not_read_holds_the_origin_back_and_loses_nothing(secure):
    visitor = secure.visit().ask(line="GET / HTTP/1.0")
    link = secure.origin.take_request()
    link.send(head(OK))
    sent = link.send_until_blocked()
    link.socket.shutdown(socket.SHUT_WR)
    visitor.read_head()
    assert visitor.read() == bytes(sent)


def test_a_body_that_ends_with_the_connection_gets_no_close_notify_if_it_was_cut(secure):
    visitor = secure.visit().ask(line="GET / HTTP/1.0")
    link = secure.origin.take_request()
    link.send(head(OK) + b"half")
    visitor.read_head()
    link.reset()
    with pytest.raises((ssl.SSLError, ConnectionResetError)):
        visitor.read()


def test_requests_in_one_record_are_all_answered(secure):
    visitor = secure.visit()
    visitor.send(head("GET / HTTP/1.1", "Host: nowhere.site.test") * 50)
    assert [visitor.read_message().status for _ in range(50)] == [404] * 50


def test_a_websocket_passes_over_tls(secure):
    visitor = secure.visit().ask(*WEBSOCKET)
    link = secure.origin.take_request()
    link.send(head("HTTP/1.1 101 Switching Protocols", *WEBSOCKET) + b"hello")
    assert (visitor.read_head().status, visitor.read(5)) == (101, b"hello")
    visitor.send(b"again")
    assert link.read(5) == b"again"
    link.close()
    assert visitor.read() == b""


def test_a_forged_record_ends_the_connection(secure):
    visitor = secure.visit()
    socket.socket.sendall(visitor.socket, b"\x17\x03\x03\x00\x20" + bytes(32))
    with pytest.raises((ssl.SSLError, ConnectionResetError)):
        visitor.read()
    assert secure.pass_through(secure.visit())[1].status == 200


def test_a_connection_serves_its_zone_and_no_other(secure):
    secure.plain.route(secure.origin.record, host=SIBLING)
    secure.add_site(STRANGER)
    secure.configure(hsts=HSTS)
    visitor = secure.visit()
    for visitor.host, status in ((STRANGER, 421), ("www.unknown.test", 421), ("nowhere.site.test", 404)):
        assert visitor.ask().read_message().status == status
    response = secure.visit(HOST, sni=STRANGER).ask().read_message()
    assert (response.status, response["Strict-Transport-Security"]) == (421, None)
    assert not secure.origin.has_caller()
    visitor.host = SIBLING
    assert secure.pass_through(visitor)[0]["Host"] == SIBLING


@pytest.mark.parametrize(
    "settings",
    [
        {"versions": pb.ZoneTls.ONLY_TLS_1_3},
        {"cipher_suites": [0xCCA9]},
        {"client_certificate_hosts": [pb.ClientCertificateHost(host=HOST)]},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_a_connection_that_falls_short_of_new_settings_gets_421_and_is_closed(secure, settings):
    visitor = secure.visit(client=secure.client(TLS_1_2, suites="ECDHE+AESGCM"))
    secure.configure(**settings)
    assert visitor.ask().read_message().status == 421
    assert visitor.is_closed()
    assert secure.pass_through(secure.visit())[1].status == 200


def test_http2_that_falls_short_of_new_settings_is_retired_only_by_its_own_host(secure):
    secure.plain.route(secure.origin.record, host=SIBLING)
    visitor = secure.visit_over_http2(version=TLS_1_2)
    secure.configure(versions=pb.ZoneTls.ONLY_TLS_1_3)
    assert visitor.status(authority=SIBLING) == 421
    visitor.synchronize()
    assert not visitor.goaway
    assert visitor.status() == 421
    assert visitor.read_goaway().last_stream_id == 3


def test_turning_tls_1_3_off_fails_no_request(secure):
    visitor = secure.visit()
    secure.configure(versions=pb.ZoneTls.ONLY_TLS_1_2)
    assert secure.pass_through(visitor)[1].status == 200
    assert visitor.is_closed()


def test_always_use_https_keeps_the_path_the_query_and_the_method(secure):
    secure.configure(always_use_https=True)
    visitor = secure.plain.visit(f"{HOST}:8080")
    for port, authority in ((0, HOST), (443, HOST), (8443, f"{HOST}:8443")):
        secure.set_platform(https_port=port)
        for method, target, status in (("GET", "//a%20b?q=1&r", 301), ("HEAD", "/", 301), ("POST", "/form", 308)):
            response = visitor.ask(line=f"{method} {target} HTTP/1.1").read_message()
            assert (response.status, response["Location"]) == (status, f"https://{authority}{target}")
    assert visitor.ask(line="OPTIONS * HTTP/1.1").read_message()["Location"] == f"https://{HOST}:8443/"
    assert not secure.origin.has_caller()
    assert secure.pass_through(secure.visit())[1].status == 200


def test_mode_off_sends_visitors_to_http_and_never_back(secure):
    secure.set_platform(http_port=8080)
    secure.configure(mode=pb.ZoneTls.OFF, always_use_https=True, hsts=HSTS)
    response = secure.visit().ask(line="GET /a?b HTTP/1.1").read_message()
    assert (response.status, response["Location"]) == (307, f"http://{HOST}:8080/a?b")
    assert response["Strict-Transport-Security"] is None
    assert secure.pass_through(secure.plain.visit())[1].status == 200


def test_hsts_replaces_the_origins_over_https_alone(secure):
    def received(visitor):
        answer = ("strict-transport-security: max-age=1", "X-Content-Type-Options: other")
        response = secure.pass_through(visitor, answer=answer)[1]
        return response["Strict-Transport-Security"], response["X-Content-Type-Options"]

    assert received(secure.visit()) == ("max-age=1", "other")
    secure.configure(hsts=HSTS, nosniff=True)
    assert received(secure.visit()) == (HSTS, "nosniff")
    assert received(secure.plain.visit()) == ("max-age=1", "nosniff")


def test_our_own_acme_tokens_come_before_every_setting(secure):
    secure.add_site(STRANGER)
    secure.change(http_challenge("ours", "ours.thumbprint"))
    assert secure.pass_through(secure.plain.visit(), line=CHALLENGE.format("theirs"))[1].body == b"origin"
    assert secure.pass_through(secure.plain.visit(STRANGER), line=CHALLENGE.format("ours"))[1].body == b"origin"
    everywhere = pb.ClientCertificateHost(host="*.site.test", is_required=True)
    secure.configure(always_use_https=True, client_certificate_hosts=[everywhere])
    for visitor in (secure.plain.visit(), secure.visit()):
        response = visitor.ask(line=CHALLENGE.format("ours")).read_message()
        assert (response.status, response.body) == (200, b"ours.thumbprint")
    for token in ("theirs", "", "x" * 1000):
        assert secure.plain.visit().ask(line=CHALLENGE.format(token)).read_message().status == 301
