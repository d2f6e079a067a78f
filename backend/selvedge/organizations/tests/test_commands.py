import io

import pytest
from django.core.management import CommandError, call_command

from selvedge.accounts.actions.sign_ins import sign_in


def test_the_operator_adds_a_user_with_an_organization(db, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("a long enough password\n"))
    call_command("add_user", "first@example.test", "--new-organization", "First")
    user, _ = sign_in("first@example.test", "a long enough password")
    assert [member.organization.name for member in user.memberships.all()] == ["First"]


def test_the_operator_adds_a_member_in_a_role(owner, stranger):
    call_command("add_user", stranger.user.email, "--join", owner.organization.id.hex, "--role", "DNS")
    assert [found["roles"] for found in stranger.get("/user")["organizations"]] == [["DNS"], ["Super Administrator"]]


def test_a_bad_range_is_named(owner):
    with pytest.raises(CommandError, match=r"10\.0\.0\.1/8 has host bits set"):
        call_command("allow_origins", owner.organization.id.hex, "10.0.0.1/8")
