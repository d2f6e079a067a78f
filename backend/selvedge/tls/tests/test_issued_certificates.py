"""The Origin CA, and certificates for devices."""

from datetime import timedelta

import pytest
from cryptography import x509
from cryptography.x509.oid import ExtendedKeyUsageOID
from django.utils import timezone

from selvedge.changes.models import Change, Secret
from selvedge.tls.actions import issued
from selvedge.tls.actions.tidying import erase_orphaned_authorities
from selvedge.tls.models import Authority, ClientCertificate, Purpose
from selvedge.tls.models.base import hosts_of
from selvedge.zones.models import Zone
from tests.support.api import policy
from tests.support.certificates import (
    client_order,
    ec_key,
    in_latin_1,
    key_pem,
    leaf,
    name_that_openssl_refuses,
    origin_order,
    rsa_key,
    signing_request,
)

GREEDY = [x509.BasicConstraints(ca=True, path_length=None), x509.SubjectAlternativeName([x509.DNSName("bank.test")])]


@pytest.fixture
def zone(owner):
    return owner.add_zone("shop.test")


def certificate_in(result):
    return x509.load_pem_x509_certificate(result["certificate"].encode())


def extension(certificate, kind):
    return certificate.extensions.get_extension_for_class(kind).value


def summary():
    return Change.objects.latest("created_on").summary


def test_the_origin_ca_signs_the_key_for_the_given_hosts_and_nothing_else_in_the_request(owner, zone):
    key = ec_key()
    order = origin_order("*.shop.test", "Größe.shop.test.", requested_validity=90)
    result = owner.call("POST", "/certificates", order | {"csr": signing_request("bank.test", key, GREEDY)})
    signed = certificate_in(result)
    signed.verify_directly_issued_by(certificate_in(owner.get(f"{zone}/origin_ca/root")))
    assert hosts_of(signed) == result["hostnames"] == ["*.shop.test", "xn--gre-6ka8i.shop.test"]
    assert (signed.public_key(), signed.subject.rfc4514_string()) == (key.public_key(), "CN=*.shop.test")
    assert not extension(signed, x509.BasicConstraints).ca
    assert list(extension(signed, x509.ExtendedKeyUsage)) == [ExtendedKeyUsageOID.SERVER_AUTH]
    assert (signed.not_valid_after_utc - timezone.now()).days == 89
    assert summary() == "Issued the origin certificate for *.shop.test and xn--gre-6ka8i.shop.test"


def test_the_origin_ca_signs_only_the_organizations_own_active_names(owner, stranger, zone):
    owner.call("POST", f"{zone}/grants", {"name": "eu.shop.test", "account": {"id": stranger.organization.id.hex}})
    stranger.add_zone("eu.shop.test")
    owner.add_zone("unproved.com")
    owner.add_zone("moved.test")
    Zone.objects.filter(name="moved.test").update(status="moved")
    for host in ("notshop.test", "eu.shop.test", "*.eu.shop.test", "a.eu.shop.test", "unproved.com", "moved.test"):
        for hosts in ([host], ["shop.test", host]):
            error = owner.refusal("POST", "/certificates", origin_order(*hosts))
            assert error["message"].startswith(host)
            assert error["source"] == {"pointer": f"/hostnames/{len(hosts) - 1}"}
    assert owner.get("/certificates") == []
    stranger.call("POST", "/certificates", origin_order("a.eu.shop.test"))


def test_a_bad_order_is_refused_with_its_cause(owner, zone):
    good = origin_order("shop.test")
    lines = good["csr"].splitlines()
    forged = "\n".join([*lines[:-3], lines[-3][:-8] + lines[-3][-8:][::-1], *lines[-2:]])
    for fault, cause in (
        ({"csr": forged}, "signature is wrong"),
        ({"csr": leaf("shop.test").pem}, "Give one signing request"),
        ({"csr": signing_request("shop.test", rsa_key(1024))}, "too weak"),
        ({"hostnames": ["*.*.shop.test"]}, "not a host name"),
        ({"requested_validity": 100}, "one of 7, 30"),
        ({"request_type": "keyless-certificate"}, "is not offered"),
    ):
        assert cause in owner.refusal("POST", "/certificates", good | fault)["message"]


def test_a_request_is_shown_as_it_was_sent_unless_it_came_with_more(owner, zone):
    """Terraform revokes and replaces a certificate whose request reads differently from its own."""
    key = ec_key()
    tidy = signing_request("shop.test", key)
    from_windows = tidy.replace("\n", "\r\n").replace(" CERTIFICATE", " NEW CERTIFICATE")
    orders = {"/certificates": origin_order("shop.test"), f"{zone}/client_certificates": client_order("sensor")}
    for path, order in orders.items():
        for sent, shown in ((tidy.strip(), tidy.strip()), (from_windows, from_windows), (key_pem(key) + tidy, tidy)):
            assert owner.get(f"{path}/{owner.call('POST', path, order | {'csr': sent})['id']}")["csr"] == shown


def test_a_subject_that_cannot_be_read_matters_only_where_it_is_used(owner, zone):
    for request in (in_latin_1("-new"), signing_request(name_that_openssl_refuses())):
        owner.call("POST", "/certificates", origin_order("shop.test") | {"csr": request})
        error = owner.refusal("POST", f"{zone}/client_certificates", {"csr": request, "validity_days": 1})
        assert "subject is not well formed" in error["message"]


def test_origin_certificates_follow_the_permission_on_their_zone(owner, stranger, zone):
    zone_id, other_id = (path.removeprefix("/zones/") for path in (zone, owner.add_zone("blog.test")))
    mixed = owner.token(
        policy(["SSL and Certificates Read"], {f"com.cloudflare.api.account.zone.{zone_id}": "*"}),
        policy(["SSL and Certificates Write"], {f"com.cloudflare.api.account.zone.{other_id}": "*"}),
    )
    result = owner.call("POST", "/certificates", origin_order("shop.test"))
    path = f"/certificates/{result['id']}"
    assert mixed.get("/certificates", zone_id=zone_id) == [mixed.get(path)] == [result]
    assert mixed.get("/certificates", zone_id=other_id) == stranger.get("/certificates") == []
    mixed.refusal("POST", "/certificates", origin_order("shop.test"), status=403)
    mixed.refusal("DELETE", path, status=403)
    for method, where in (("GET", path), ("DELETE", path), ("GET", f"/certificates?zone_id={zone_id}")):
        stranger.refusal(method, where, status=404)


def test_a_revoked_origin_certificate_leaves_the_list_and_keeps_its_date(owner, zone):
    path = f"/certificates/{owner.call('POST', '/certificates', origin_order('shop.test'))['id']}"
    revoked = owner.call("DELETE", path)
    assert summary() == "Revoked the origin certificate for shop.test"
    assert revoked["revoked_at"]
    assert owner.call("DELETE", path)["revoked_at"] == owner.get(path)["revoked_at"] == revoked["revoked_at"]
    assert owner.get("/certificates") == []


def test_each_organization_signs_its_devices_with_an_authority_of_its_own(owner, stranger, zone):
    order = client_order("sensor") | {"csr": signing_request("sensor 7", extensions=GREEDY)}
    result = owner.call("POST", f"{zone}/client_certificates", order)
    signed, root = certificate_in(result), owner.get(f"{zone}/client_certificates/root")
    signed.verify_directly_issued_by(certificate_in(root))
    assert (result["common_name"], result["certificate_authority"]["name"]) == ("sensor 7", root["name"])
    assert (hosts_of(signed), extension(signed, x509.BasicConstraints).ca) == ([], False)
    assert list(extension(signed, x509.ExtendedKeyUsage)) == [ExtendedKeyUsageOID.CLIENT_AUTH]
    assert owner.get(f"{owner.add_zone('blog.test')}/client_certificates/root") == root
    assert stranger.get(f"{stranger.add_zone('else.test')}/client_certificates/root") != root


def test_a_devices_name_stays_one_line_of_text(owner, zone):
    owner.call("POST", f"{zone}/client_certificates", client_order("a\r\nb\x00"))
    assert summary() == "Issued the client certificate a\ufffd\ufffdb\ufffd"
    assert "no subject" in owner.refusal("POST", f"{zone}/client_certificates", client_order(""))["message"]


def test_a_client_certificate_is_revoked_and_reactivated(owner, zone):
    every = f"{zone}/client_certificates"
    path = f"{every}/{owner.call('POST', every, client_order('sensor'))['id']}"
    revoked = owner.call("DELETE", path)
    assert revoked["status"] == "revoked"
    assert (owner.get(every, status="revoked"), owner.get(every, status="active")) == ([revoked], [])
    owner.refusal("PATCH", path, {"reactivate": False})
    assert owner.call("PATCH", path, {})["status"] == "active"
    assert summary() == "Reactivated the client certificate sensor"


def test_only_certificates_in_force_count_against_the_limit(owner, zone, monkeypatch):
    monkeypatch.setitem(issued.MAX_IN_FORCE, ClientCertificate, 1)
    every = f"{zone}/client_certificates"
    first = f"{every}/{owner.call('POST', every, client_order('first'))['id']}"
    assert "at most 1 client certificates" in owner.refusal("POST", every, client_order("second"))["message"]
    owner.call("DELETE", first)
    owner.call("POST", every, client_order("second"))
    owner.refusal("PATCH", first, {"reactivate": True})


def test_a_certificate_is_forgotten_long_after_it_expired(owner, zone):
    every = f"{zone}/client_certificates"
    for name, days in (("lately", 1), ("long ago", 91)):
        owner.call("POST", every, client_order(name))
        ClientCertificate.objects.filter(common_name=name).update(expires_on=timezone.now() - timedelta(days))
    issued.forget_expired_certificates()
    assert [each["common_name"] for each in owner.get(every)] == ["lately"]


def test_hosts_that_ask_for_a_certificate_lie_in_the_zone_and_need_https(owner, zone):
    path = f"{zone}/certificate_authorities/hostname_associations"
    assert owner.get(path) == {"hostnames": [], "required": True}
    result = owner.call("PUT", path, {"hostnames": ["API.shop.test", "*.iot.shop.test", "api.shop.test."]})
    assert result == owner.get(path) == {"hostnames": ["api.shop.test", "*.iot.shop.test"], "required": True}
    assert owner.refusal("PUT", path, {"hostnames": ["shop.test", "blog.test"]})["source"]["pointer"] == "/hostnames/1"
    assert "api.shop.test requires" in owner.refusal("PATCH", f"{zone}/settings/ssl", {"value": "off"})["message"]


def test_a_deleted_organizations_authority_is_erased(owner, stranger, zone):
    theirs = stranger.add_zone("else.test")
    for member, path in ((owner, zone), (stranger, theirs)):
        member.call("POST", f"{path}/client_certificates", client_order("sensor"))
    owner.get(f"{zone}/origin_ca/root")
    key = Authority.objects.get(owner_id=stranger.organization.id).key_id
    stranger.call("DELETE", theirs)
    stranger.call("DELETE", stranger.account)
    erase_orphaned_authorities()
    assert sorted(Authority.objects.values_list("purpose", flat=True)) == [Purpose.CLIENTS, Purpose.ORIGINS]
    assert not Secret.objects.filter(id=key).exists()
