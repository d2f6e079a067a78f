"""The zones of the dashboard and the previews."""

from ipaddress import ip_address

import pytest

from selvedge.accounts.models import User
from selvedge.api.errors import Invalid, NotFound
from selvedge.changes.actors import SYSTEM
from selvedge.contract import edge_pb2
from selvedge.fleet.models import Entry
from selvedge.marketplace.preview.domain import PreviewDomain
from selvedge.organizations.actions import find_organization
from selvedge.organizations.models import OWN_HOSTS_ID
from selvedge.own_hosts.actions import certificate_problems, serve_own_hosts
from selvedge.tls.actions.expiry import warned_by_mail
from selvedge.zones.actions import Finding, create_zone, record_finding
from selvedge.zones.models import Proof, Zone
from selvedge_workers.certificates import schedule
from selvedge_workers.compile.entries import name_key
from selvedge_workers.publishing import publish

DASHBOARD, PREVIEWS = "dash.edge.example.com", "*.example.net"


@pytest.fixture(autouse=True)
def installed(settings, transactional_db):
    settings.PLATFORM_ZONE, settings.PUBLIC_URL = "edge.example.com", f"https://{DASHBOARD}"
    settings.PREVIEW_DOMAIN, settings.DASHBOARD_PORT = PreviewDomain("https", "example.net", None), 8000


def served(host):
    """The addresses that it answers with, and its origins."""
    zone = Zone.objects.get(organization=OWN_HOSTS_ID, name=host.removeprefix("*."))
    publish(zone.id, quick=False)
    name = edge_pb2.Name.FromString(Entry.objects.get(scope_id=zone.id, key=name_key(host)).value)
    assert name.addresses == edge_pb2.Name.RECORDS
    addresses = [str(ip_address(rdata)) for found in name.sets for rdata in found.rdata]
    return addresses, [(str(ip_address(origin.address)), origin.port) for origin in name.origins]


def is_proved(member, name):
    zone = create_zone(member.organization, name, actor=member.actor)
    record_finding(zone, Finding(Proof.DELEGATION), actor=SYSTEM)
    return zone.is_served


def test_they_answer_with_one_machine_lead_to_its_api_and_get_certificates(settings):
    serve_own_hosts(["198.51.100.7", "2001:db8::7"])
    assert served(DASHBOARD) == served(PREVIEWS) == (["198.51.100.7", "2001:db8::7"], [("127.0.0.1", 8000)])
    assert certificate_problems() == {DASHBOARD: "", PREVIEWS: ""}
    for zone_id in schedule.due_zones(10):
        schedule.certify(zone_id)
    assert certificate_problems() == {}

    settings.PREVIEW_DOMAIN = None
    serve_own_hosts(["198.51.100.8"])
    assert served(DASHBOARD) == (["198.51.100.8"], [("127.0.0.1", 8000)])
    assert [zone.name for zone in Zone.objects.all()] == [DASHBOARD]


def test_they_are_no_tenants_and_no_tenant_can_take_them(owner, stranger):
    serve_own_hosts(["198.51.100.7"])
    names = ("example.net", "a.example.net", "example.com")
    assert [name for name in names if is_proved(owner, name)] == ["example.com"]
    with pytest.raises(Invalid, match="belongs to the platform"):
        is_proved(owner, DASHBOARD)
    with pytest.raises(NotFound):
        find_organization(OWN_HOSTS_ID)
    User.objects.filter(id=stranger.user.id).update(is_operator=True)
    assert list(warned_by_mail(Zone.objects.get(name=DASHBOARD))) == [stranger.user.email]


def test_they_take_no_name_from_a_tenant(owner):
    assert is_proved(owner, "shop.example.net")
    with pytest.raises(Invalid, match=r"has the zone shop\.example\.net"):
        serve_own_hosts(["198.51.100.7"])
    assert not Zone.objects.filter(organization=OWN_HOSTS_ID).exists()
