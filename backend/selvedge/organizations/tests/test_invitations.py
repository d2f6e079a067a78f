import re
from datetime import timedelta

import pytest
from django.utils import timezone

from selvedge.accounts.models import User
from selvedge.changes.encryption import decrypt
from selvedge.mail.models import OutgoingMail
from selvedge.organizations.actions import invitations
from selvedge.organizations.models import Membership
from tests.support.api import Api, policy


def mailed_link():
    return re.search(r"http\S+", decrypt(bytes(OutgoingMail.objects.latest("created_on").body)))[0]


def secret(link):
    return {"token": link.partition("#")[2]}


def accounts(member):
    return [account["name"] for account in member.get("/accounts")]


def test_a_mailed_link_works_once_and_verifies_the_address(owner, stranger):
    User.objects.filter(id=stranger.user.id).update(email_verified=False)
    invited = owner.invite("Stranger@example.test", "DNS")
    assert (invited["status"], invited["invitation_link"], accounts(stranger)) == ("pending", None, ["Stranger"])
    browser, link = stranger.browser(), secret(mailed_link())
    assert browser.call("POST", "/invitations/lookup", link)["roles"] == ["DNS"]
    assert browser.call("POST", "/invitations/accept", link)["status"] == "accepted"
    assert (accounts(stranger), stranger.get("/user")["email_verified"]) == (["Owner", "Stranger"], True)
    browser.refusal("POST", "/invitations/accept", link, status=404)


def test_a_link_that_was_handed_over_verifies_nothing(owner, stranger):
    User.objects.filter(id=stranger.user.id).update(email_verified=False)
    link = owner.invite(stranger.user.email, "DNS", send_mail=False)["invitation_link"]
    stranger.browser().call("POST", "/invitations/accept", secret(link))
    assert (stranger.get("/user")["email_verified"], OutgoingMail.objects.count()) == (False, 0)


def test_an_unverified_address_sees_no_invitation(owner, stranger):
    User.objects.filter(id=stranger.user.id).update(email_verified=False)
    invited = owner.invite(stranger.user.email, "DNS")
    assert stranger.get("/memberships", status="pending") == []
    stranger.refusal("PUT", f"/memberships/{invited['id']}", {"status": "accepted"}, status=404)


def test_a_link_is_only_for_its_address(owner, stranger):
    User.objects.filter(id=stranger.user.id).update(email_verified=False)
    owner.invite("guest@example.test", "DNS")
    stranger.browser().refusal("POST", "/invitations/accept", secret(mailed_link()), status=403)
    assert stranger.get("/user")["email_verified"] is False


def test_an_invitation_does_not_tell_whether_the_address_has_an_account(owner, stranger):
    User.objects.filter(id=stranger.user.id).update(first_name="Known", strongest_factor=1)
    known, unknown = (owner.invite(email, "DNS")["user"] for email in (stranger.user.email, "nobody@example.test"))
    assert known | {"email": ""} == unknown | {"email": ""}


@pytest.mark.parametrize("how", ["expired", "withdrawn", "reissued", "declined"])
def test_a_link_stops_working(owner, stranger, how):
    invited = owner.invite(stranger.user.email, "DNS", send_mail=False)
    path = f"{owner.account}/members/{invited['id']}"
    if how == "expired":
        Membership.objects.filter(user=None).update(invitation_expires_on=timezone.now() - timedelta(seconds=1))
    elif how == "withdrawn":
        owner.call("DELETE", path)
    elif how == "reissued":
        owner.call("POST", f"{path}/invitation", {})
    else:
        assert stranger.call("PUT", f"/memberships/{invited['id']}", {"status": "rejected"})["status"] == "rejected"
    stranger.browser().refusal("POST", "/invitations/accept", secret(invited["invitation_link"]), status=404)
    if how != "reissued":
        owner.invite(stranger.user.email, "DNS")
    stranger.browser().call("POST", "/invitations/accept", secret(mailed_link()))


def test_nobody_is_invited_twice_or_added_unasked(owner):
    owner.invite("guest@example.test", "DNS")
    body = {"email": "GUEST@example.test", "roles": [owner.role("DNS")]}
    assert "invited already" in owner.refusal("POST", f"{owner.account}/members", body)["message"]
    forced = {**body, "email": "other@example.test", "status": "accepted"}
    assert "without accepting" in owner.refusal("POST", f"{owner.account}/members", forced)["message"]


def test_a_removed_members_invitations_are_no_way_back_in(owner, stranger, member):
    path, accomplice = owner.admit(stranger, "Super Administrator"), member("accomplice")
    body = {"email": accomplice.user.email, "roles": [owner.role("Super Administrator")]}
    invited = stranger.call("POST", f"{owner.account}/members", body)
    owner.call("DELETE", path)
    assert "no longer" in accomplice.refusal("PUT", f"/memberships/{invited['id']}", {"status": "accepted"})["message"]


def test_nor_are_those_of_a_revoked_token(owner, stranger):
    everything = policy(
        ["Members Write", "DNS Write"], {f"com.cloudflare.api.account.{owner.organization.id.hex}": "*"}
    )
    token = owner.call("POST", f"{owner.account}/tokens", {"name": "leaked", "policies": [everything]})
    body = {"email": stranger.user.email, "roles": [owner.role("DNS")]}
    invited = Api.with_token(token["value"]).call("POST", f"{owner.account}/members", body)
    owner.call("DELETE", f"{owner.account}/tokens/{token['id']}")
    assert "no longer" in stranger.refusal("PUT", f"/memberships/{invited['id']}", {"status": "accepted"})["message"]


def test_mailed_invitations_are_limited_and_withdrawing_them_does_not_help(owner, monkeypatch):
    monkeypatch.setattr(invitations, "MAILS_PER_DAY", 2)
    for _ in range(2):
        owner.call("DELETE", f"{owner.account}/members/{owner.invite('guest@example.test', 'DNS')['id']}")
    body = {"email": "guest@example.test", "roles": [owner.role("DNS")]}
    assert owner.send("POST", f"{owner.account}/members", body)["Retry-After"] == "3600"
    assert OutgoingMail.objects.count() == 2
    assert owner.invite("guest@example.test", "DNS", send_mail=False)["invitation_link"]
