from datetime import timedelta

import pytest
from cryptography import x509
from cryptography.x509.oid import ExtendedKeyUsageOID
from django.utils import timezone

from selvedge.changes.models import Secret
from selvedge.tls.actions.origin_pulls import renew_due_pull_certificates
from selvedge.tls.models import IssuedPullCertificate
from tests.support.certificates import authority, key_pem, leaf


@pytest.fixture
def zone(owner):
    return owner.add_zone("shop.test")


@pytest.fixture
def pulls(zone):
    return f"{zone}/origin_tls_client_auth"


def assert_issued_for(member, pulls):
    root = x509.load_pem_x509_certificate(member.get(f"{pulls}/root")["certificate"].encode())
    IssuedPullCertificate.objects.get().certificates[0].verify_directly_issued_by(root)


def test_the_setting_brings_a_certificate_that_renews_itself_and_goes_with_it(owner, zone, pulls):
    owner.call("PATCH", f"{zone}/settings/tls_client_auth", {"value": "on"})
    first = IssuedPullCertificate.objects.get()
    renew_due_pull_certificates()
    assert IssuedPullCertificate.objects.get().chain == first.chain

    IssuedPullCertificate.objects.update(expires_on=timezone.now() + timedelta(days=29))
    renew_due_pull_certificates()
    second = IssuedPullCertificate.objects.get()
    assert second.chain != first.chain
    assert_issued_for(owner, pulls)

    owner.call("PATCH", f"{zone}/settings/tls_client_auth", {"value": "off"})
    assert not Secret.objects.filter(id__in=[first.key_id, second.key_id]).exists()


def test_a_zone_that_is_given_away_no_longer_opens_the_givers_origins(owner, stranger, zone, pulls):
    owner.call("PATCH", f"{zone}/settings/tls_client_auth", {"value": "on"})
    givers_root = owner.get(f"{pulls}/root")
    offer = owner.call("POST", f"{zone}/transfer", {"account": {"id": stranger.organization.id.hex}})
    stranger.call("PUT", f"{stranger.account}/zone_transfers/{offer['id']}", {"status": "accepted"})
    assert stranger.get(f"{pulls}/root") != givers_root
    assert_issued_for(stranger, pulls)


def test_the_zones_uploads_and_the_hosts_are_separate_collections(owner, pulls):
    ours = leaf("anything at all")
    for path, other in ((pulls, f"{pulls}/hostnames/certificates"), (f"{pulls}/hostnames/certificates", pulls)):
        result = owner.call("POST", path, ours.upload())
        assert (result["certificate"], result["status"]) == (ours.pem, "active")
        assert (owner.get(path), owner.get(other)) == ([result], [])
        assert key_pem(ours.key).splitlines()[1] not in str(result)
        owner.refusal("GET", f"{other}/{result['id']}", status=404)
        assert owner.call("DELETE", f"{path}/{result['id']}") == result | {"status": "deleted"}


def test_an_upload_is_shown_as_it_was_sent_unless_it_came_with_more(owner, pulls):
    """Terraform replaces a certificate that reads differently from its own."""
    root = authority("Root")
    ours = leaf(issuer=root)
    with_root = (ours.pem + root.pem).replace("\n", "\r\n")
    mislabelled_key = key_pem(ours.key).replace("PRIVATE KEY", "CERTIFICATE")
    for sent, shown in ((with_root, with_root), (ours.pem + mislabelled_key, ours.pem)):
        assert (
            owner.get(f"{pulls}/{owner.call('POST', pulls, ours.upload(certificate=sent))['id']}")["certificate"]
            == shown
        )


def test_a_certificate_for_servers_only_is_refused(owner, pulls):
    body = leaf("shop.test", extensions=[x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])]).upload()
    assert "lacks clientAuth" in owner.refusal("POST", pulls, body)["message"]


def test_enabling_before_the_upload_says_that_nothing_is_shown_yet(owner, pulls):
    (note,) = owner.send("PUT", f"{pulls}/settings", {"enabled": True}).json()["messages"]
    assert "once the zone has an uploaded certificate" in note["message"]
    assert owner.get(f"{pulls}/settings") == {"enabled": True}


def test_a_hosts_choice_is_made_disabled_and_removed(owner, pulls):
    def choose(**choice):
        return owner.call("PUT", f"{pulls}/hostnames", {"config": [{"hostname": "API.shop.test", **choice}]})[0]

    certificate = owner.call("POST", f"{pulls}/hostnames/certificates", leaf().upload())["id"]
    path, host = f"{pulls}/hostnames/certificates/{certificate}", f"{pulls}/hostnames/api.shop.test"
    chosen = choose(cert_id=certificate, enabled=True)
    assert chosen.items() >= {"hostname": "api.shop.test", "cert_id": certificate, "cert_status": "active"}.items()
    assert owner.get(f"{pulls}/hostnames") == [owner.get(host)] == [chosen]
    assert "api.shop.test still uses" in owner.refusal("DELETE", path)["message"]

    assert choose(enabled=False)["cert_id"] == certificate
    owner.call("DELETE", path)
    assert owner.get(host)["cert_id"] is None
    assert choose(cert_id="", enabled=None)["status"] == "deleted"  # as Terraform does
    owner.refusal("GET", host, status=404)


def test_a_host_takes_only_its_own_zones_certificates(owner, stranger, pulls):
    theirs = f"{stranger.add_zone('blog.test')}/origin_tls_client_auth"
    foreign = stranger.call("POST", f"{theirs}/hostnames/certificates", leaf().upload())["id"]
    own = owner.call("POST", f"{pulls}/hostnames/certificates", leaf().upload())["id"]
    good = {"hostname": "a.shop.test", "cert_id": own, "enabled": True}
    for fault, field in (
        ({"hostname": "b.shop.test", "cert_id": foreign}, "cert_id"),
        ({"hostname": "b.shop.test", "cert_id": None}, "cert_id"),
        ({"hostname": "blog.test"}, "hostname"),
        ({}, "hostname"),
    ):
        error = owner.refusal("PUT", f"{pulls}/hostnames", {"config": [good, good | fault]})
        assert error["source"] == {"pointer": f"/config/1/{field}"}
    assert owner.get(f"{pulls}/hostnames") == []
