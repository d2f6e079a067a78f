import pytest

from selvedge.accounts.models import PlatformSettings, User
from selvedge.accounts.tests.support import Browser, mailed_token, mails_to
from selvedge.changes.actors import SYSTEM
from selvedge.organizations.actions import Terms, invitations
from selvedge.organizations.roles import SUPER_ADMINISTRATOR

NEW, PASSWORD = "new@example.test", "woven at the very edge"


def set_mode(mode):
    PlatformSettings.objects.update_or_create(defaults={"sign_up": mode})


def by_link(link):
    return {"token": link.partition("#")[2], "password": PASSWORD}


def test_open_sign_up_makes_a_verified_user_with_an_organization(owner):
    set_mode("open")
    browser = Browser()
    browser.call("POST", "/sign_up/link", {"email": NEW.upper()})
    assert not User.objects.filter(email=NEW).exists()
    body = {"token": mailed_token(NEW, "/sign-up"), "password": PASSWORD, "account_name": "Loom", "first_name": "N"}
    browser.refusal("POST", "/sign_up", {**body, "password": "short"})
    browser.call("POST", "/sign_up", body)
    user = browser.get("/user")
    assert (user["email"], user["email_verified"], user["first_name"]) == (NEW, True, "N")
    assert [(one["name"], one["roles"]) for one in user["organizations"]] == [("Loom", [SUPER_ADMINISTRATOR.name])]
    Browser().refusal("POST", "/sign_up", body, status=404)


@pytest.mark.parametrize(("email", "mailed"), [("owner@example.test", "has an account already"), (NEW, "/sign-up#")])
def test_open_sign_up_tells_only_the_mailbox_whether_it_has_an_account(owner, email, mailed):
    set_mode("open")
    for _ in range(5):
        assert Browser().call("POST", "/sign_up/link", {"email": email}) == {"email": email}
    Browser().refusal("POST", "/sign_up/link", {"email": email}, status=429)
    assert [mailed in mail for mail in mails_to(email)] == [True] * 5


@pytest.mark.parametrize("mode", ["invitation", "closed"])
def test_without_open_sign_up_no_link_is_sent_and_earlier_ones_stop_working(owner, mode):
    set_mode("open")
    Browser().call("POST", "/sign_up/link", {"email": NEW})
    set_mode(mode)
    Browser().refusal("POST", "/sign_up/link", {"email": NEW}, status=403)
    body = {"token": mailed_token(NEW, "/sign-up"), "password": PASSWORD, "account_name": "Loom"}
    Browser().refusal("POST", "/sign_up", body, status=403)


@pytest.mark.parametrize("mailed", [True, False])
def test_an_invitation_makes_a_member_and_only_a_mailed_one_verifies_the_address(owner, mailed):
    link = owner.invite(NEW, "DNS", send_mail=mailed)["invitation_link"] or f"#{mailed_token(NEW, '/invitation')}"
    browser = Browser()
    browser.call("POST", "/invitations/sign_up", by_link(link))
    user = browser.get("/user")
    assert (user["email_verified"], [one["roles"] for one in user["organizations"]]) == (mailed, [["DNS"]])
    Browser().refusal("POST", "/invitations/sign_up", by_link(link), status=404)


def test_an_invitation_gives_no_way_into_an_existing_account(owner, stranger):
    link = owner.invite(stranger.user.email, "DNS", send_mail=False)["invitation_link"]
    browser = Browser()
    assert "Sign in instead" in browser.refusal("POST", "/invitations/sign_up", by_link(link))["message"]
    assert browser.try_password(stranger.user.email, PASSWORD).status_code == 401


def test_closed_sign_up_admits_only_those_whom_the_operator_invited(owner):
    set_mode("closed")
    link = owner.invite(NEW, "DNS", send_mail=False)["invitation_link"]
    Browser().refusal("POST", "/invitations/sign_up", by_link(link), status=403)
    terms = Terms.of(SUPER_ADMINISTRATOR)
    _, link = invitations.invite(
        owner.organization, "chosen@example.test", terms, by_mail=False, by_operator=True, actor=SYSTEM
    )
    assert Browser().call("POST", "/invitations/sign_up", by_link(link))["user"]["email"] == "chosen@example.test"


def test_an_invitation_that_is_no_longer_valid_leaves_no_user(owner, stranger):
    path = owner.admit(stranger, SUPER_ADMINISTRATOR.name)
    body = {"email": NEW, "roles": [owner.role("DNS")], "send_mail": False}
    link = stranger.call("POST", f"{owner.account}/members", body)["invitation_link"]
    owner.call("DELETE", path)
    assert Browser().send("POST", "/invitations/sign_up", by_link(link)).status_code in (400, 404)
    assert not User.objects.filter(email=NEW).exists()


def test_a_weak_password_does_not_show_an_inviter_who_has_an_account(owner, stranger):
    links = [owner.invite(email, "DNS", send_mail=False)["invitation_link"] for email in (NEW, stranger.user.email)]
    new, known = (
        Browser().refusal("POST", "/invitations/sign_up", {**by_link(link), "password": "x"}) for link in links
    )
    assert new == known
