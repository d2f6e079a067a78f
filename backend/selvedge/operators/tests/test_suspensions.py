from io import StringIO

from django.core.management import call_command

from selvedge.approvals.tests.support import Team, address, id_of
from selvedge.changes.actors import SYSTEM
from selvedge.changes.encryption import decrypt
from selvedge.mail.models import OutgoingMail
from selvedge.organizations.actions import create_organization
from selvedge.organizations.models import OWN_HOSTS_ID, Organization
from selvedge.organizations.suspension import Suspended
from selvedge.zones.actions import record_finding
from selvedge.zones.models import Zone
from selvedge.zones.tests.test_claims import LOST, claim, state

PHISHING = {"reason": "Phishing at /login"}


def of_zone(path):
    return f"/operator/zones/{id_of(path)}/suspension"


def of_account(path):
    return f"/operator/organizations/{id_of(path)}/suspension"


def barred(member, *request):
    return member.refusal(*request, status=403)["code"] == Suspended.code


def test_members_are_told_why_and_cannot_shed_a_zones_suspension(operator, owner, stranger):
    zone = owner.add_zone("shop.test")
    earlier = owner.send("POST", f"{zone}/dns_records", address())["Selvedge-Change"]
    recipient = {"account": {"id": id_of(stranger.account)}}
    offer = owner.call("POST", f"{zone}/transfer", recipient)
    suspension = operator.send("PUT", of_zone(zone), PHISHING)["Selvedge-Change"]

    mail = OutgoingMail.objects.get(subject="Suspended: the zone shop.test")
    assert (mail.recipient, PHISHING["reason"] in decrypt(mail.body)) == (owner.user.email, True)
    assert "Suspended shop.test" in str(owner.get(f"{owner.account}/audit_logs"))
    assert operator.get("/operator/audit_log")[0]["summary"] == "Suspended shop.test"

    assert barred(owner, "DELETE", zone)
    assert barred(owner, "DELETE", owner.account)
    assert barred(owner, "POST", f"{zone}/transfer", recipient)
    told = stranger.refusal("PUT", f"{stranger.account}/zone_transfers/{offer['id']}")
    assert (told["code"], "Phishing" in told["message"]) == (Suspended.code, False)
    owner.refusal("POST", f"{owner.account}/changes/{suspension}/undo")
    owner.call("POST", f"{zone}/dns_records", address("still-editable"))
    owner.call("POST", f"{zone}/restore", {"change": earlier})
    assert owner.get(zone)["suspended_for"] == PHISHING["reason"]

    call_command("suspend", "--zone", "Shop.test", "--lift", stdout=StringIO())
    owner.call("DELETE", zone)


def test_a_suspended_zone_keeps_its_names_from_everybody_but_only_if_it_was_proved(operator, owner, stranger):
    held, squatted = claim(owner, "shop.example.com"), claim(owner, "example.net", LOST)
    for zone in (held, squatted):
        operator.call("PUT", of_zone(zone.id.hex), PHISHING)
    record_finding(held, LOST, actor=SYSTEM)
    for member, name in [(stranger, "shop.example.com"), (stranger, "example.com"), (owner, "www.shop.example.com")]:
        assert state(rival := claim(member, name)) == ("pending", False)
        assert "suspended" in rival.check_problem
    assert state(claim(stranger, "example.net")) == ("active", True)
    found = operator.get("/operator/zones", search="Login.shop.example.com.", suspended=True)
    assert [(zone["name"], zone["account"]["name"]) for zone in found] == [("shop.example.com", "Owner")]


def test_an_organizations_suspension_covers_its_zones_and_waits_for_no_approver(operator, owner, member):
    team = Team(owner, member("colleague"))
    blog = owner.add_zone("blog.test")
    team.protect(team.zone)
    operator.call("PUT", of_zone(team.zone), PHISHING)
    operator.call("PUT", of_account(owner.account), {"reason": "Unpaid"})
    assert [owner.get(path)["suspended_for"] for path in (owner.account, blog)] == ["Unpaid", "Unpaid"]
    assert barred(owner, "POST", "/zones", {"name": "new.test"})
    assert barred(owner, "DELETE", blog)

    operator.call("DELETE", of_account(owner.account))
    assert [owner.get(path)["suspended_for"] for path in (blog, team.zone)] == ["", PHISHING["reason"]]
    empty = f"/accounts/{create_organization('Empty', owner=owner.user, actor=SYSTEM).id.hex}"
    operator.call("PUT", of_account(empty), PHISHING)
    assert barred(owner, "DELETE", empty)


def test_members_are_not_told_that_a_zone_is_back_while_another_suspension_holds_it(operator, owner):
    def lift(path):
        OutgoingMail.objects.all().delete()
        operator.call("DELETE", path)
        return decrypt(OutgoingMail.objects.get().body)

    zone, account = of_zone(owner.add_zone("shop.test")), of_account(owner.account)
    for path in (zone, account):
        operator.call("PUT", path, PHISHING)
    assert "organization is still suspended" in lift(zone)
    operator.call("PUT", zone, PHISHING)
    assert "of their own: shop.test" in lift(account)
    assert "still" not in lift(zone)


def test_the_platforms_own_hosts_cannot_be_suspended(operator):
    zone = Zone.objects.create(organization=Organization.objects.create(id=OWN_HOSTS_ID), name="dash.example.com")
    for path in (of_zone(zone.id.hex), of_account(OWN_HOSTS_ID.hex)):
        operator.refusal("PUT", path, PHISHING, status=404)
    assert operator.get("/operator/zones") == []
