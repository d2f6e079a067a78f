import io

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from selvedge.accounts.models import Factor, User
from selvedge.accounts.passwords import is_password_of
from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import set_edge
from selvedge.mail.models import OutgoingMail
from tests.support.api import policy

ORGANIZATIONS = "/operator/organizations"


def log(operator):
    return [line["summary"] for line in operator.get("/operator/audit_log")]


def create(operator, name="Mill", email="owner@example.test"):
    return operator.call("POST", ORGANIZATIONS, {"name": name, "owner_email": email, "send_mail": False})


def accept(member, invited):
    return member.browser().send("POST", "/invitations/accept", {"token": invited["invitation_link"].partition("#")[2]})


def test_one_command_creates_promotes_and_demotes(owner, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("a password for the first\n"))
    call_command("set_operator", "First@example.test")
    first = User.objects.get(email="first@example.test", is_operator=True)
    assert is_password_of(first, "a password for the first")

    call_command("set_operator", owner.user.email)
    assert log(owner)[0] == "Made owner@example.test an operator"
    call_command("set_operator", owner.user.email, "--demote")
    owner.refusal("GET", "/operator/users", status=403)
    with pytest.raises(CommandError, match="There is no operator"):
        call_command("set_operator", owner.user.email, "--demote")


def test_an_account_that_may_be_someone_elses_is_not_promoted(owner):
    User.objects.update(email_verified=False)
    with pytest.raises(CommandError, match="Someone else may hold"):
        call_command("set_operator", owner.user.email)


def test_in_production_the_operator_needs_a_second_factor(operator, settings):
    settings.LOCAL_STACK = False
    for caller in (operator, operator.browser()):
        assert caller.refusal("GET", "/operator/users", status=403)["code"] == 9124
    User.objects.update(strongest_factor=Factor.CODE)
    assert operator.get("/operator/users") == operator.browser().get("/operator/users")
    assert operator.browser(factor=Factor.PASSWORD).refusal("GET", "/operator/users", status=403)["code"] == 9124


def test_an_operators_token_needs_the_permission_too(operator):
    narrow = operator.token(policy(["User Details Read"], {"com.cloudflare.api.user.*": "*"}))
    narrow.refusal("GET", "/operator/users", status=403)


def test_the_operator_sets_up_an_organization_and_stays_outside(operator, owner):
    created = create(operator)
    assert (created["members"], created["presence"]) == (0, "outside")
    assert accept(owner, created).status_code == 200

    account = f"/accounts/{created['id']}"
    assert [role["name"] for role in owner.get(f"{account}/members")[0]["roles"]] == ["Super Administrator"]
    operator.refusal("GET", account, status=404)
    [listed] = operator.get(ORGANIZATIONS, search="mil")
    assert (listed["members"], listed["owner_invitation"]) == (1, None)
    assert log(operator)[0] == "Invited owner@example.test as the owner of Mill"


def test_the_owner_can_be_invited_anew_only_until_someone_has_joined(operator, owner, stranger):
    mistaken = create(operator, email=stranger.user.email)
    path, body = f"{ORGANIZATIONS}/{mistaken['id']}/invitation", {"owner_email": owner.user.email, "send_mail": False}
    corrected = operator.call("POST", path, body)
    assert (accept(stranger, mistaken).status_code, accept(owner, corrected).status_code) == (404, 200)
    assert "has members" in operator.refusal("POST", path, {**body, "owner_email": operator.user.email})["message"]


def test_a_mailed_invitation_shows_the_operator_neither_link_nor_text(operator):
    created = operator.call("POST", ORGANIZATIONS, {"name": "Mill", "owner_email": "new@example.test"})
    [mail] = operator.get("/operator/mail")
    assert (created["invitation_link"], mail["recipient"]) == (None, "new@example.test")
    assert "invitation#" not in str(mail)


def test_the_sign_up_mode_is_set_and_recorded(operator):
    for mode in ("open", "closed"):
        operator.call("PUT", "/operator/settings", {"sign_up": mode})
        assert operator.get("/session")["sign_up"] == mode
    assert log(operator)[:2] == ["Set sign-up to “closed”", "Set sign-up to “open”"]


def test_delivery_failures_are_listed_with_their_reasons(operator):
    failed, _ = (operator.call("POST", "/operator/mail", {"recipient": f"{name}@example.test"}) for name in "ab")
    OutgoingMail.objects.filter(id=failed["id"]).update(status="failed", problem="550 No such mailbox")
    listed = operator.get("/operator/mail", status=["failed", "retrying"])
    assert [(mail["recipient"], mail["problem"]) for mail in listed] == [("a@example.test", "550 No such mailbox")]


def test_the_platforms_log_has_edges_but_no_tenants_work(operator, owner):
    owner.add_zone("shop.test")
    set_edge("edge-1", "127.0.0.1:1", ["192.0.2.1"], actor=SYSTEM)
    assert log(operator) == ["Added the edge edge-1", "Made operator@example.test an operator"]
    assert [(edge["name"], edge["connected"]) for edge in operator.get("/operator/edges")] == [("edge-1", False)]


@pytest.mark.parametrize("path", ["organizations", "users", "mail", "audit_log"])
def test_a_longer_list_takes_no_more_queries(operator, member, path):
    def queries(name):
        tenant = member(name)
        role = tenant.call("POST", f"{tenant.account}/roles", {"name": "Own", "permission_keys": ["zone:read"]})
        tenant.call("PUT", f"{tenant.account}/operator_access", {"role": role["id"], "hours": 1})
        operator.call("POST", ORGANIZATIONS, {"name": name, "owner_email": f"{name}@example.test"})
        with CaptureQueriesContext(connection) as captured:
            operator.get(f"/operator/{path}")
        return len(captured)

    assert queries("one") == queries("two") == queries("three")
