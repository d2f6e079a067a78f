from datetime import timedelta

import pytest
from django.utils import timezone

from selvedge.accounts.actions.sign_ins import forget_expired_sign_ins
from selvedge.accounts.models import SignIn
from selvedge.accounts.tests.support import Browser, trail
from selvedge.changes.models import Change


def ago(minutes):
    return timezone.now() - timedelta(minutes=minutes)


def set_timeouts(member, **settings):
    member.call("PUT", member.account, {"name": member.organization.name, "settings": settings})


def test_a_user_sees_and_ends_their_own_sign_ins(owner, stranger):
    here, there, third = (Browser(f"127.0.1.{number}").sign_in(owner) for number in (1, 2, 3))
    listed = {row["ip"]: row for row in here.get("/user/sign_ins")}
    assert [ip for ip, row in listed.items() if row["is_current"]] == ["127.0.1.1"]
    path = f"/user/sign_ins/{listed['127.0.1.2']['id']}"
    stranger.browser().refusal("DELETE", path, status=404)
    here.call("DELETE", path)
    assert (there.has_access, third.has_access) == (False, True)
    assert len(here.call("DELETE", "/user/sign_ins")) == 1
    assert (here.has_access, third.has_access) == (True, False)
    assert trail(owner.user, 2) == [("Ended a sign-in", True)] * 2


def test_sign_ins_failures_and_sign_outs_reach_the_organizations_trail(owner):
    browser = Browser("127.0.1.9")
    browser.try_password(owner.user.email, "wrong")
    browser.sign_in(owner).call("DELETE", "/session")
    lines = Change.objects.filter(shared_with__contains=[owner.organization.id], actor_ip="127.0.1.9")
    assert list(lines.order_by("version").values_list("summary", "succeeded", "actor_email")) == [
        ("Failed to sign in with a password", False, owner.user.email),
        ("Signed in with a password", True, owner.user.email),
        ("Signed out", True, owner.user.email),
    ]


@pytest.mark.parametrize(
    ("setting", "column"), [("idle_timeout_minutes", "last_seen_on"), ("absolute_timeout_minutes", "created_on")]
)
def test_the_strictest_timeout_among_a_users_organizations_ends_a_sign_in(owner, stranger, member, setting, column):
    stranger.admit(owner, "DNS")
    for organization_owner, minutes in [(owner, 120), (stranger, 30), (member("unrelated"), 10)]:
        set_timeouts(organization_owner, **{setting: minutes})
    browser = Browser().sign_in(owner)
    SignIn.objects.update(**{column: ago(29)})
    assert browser.has_access
    SignIn.objects.update(**{column: ago(31)})
    assert not browser.has_access
    assert browser.get("/session")["user"] is None
    assert len(Browser().sign_in(owner).get("/user/sign_ins")) == 1
    forget_expired_sign_ins()
    set_timeouts(stranger, **{setting: None})
    assert not browser.has_access


def test_work_puts_off_the_idle_timeout_and_polling_does_not(owner):
    browser = Browser().sign_in(owner)
    SignIn.objects.update(last_seen_on=ago(5))
    browser.call("GET", "/user", headers={"Selvedge-Unattended": "1"})
    assert SignIn.objects.get().last_seen_on < ago(4)
    browser.get("/user")
    assert SignIn.objects.get().last_seen_on > ago(4)


def test_checking_a_sign_in_with_its_timeouts_takes_one_query(owner, django_assert_num_queries):
    set_timeouts(owner, idle_timeout_minutes=30)
    browser = Browser().sign_in(owner)
    with django_assert_num_queries(2):  # and the list itself
        browser.get("/user/sign_ins")
