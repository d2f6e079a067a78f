from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from selvedge.accounts.models import Ticket, User
from selvedge.accounts.tests.support import Browser, SoftKey, mailed_token, mails_to, trail
from selvedge.changes.kinds import registered

NEW = "another thread entirely"


@pytest.fixture
def unverified(owner):
    User.objects.filter(id=owner.user.id).update(email_verified=False)
    return owner


def reset_token(member):
    Browser().call("POST", "/password_reset/link", {"email": member.user.email.upper()})
    return mailed_token(member.user.email, "/reset-password")


def reset(token, password=NEW):
    return Browser().send("POST", "/password_reset", {"token": token, "password": password}).status_code


def test_a_new_password_ends_the_other_sign_ins_and_open_reset_links(owner):
    browser, other, token = Browser().sign_in(owner), Browser().sign_in(owner), reset_token(owner)
    browser.call("PUT", "/user/password", {"password": NEW})
    assert trail(owner.user, 1) == [("Changed the password", True)]
    assert (browser.has_access, other.has_access, reset(token)) == (True, False, 404)
    assert Browser().try_password(owner.user.email).status_code == 401
    assert Browser().sign_in(owner, NEW).has_access


@pytest.mark.parametrize("password", ["short", "qwertyuiop123", "Owner@example.test"])
def test_a_weak_password_is_refused_and_does_not_use_up_the_link(owner, password):
    token = reset_token(owner)
    assert (reset(token, password), reset(token)) == (400, 200)


def test_asking_for_a_reset_does_not_tell_who_has_an_account(owner):
    for email in (owner.user.email, "nobody@example.test"):
        assert Browser().call("POST", "/password_reset/link", {"email": email}) == {"email": email}
    assert (len(mails_to(owner.user.email)), mails_to("nobody@example.test")) == (1, [])


def test_a_reset_link_works_once_and_ends_every_sign_in(owner):
    browser, token = Browser().sign_in(owner), reset_token(owner)
    assert (reset(token), reset(token), browser.has_access) == (200, 404, False)
    assert trail(owner.user, 1) == [("Reset the password", True)]
    assert Browser().sign_in(owner, NEW).has_access


def test_a_reset_link_expires(owner):
    token = reset_token(owner)
    Ticket.objects.update(expires_on=timezone.now() - timedelta(seconds=1))
    assert reset(token) == 404


def test_a_reset_never_skips_the_second_factor(owner):
    key = SoftKey()
    Browser().sign_in(owner).add_key(key)
    half_way, browser = Browser().sign_in(owner), Browser()
    browser.call("POST", "/password_reset", {"token": reset_token(owner), "password": NEW})
    assert half_way.get("/session")["pending"] is None
    assert not browser.has_access
    assert not browser.sign_in(owner, NEW).has_access
    assert browser.show(key, "second_factor")["user"]
    assert owner.get("/user")


def test_the_owner_of_an_unverified_address_takes_it_back_with_nothing_left_behind(unverified):
    squatter, key = Browser().sign_in(unverified), SoftKey()
    squatter.add_key(key)
    squatter.add_totp()
    assert reset(reset_token(unverified)) == 200
    assert not squatter.has_access
    squatter.refusal("POST", "/session/passkey", squatter.signed(key, "passkey"))
    unverified.refusal("GET", "/user", status=403)
    assert not any(kind.owned_by(unverified.user.id).exists() for kind in registered().values())
    rightful = Browser().sign_in(unverified, NEW)
    assert rightful.get("/user")["email_verified"]
    assert rightful.get("/user/factors")["recovery_codes_left"] == 0


def test_the_operators_link_is_audited_verifies_nothing_and_keeps_the_factors(unverified):
    Browser().sign_in(unverified).add_totp()
    call_command("reset_link", unverified.user.email, stdout=(printed := StringIO()), stderr=(warned := StringIO()))
    assert "--hand-over" in warned.getvalue()
    assert trail(unverified.user, 1) == [("Issued a password reset link for owner@example.test", True)]
    assert reset(printed.getvalue().strip().partition("/reset-password#")[2]) == 200
    assert not Browser().sign_in(unverified, NEW).has_access
    assert not unverified.get("/user")["email_verified"]
    assert mails_to(unverified.user.email) == []


def test_an_address_is_verified_only_by_its_own_signed_in_user(unverified, stranger):
    browser = Browser().sign_in(unverified)
    browser.call("POST", "/user/verification/link")
    body = {"token": mailed_token(unverified.user.email, "/verify-email")}
    Browser().refusal("POST", "/user/verification", body, status=401)
    stranger.browser().refusal("POST", "/user/verification", body, status=404)
    assert reset(body["token"]) == 404
    assert browser.call("POST", "/user/verification", body)["email_verified"]
    browser.refusal("POST", "/user/verification", body, status=404)


def test_the_operators_link_can_hand_an_account_over(unverified):
    Browser().sign_in(unverified).add_key(SoftKey())
    call_command("reset_link", unverified.user.email, "--hand-over", stdout=(printed := StringIO()))
    assert reset(printed.getvalue().strip().partition("#")[2]) == 200
    unverified.refusal("GET", "/user", status=403)
    user = Browser().sign_in(unverified, NEW).get("/user")
    assert (user["has_security_key"], user["email_verified"], user["organizations"]) == (False, False, [])


@pytest.mark.parametrize(("had_factor", "kept"), [(False, ["Owner"]), (True, [])])
def test_after_a_hand_over_only_an_unguarded_last_super_administrator_stays(owner, stranger, had_factor, kept):
    stranger.admit(owner, "DNS")
    User.objects.filter(id=owner.user.id).update(email_verified=False)
    if had_factor:
        Browser().sign_in(owner).add_key(SoftKey())
    assert reset(reset_token(owner)) == 200
    assert [one["name"] for one in Browser().sign_in(owner, NEW).get("/user")["organizations"]] == kept
