from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from selvedge.accounts.actions.tokens import TokenDraft, create_token, delete_token
from selvedge.accounts.policies import everything
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Change
from tests.support.api import Api


@pytest.fixture
def access(owner):
    return f"{owner.account}/operator_access"


@pytest.fixture
def visit(owner):
    return f"/operator/organizations/{owner.organization.id.hex}/visit"


@pytest.fixture
def zone(owner, operator, access, visit):
    """With the operator inside, as a DNS member for two hours."""
    owner.call("PUT", access, {"role": owner.role("DNS"), "hours": 2})
    assert operator.call("POST", visit)["presence"] == "visiting"
    return owner.add_zone("shop.test")


def test_without_consent_the_operator_stays_out(operator, owner, visit):
    assert "has not consented" in operator.refusal("POST", visit, status=403)["message"]
    operator.refusal("GET", owner.add_zone("shop.test"), status=404)


def test_a_visit_has_the_consented_role_and_is_in_the_organizations_log(operator, owner, access, visit, zone):
    operator.call("POST", f"{zone}/dns_records", {"name": "www", "type": "A", "content": "192.0.2.1"})
    operator.refusal("DELETE", zone, status=403)
    assert owner.get(access)["visitors"] == [operator.user.email]
    operator.call("DELETE", visit)
    operator.refusal("GET", zone, status=404)

    lines = Change.objects.filter(organization_id=owner.organization.id, actor_id=operator.user.id)
    assert [line.summary for line in lines.order_by("created_on")] == [
        "The operator operator@example.test entered Owner as DNS",
        "Added the A record www.shop.test",
        "The operator operator@example.test left Owner",
    ]


def test_withdrawing_ends_the_visit_at_once(operator, owner, access, visit, zone):
    assert owner.call("DELETE", access) == {"consent": None, "visitors": []}
    operator.refusal("GET", zone, status=404)
    operator.refusal("POST", visit, status=403)


def test_the_visit_ends_with_the_consent(operator, owner, access, visit, zone, monkeypatch):
    later = timezone.now() + timedelta(hours=2)
    monkeypatch.setattr(timezone, "now", lambda: later)
    operator.refusal("GET", zone, status=404)
    operator.refusal("POST", visit, status=403)
    assert owner.get(access) == {"consent": None, "visitors": []}


def test_a_demoted_operator_is_out(operator, zone):
    call_command("set_operator", operator.user.email, "--demote")
    operator.refusal("GET", zone, status=404)


def test_in_production_a_visit_needs_the_second_factor_too(operator, zone, settings):
    settings.LOCAL_STACK = False
    assert operator.refusal("GET", zone, status=403)["code"] == 9121


def test_no_role_lets_the_operator_stay_or_let_others_in(operator, owner, access, visit):
    refusal = owner.refusal("PUT", access, {"role": owner.role("Super Administrator"), "hours": 1})
    assert "could stay or let others in" in refusal["message"]

    role = owner.call("POST", f"{owner.account}/roles", {"name": "Help", "permission_keys": ["zone:read"]})
    consent = {"role": role["id"], "hours": 1}
    owner.call("PUT", access, consent)
    operator.call("POST", visit)
    owner.call("PUT", f"{owner.account}/roles/{role['id']}", {"name": "Help", "permission_keys": ["organization:edit"]})
    operator.refusal("DELETE", access, status=403)


def test_consent_reaches_no_further_than_its_givers_own_access(operator, owner, stranger, access, visit):
    keys = ["organization:edit", "dns_records:edit"]
    role = owner.call("POST", f"{owner.account}/roles", {"name": "Settings", "permission_keys": keys})
    member = owner.admit(stranger, {"id": role["id"]}, ends_on=(timezone.now() + timedelta(hours=5)).isoformat())
    stranger.refusal("PUT", access, {"role": owner.role("Administrator"), "hours": 1}, status=403)
    stranger.refusal("PUT", access, {"role": owner.role("DNS"), "hours": 6}, status=403)
    stranger.call("PUT", access, {"role": owner.role("DNS"), "hours": 4})

    owner.call("DELETE", member)
    assert "no longer valid" in operator.refusal("POST", visit, status=403)["message"]


def test_an_organization_with_a_visitor_can_be_deleted(operator, owner, zone):
    owner.call("DELETE", owner.account)
    assert [listed["name"] for listed in operator.get("/operator/organizations")] == ["Operator"]


def test_consent_from_a_revoked_token_opens_nothing(operator, owner, access, visit):
    token, secret = create_token(owner.organization, TokenDraft("automation", everything()), actor=SYSTEM)
    Api.with_token(secret).call("PUT", access, {"role": owner.role("DNS"), "hours": 1})
    delete_token(token, actor=SYSTEM)
    assert "no longer valid" in operator.refusal("POST", visit, status=403)["message"]
