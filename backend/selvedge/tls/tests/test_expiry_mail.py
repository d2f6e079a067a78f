"""Which of the certificates that members renew themselves are worth a warning."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from selvedge.changes.encryption import decrypt
from selvedge.mail.models import OutgoingMail
from selvedge.tls.actions.expiry import warn_of_expiries
from selvedge.tls.models import ExpiryWarning, OriginCertificate
from tests.support.certificates import leaf, origin_order, rsa_key

ENDING = (-300, 20)


@pytest.fixture
def zone(owner):
    return owner.add_zone("shop.test")


def warnings():
    """What is mailed now, as if nothing had been before."""
    for model in (OutgoingMail, ExpiryWarning):
        model.objects.all().delete()
    warn_of_expiries()
    text = "".join(decrypt(bytes(mail.body)) for mail in OutgoingMail.objects.all())
    return sorted(re.findall(r"In the zone shop.test, (.*) expire", text))


def test_a_custom_certificate_is_warned_of_until_a_successor_serves_all_its_visitors(owner, zone):
    path = f"{zone}/custom_certificates"
    owner.call("POST", path, leaf("www.shop.test", "shop.test", key=rsa_key(), days=ENDING).upload())
    for no_successor in (leaf("www.shop.test", key=rsa_key()), leaf("www.shop.test", "shop.test")):
        owner.call("POST", path, no_successor.upload())
        assert warnings() == ["the custom certificate for www.shop.test"]
    owner.call("POST", path, leaf("shop.test", "www.shop.test", "api.shop.test", key=rsa_key()).upload())
    assert warnings() == []


def test_an_upload_for_origin_pulls_is_warned_of_only_while_it_is_shown(owner, zone):
    pulls = f"{zone}/origin_tls_client_auth"
    owner.call("POST", pulls, leaf("zone", days=ENDING).upload())
    for_host = owner.call("POST", f"{pulls}/hostnames/certificates", leaf("host", days=ENDING).upload())
    assert warnings() == []
    owner.call("PUT", f"{pulls}/settings", {"enabled": True})
    owner.call("PUT", f"{pulls}/hostnames", {"config": [{"hostname": "shop.test", "cert_id": for_host["id"]}]})
    assert warnings() == [f"the uploaded origin pull certificate for {name}" for name in ("host", "zone")]
    owner.call("POST", pulls, leaf("successor").upload())
    assert warnings() == ["the uploaded origin pull certificate for host"]


def test_an_origin_certificate_is_warned_of_until_it_is_renewed_or_revoked(owner, zone):
    def issue(days_ago, days_left):
        order, now = origin_order("shop.test", requested_validity=7), timezone.now()
        issued = owner.call("POST", "/certificates", order)["id"]
        times = {"created_on": now - timedelta(days_ago), "expires_on": now + timedelta(days_left)}
        OriginCertificate.objects.filter(id=issued).update(**times)
        return f"/certificates/{issued}"

    first, _of_another_origin = issue(6.99, 0.001), issue(6.98, 0.002)
    assert warnings() == ["the origin certificate for shop.test"] * 2
    renewed = issue(0, 7)
    assert warnings() == []
    for path in (renewed, first):
        owner.call("DELETE", path)
    assert warnings() == ["the origin certificate for shop.test"]
