import io

import pytest
from django.contrib.auth.hashers import check_password
from django.core.management import CommandError, call_command

from selvedge.accounts.models import User


def test_the_operator_adds_a_user_with_an_organization(db, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("a long enough password\n"))
    call_command("add_user", "first@example.test", "--new-organization", "First")
    user = User.objects.get(email="first@example.test")
    assert check_password("a long enough password", user.password_hash)
    assert [member.organization.name for member in user.memberships.all()] == ["First"]


def test_the_operator_adds_a_member_in_a_role(owner, stranger):
    call_command("add_user", stranger.user.email, "--join", owner.organization.id.hex, "--role", "DNS")
    assert [found["roles"] for found in stranger.get("/user")["organizations"]] == [["DNS"], ["Super Administrator"]]


def test_a_bad_range_is_named(owner):
    with pytest.raises(CommandError, match=r"10\.0\.0\.1/8 has host bits set"):
        call_command("allow_origins", owner.organization.id.hex, "10.0.0.1/8")


def test_an_account_that_anyone_could_have_made_is_given_no_organization(stranger):
    User.objects.update(email_verified=False)
    with pytest.raises(CommandError, match="Someone else may hold"):
        call_command("add_user", stranger.user.email, "--new-organization", "Real")
