"""Certificates that members bring or ask for, from the API to a handshake on every edge."""

import ssl
from contextlib import contextmanager

import pytest

from tests.support.certificates import (
    authority,
    client_order,
    ec_key,
    leaf,
    origin_order,
    rsa_key,
    server_context,
    showing,
)
from tests.support.web import serving

ROOT = authority("Private Root")
ISSUER = authority("Private Issuer", ROOT)


def visitor():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(cadata=ROOT.pem)
    return context


def greet(request):
    peer = request.connection.getpeercert() if isinstance(request.connection, ssl.SSLSocket) else None
    return 200, {}, (peer["subject"][0][0][1] if peer else "anyone").encode()


class Site:
    """A zone with a custom certificate for all of its hosts."""

    def __init__(self, stack):
        self.stack, self.zone = stack, stack.add_zone()
        self.name = self.zone["name"]
        self.host = f"www.{self.name}"
        self.custom = self.api("POST", "custom_certificates", leaf(f"*.{self.name}", issuer=ISSUER).upload(ISSUER))

    def api(self, method, path, body=None):
        return self.stack.api(method, f"/zones/{self.zone['id']}/{path}", body)

    @contextmanager
    def origin(self, tls=None):
        with serving(greet, tls) as port:
            ports = {"origin_tls_port" if tls else "origin_port": port}
            record = self.stack.add_record(self.zone, "www", "127.0.0.1", proxied=True, settings=ports)
            yield
        self.api("DELETE", f"dns_records/{record.json()['result']['id']}")

    def answers(self, context=None):
        return {edge.fetch_securely(self.host, context=context or visitor()) for edge in self.stack.edges}

    def statuses(self, context=None):
        return {status for status, _ in self.answers(context)}


@pytest.fixture
def site(stack):
    made = Site(stack)
    yield made
    stack.api("DELETE", f"/zones/{made.zone['id']}")


def test_a_custom_certificate_is_served_until_it_is_replaced_or_deleted(stack, site):
    path, replacement = f"custom_certificates/{site.custom['id']}", leaf(site.host, issuer=ISSUER, key=rsa_key())
    with site.origin():
        assert site.answers() == {(200, b"anyone")}
        site.api("PATCH", path, replacement.upload(ROOT, ISSUER))
        assert {edge.certificate(site.host, visitor()) for edge in stack.edges} == {replacement.certificate}
        site.api("DELETE", path)
        stack.wait_until_secure(site.host)


def test_strict_trusts_the_origin_ca_in_one_zone_until_the_revocation(stack, site):
    key = ec_key()
    signed, misnamed = (
        stack.api("POST", "/certificates", origin_order(host, key=key)) for host in (site.host, site.name)
    )
    site.api("PATCH", "settings/ssl", {"value": "strict"})
    with site.origin(server_context(misnamed["certificate"], key)):
        assert site.statuses() == {526}
    with site.origin(server_context(signed["certificate"], key)):
        assert site.statuses() == {200}
        stack.api("DELETE", f"/certificates/{signed['id']}")
        assert site.statuses() == {526}
        site.api("PATCH", "settings/ssl", {"value": "full"})
        assert site.statuses() == {200}


def test_a_host_that_requires_a_client_certificate_follows_its_revocation(site):
    key = ec_key()
    issued = site.api("POST", "client_certificates", client_order("sensor", key))
    device, path = showing(visitor(), issued["certificate"], key), f"client_certificates/{issued['id']}"
    site.api("PUT", "certificate_authorities/hostname_associations", {"hostnames": [site.host]})
    with site.origin():
        assert (site.statuses(device), site.statuses()) == ({200}, {403})
        site.api("DELETE", path)
        assert site.statuses(device) == {403}
        site.api("PATCH", path, {"reactivate": True})
        assert site.statuses(device) == {200}


def test_an_origin_that_asks_is_shown_the_certificate_that_the_zone_chose(site):
    own, pulls = leaf(site.host), "origin_tls_client_auth"
    asking = server_context(own.pem, own.key)
    asking.verify_mode = ssl.CERT_OPTIONAL
    asking.load_verify_locations(cadata=ROOT.pem + site.api("GET", f"{pulls}/root")["certificate"])
    site.api("PATCH", "settings/ssl", {"value": "full"})
    with site.origin(asking):
        assert site.answers() == {(200, b"anyone")}
        site.api("PATCH", "settings/tls_client_auth", {"value": "on"})
        assert site.answers() == {(200, site.name.encode())}
        uploaded = site.api("POST", f"{pulls}/hostnames/certificates", leaf("puller", issuer=ISSUER).upload(ISSUER))
        site.api("PUT", f"{pulls}/hostnames", {"config": [{"hostname": site.host, "cert_id": uploaded["id"]}]})
        assert site.answers() == {(200, b"puller")}
