from selvedge.changes.actors import SYSTEM
from selvedge.operators.actions.suspensions import lift, suspend
from selvedge.tls.models import AcmeOrder, CertificatePack, ManagedCertificate, PackType
from selvedge_workers.compile.entries import ZONE_KEY
from selvedge_workers.tests.certifying import Certifier


def test_a_suspended_zone_keeps_its_certificates_and_renews_them_only_afterwards(site):
    certifier, organization = Certifier(site), site.member.organization
    certifier.proxy("www")
    certifier.deploy()
    before, issued = site.entries().keys(), set(ManagedCertificate.objects.all())

    suspend(organization, "Unpaid", actor=SYSTEM)
    certifier.renew()
    certifier.work()
    assert (list(site.entries()), set(ManagedCertificate.objects.all())) == ([ZONE_KEY], issued)

    lift(organization, actor=SYSTEM)
    assert site.entries().keys() == before
    certifier.work()
    assert set(ManagedCertificate.objects.all()) - issued


def test_an_order_under_way_does_not_keep_the_worker_busy_with_a_suspended_zone(site):
    certifier = Certifier(site)
    certifier.proxy("www")
    certifier.deploy()
    validating = CertificatePack.objects.create(zone_id=site.id, type=PackType.ADVANCED, hosts=["shop.example.test"])
    AcmeOrder.objects.create(zone_id=site.id, pack=validating, directory="", url="", methods={}, is_rsa=False)

    suspend(site.member.organization, "Unpaid", actor=SYSTEM)
    certifier.work()
    assert not AcmeOrder.objects.exists()
