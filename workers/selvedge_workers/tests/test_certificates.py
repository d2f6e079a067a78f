"""Packs, with the local CA."""

from datetime import timedelta

import pytest
from django.core.management import call_command
from django.core.management.base import CommandError
from django.utils import timezone

from selvedge.changes.encryption import decrypt
from selvedge.changes.models import Change, Secret
from selvedge.mail.models import OutgoingMail
from selvedge.tls.actions.expiry import warn_of_expiries
from selvedge.tls.models import CertificatePack, CoverageReview, CustomCertificate, ManagedCertificate
from selvedge_workers.certificates import leftovers, pacing, packs, planning, schedule
from selvedge_workers.certificates.noticing import is_proxied
from selvedge_workers.tests.certifying import Certifier
from tests.support.certificates import ec_key, leaf, origin_order, rsa_key

MAIN = ["shop.test", "*.shop.test"]


@pytest.fixture
def certifier(site, monkeypatch):
    monkeypatch.setattr(pacing, "new_key", lambda is_rsa=False: rsa_key() if is_rsa else ec_key())
    return Certifier(site)


def keys():
    return set(ManagedCertificate.objects.values_list("key_id", flat=True))


def are_erased(key_ids):
    return bool(key_ids) and not Secret.objects.filter(id__in=key_ids).exists()


def test_a_zone_gets_certificates_with_its_first_proxied_name_and_they_are_active_once_acknowledged(site, certifier):
    site.add("mail", "A", "192.0.2.1")
    assert certifier.work() == []

    certifier.proxy("www")
    changes = Change.objects.count()
    (pack,) = certifier.work()
    assert (pack["hosts"], pack["status"]) == (MAIN, "pending_deployment")
    assert site.member.get(f"{site.path}/ssl/certificate_packs") == []

    (pack,) = certifier.deploy()
    assert [(each["key_type"], each["status"]) for each in pack["certificates"]] == [
        ("ecdsa", "active"),
        ("rsa", "active"),
    ]
    assert site.member.get(f"{site.path}/ssl/certificate_packs") == [pack]
    assert Change.objects.count() == changes


def test_deep_names_wildcards_and_aliases_are_covered_and_siblings_need_no_order(site, certifier):
    certifier.proxy("a.b.c", "*.apps", "_odd", "a._odd")
    site.add("alias.far", "CNAME", "a.b.c.shop.test")
    certifier.deploy()
    assert certifier.hosts() == [["*.apps.shop.test", "*.b.c.shop.test", "*.far.shop.test"], MAIN]

    before = keys()
    certifier.proxy("www", "other.b.c", "@")
    certifier.deploy()
    assert keys() == before


def test_a_large_import_fills_few_packs(certifier, settings):
    settings.ACME_MAX_NAMES = 20
    for start in (0, 600):
        certifier.proxy(*(f"h{number}.g{number % 45}" for number in range(start, start + 600)))
    certifier.deploy()
    assert sorted(map(len, certifier.hosts())) == [2, 5, 20, 20]
    assert len(keys()) == 8


def test_a_certificate_is_served_until_the_edges_have_its_successor_and_then_its_key_is_erased(certifier):
    certifier.proxy("a.one")
    certifier.deploy()
    old = set(ManagedCertificate.objects.filter(hosts=["*.one.shop.test"]).values_list("key_id", flat=True))

    certifier.proxy("a.two")
    certifier.work()
    assert (certifier.offered()["*.one.shop.test"], certifier.offered()["*.two.shop.test"]) == (4, 2)
    certifier.deploy()
    assert set(certifier.offered().values()) == {2}
    assert are_erased(old)


def test_a_renewal_drops_the_hosts_that_are_no_longer_needed(site, certifier):
    kept, dropped = certifier.proxy("a.kept", "a.dropped")
    certifier.deploy()
    site.member.call("PATCH", f"{site.path}/dns_records/{dropped['id']}", {"proxied": False})
    certifier.deploy()
    assert "*.dropped.shop.test" in certifier.offered()

    certifier.renew()
    certifier.deploy()
    assert certifier.offered() == dict.fromkeys([*MAIN, "*.kept.shop.test"], 2)

    site.member.call("DELETE", f"{site.path}/dns_records/{kept['id']}")
    certifier.renew()
    assert (certifier.deploy(), certifier.offered()) == ([], {})


def test_a_zone_that_becomes_partial_keeps_its_wildcard_until_each_name_has_its_own(site, certifier):
    certifier.proxy("www")
    certifier.deploy()
    site.member.call("PATCH", site.path, {"type": "partial"})
    certifier.renew()
    certifier.work()
    assert "*.shop.test" in certifier.offered()

    certifier.deploy()
    certifier.renew()
    certifier.deploy()
    assert certifier.offered() == {"www.shop.test": 2}


def test_a_zone_from_a_version_without_certificates_gets_them_with_no_edit(site, certifier):
    certifier.proxy("www")
    site.publish()
    CoverageReview.objects.all().delete()
    assert certifier.work() == []

    schedule.catch_up()
    assert certifier.deploy()[0]["status"] == "active"


def test_such_a_zone_gets_them_for_its_old_names_even_if_a_new_one_is_noticed_first(site, certifier):
    certifier.proxy("a.old")
    site.publish()
    CoverageReview.objects.all().delete()
    certifier.proxy("www")
    certifier.work()
    schedule.catch_up()
    certifier.deploy()
    assert "*.old.shop.test" in certifier.offered()


def test_a_paused_zone_keeps_its_certificates_through_a_renewal(site, certifier):
    certifier.proxy("www")
    certifier.deploy()
    site.member.call("PATCH", site.path, {"paused": True})
    certifier.renew()
    certifier.deploy()
    assert certifier.offered() == dict.fromkeys(MAIN, 2)


def test_a_type_of_key_that_always_fails_does_not_keep_the_other_from_renewal(certifier, monkeypatch):
    monkeypatch.setattr(pacing, "new_key", lambda is_rsa=False: None if is_rsa else ec_key())
    certifier.proxy("www")
    certifier.deploy()
    old = keys()
    certifier.renew()
    for _ in range(2):
        certifier.retry()
        certifier.deploy()
    assert are_erased(old)


def test_renewing_a_pack_reads_only_the_names_that_it_covers(certifier, settings, monkeypatch):
    settings.ACME_MAX_NAMES = 2
    certifier.proxy(*(f"a.g{number}" for number in range(8)))
    certifier.deploy()
    read = []
    monkeypatch.setattr(planning, "is_proxied", lambda key, entry: read.append(entry) or is_proxied(key, entry))
    ManagedCertificate.objects.filter(hosts__contains=["*.g0.shop.test"]).update(renew_on=timezone.now())
    CertificatePack.objects.update(due_on=timezone.now())
    certifier.work()
    assert len(read) == 2 * 2  # for each type of key


def test_turning_universal_ssl_off_withdraws_its_certificates_but_not_the_ordered_ones(site, certifier):
    setting = f"{site.path}/ssl/universal/settings"
    certifier.proxy("www")
    certifier.deploy()
    universal = keys()
    site.member.call(
        "POST", f"{site.path}/ssl/certificate_packs/order", {"type": "advanced", "hosts": ["A.shop.test."]}
    )
    certifier.deploy()

    assert site.member.call("PATCH", setting, {"enabled": False}) == site.member.get(setting) == {"enabled": False}
    assert certifier.offered() == {"a.shop.test": 2}
    certifier.proxy("a.deep")
    assert [pack["type"] for pack in certifier.deploy()] == ["advanced"]
    leftovers.clear_orphans()
    assert are_erased(universal)

    site.member.call("PATCH", setting, {"enabled": True})
    certifier.deploy()
    assert set(certifier.offered()) == {*MAIN, "*.deep.shop.test", "a.shop.test"}


@pytest.mark.parametrize("owner_is_the_zone", [False, True])
def test_deleting_a_pack_or_its_zone_erases_the_keys(site, certifier, owner_is_the_zone):
    path = f"{site.path}/ssl/certificate_packs"
    pack = site.member.call("POST", f"{path}/order", {"type": "advanced", "hosts": ["*.a.shop.test"]})
    certifier.deploy()
    old = keys()
    site.member.call("DELETE", site.path if owner_is_the_zone else f"{path}/{pack['id']}")
    assert certifier.offered() == {}
    leftovers.clear_orphans()
    assert are_erased(old)
    assert not leftovers.has_orphans()


def test_no_certificate_is_issued_for_a_name_in_a_nested_zone(site, certifier):
    site.member.add_zone("team.shop.test")
    certifier.proxy("a.team", "a.own")
    certifier.deploy()
    assert set(certifier.offered()) == {*MAIN, "*.own.shop.test"}
    assert "*.team.shop.test belongs to the zone team.shop.test" in certifier.problems()[0]


def test_a_fault_of_ours_is_reported_and_tried_again_later_rather_than_at_once(certifier, monkeypatch):
    certifier.proxy("www")
    with monkeypatch.context() as broken:
        broken.setattr(packs, "sign", None)
        certifier.work()
    assert certifier.problems() == ["Something went wrong on our side. The operator's log says what."]

    certifier.retry()
    assert (certifier.deploy()[0]["status"], certifier.problems()) == ("active", [])


def test_the_drill_gives_up_following_idle_workers_and_is_finished_when_repeated(certifier):
    certifier.proxy("www")
    certifier.deploy()
    old = keys()
    with pytest.raises(CommandError, match="Not finished"):
        call_command("reissue_certificates", patience=0)

    certifier.deploy()
    new = keys()
    call_command("reissue_certificates", patience=0)
    certifier.deploy()
    assert are_erased(old)
    assert keys() == new


def test_each_stage_of_an_expiry_is_mailed_once_to_those_who_can_act(site, member):
    for name, role in (("able", "SSL/TLS"), ("unable", "DNS")):
        site.member.admit(member(name), role)
    site.member.call("POST", f"{site.path}/custom_certificates", leaf("www.shop.test", days=(-300, 40)).upload())
    site.member.call("POST", "/certificates", origin_order("shop.test", requested_validity=7))
    OutgoingMail.objects.all().delete()

    def mailed_with(days_left):
        CustomCertificate.objects.update(expires_on=timezone.now() + timedelta(days=days_left))
        warn_of_expiries()
        mails = list(OutgoingMail.objects.order_by("recipient"))
        OutgoingMail.objects.all().delete()
        return mails

    assert mailed_with(40) == []
    first = mailed_with(29)
    assert [mail.recipient for mail in first] == ["able@example.test", "owner@example.test"]
    assert "the custom certificate for www.shop.test expires on" in decrypt(bytes(first[0].body))
    assert [len(mailed_with(days)) for days in (28, 6, 5, 0.5, -1, -2)] == [0, 2, 0, 2, 2, 0]
    assert len(mailed_with(20)) == 2  # its successor


def test_many_certificates_that_run_out_together_make_one_mail(site):
    for number in range(12):
        upload = leaf(f"h{number}.shop.test", days=(-300, 20)).upload()
        site.member.call("POST", f"{site.path}/custom_certificates", upload)
    OutgoingMail.objects.all().delete()
    warn_of_expiries()
    warn_of_expiries()
    (mail,) = OutgoingMail.objects.all()
    assert decrypt(bytes(mail.body)).count("the custom certificate for") == 10
    assert "2 more" in decrypt(bytes(mail.body))


@pytest.mark.parametrize("days_ago", [2, 20])
def test_a_certificate_that_has_expired_does_not_silence_the_warnings_of_another(certifier, monkeypatch, days_ago):
    certifier.proxy("a.deep")
    certifier.deploy()
    monkeypatch.setattr(packs, "sign", None)
    for host, days_left in (("*.deep.shop.test", -days_ago), ("shop.test", 5)):
        end = timezone.now() + timedelta(days=days_left)
        aged = {"valid_from": end - timedelta(days=90), "expires_on": end, "renew_on": timezone.now()}
        ManagedCertificate.objects.filter(hosts__contains=[host]).update(**aged)
        CertificatePack.objects.update(due_on=timezone.now())
        certifier.work()
    warn_of_expiries()
    subjects = OutgoingMail.objects.values_list("subject", flat=True)
    assert sum("expires on" in subject for subject in subjects) == 1
    assert sum("expired on" in subject for subject in subjects) == (days_ago < 7)
