"""Every server here, and the resolver, is the test's own and on loopback."""

import socket
import ssl
from contextlib import ExitStack
from uuid import uuid4

import pytest

from selvedge.changes.actors import SYSTEM
from selvedge.organizations.actions import allow_origins
from selvedge.outbound import http
from selvedge.outbound.http import FetchFailed, checked_url, fetch
from tests.support.resolver import Resolver
from tests.support.web import serving


@pytest.fixture
def asked():
    return []


@pytest.fixture
def answer(asked):
    def respond(request):
        asked.append((request.headers["Host"], request.path))
        if request.path == "/moved":
            return 302, {"Location": "/elsewhere"}, b""
        return 200, {}, b"x" * (http.MAX_BODY_BYTES + 1) if request.path == "/large" else b"hello"

    return respond


@pytest.fixture
def resolver(settings):
    with Resolver() as running:
        settings.RESOLVER = running.host, running.port
        running.set("id.example.test", "A", "127.0.0.1")
        running.set("other.example.test", "A", "127.0.0.1")
        yield running


@pytest.fixture
def tls_port(answer, tls_server, monkeypatch):
    context, authority = tls_server("id.example.test")
    monkeypatch.setattr(http, "_trust", lambda: ssl.create_default_context(cafile=authority))
    with serving(answer, context) as port:
        yield port


def test_a_name_is_judged_by_its_address_and_resolved_only_once(owner, settings, resolver, tls_port, asked):
    settings.LOCAL_STACK = False
    url = f"https://id.example.test:{tls_port}/keys"
    with pytest.raises(FetchFailed, match="private or reserved address"):
        fetch(owner.organization, "GET", url)
    assert asked == []

    allow_origins(owner.organization, ["127.0.0.1/32"], actor=SYSTEM)
    resolver.queries.clear()
    assert fetch(owner.organization, "GET", url) == (200, b"hello")
    assert asked == [(f"id.example.test:{tls_port}", "/keys")]
    assert resolver.queries == [("id.example.test", "A"), ("id.example.test", "AAAA")]


def test_the_certificate_must_be_for_the_name(owner, resolver, tls_port):
    with pytest.raises(FetchFailed, match="no trusted certificate"):
        fetch(owner.organization, "GET", f"https://other.example.test:{tls_port}/")


def test_the_local_stacks_own_ports_stay_closed(owner, settings, answer, asked):
    with serving(answer) as port:
        settings.RESERVED_PORTS = [port]
        for host in ("127.0.0.1", "localhost", "[::ffff:127.0.0.1]"):
            with pytest.raises(FetchFailed, match="private or reserved address"):
                fetch(owner.organization, "GET", f"https://{host}:{port}/")
    assert asked == []


def test_redirects_are_not_followed_and_large_answers_not_read(owner, answer, asked):
    with serving(answer) as port:
        assert fetch(owner.organization, "GET", f"http://127.0.0.1:{port}/moved").status == 302
        with pytest.raises(FetchFailed, match="more than 256 KiB"):
            fetch(owner.organization, "GET", f"http://127.0.0.1:{port}/large")
    assert [path for _, path in asked] == ["/moved", "/large"]


def test_a_silent_server_is_given_up(owner, monkeypatch):
    monkeypatch.setattr(http, "TOTAL_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(FetchFailed, match="did not answer in time"):
        fetch(owner.organization, "GET", f"http://127.0.0.1:{silent.getsockname()[1]}/")


@pytest.mark.parametrize(
    "url",
    [
        *("", "id.example.test", "http://id.example.test", "http://localhost", "javascript://id.example.test/%0a1"),
        *(
            "https://",
            "https://a:b@id.example.test",
            "https://id.example.test:99999",
            "https://xn--/",
            "https://\ud800",
        ),
    ],
    ids=ascii,
)
def test_in_production_only_a_plain_https_url_is_taken(settings, url):
    settings.LOCAL_STACK = False
    with pytest.raises(FetchFailed):
        checked_url(url)


def test_only_so_many_requests_wait_at_once(owner, stranger, answer):
    with serving(answer) as port:
        url = f"http://127.0.0.1:{port}/"
        with (
            http._turns.waiting(owner.organization.id),
            http._turns.waiting(owner.organization.id),
            ExitStack() as others,
        ):
            with pytest.raises(FetchFailed, match="Too many"):
                fetch(owner.organization, "GET", url)
            assert fetch(stranger.organization, "GET", url).status == 200
            for _ in range(http.MAX_AT_ONCE - 2):
                others.enter_context(http._turns.waiting(uuid4()))
            with pytest.raises(FetchFailed, match="Too many"):
                fetch(stranger.organization, "GET", url)
        assert fetch(owner.organization, "GET", url).status == 200
