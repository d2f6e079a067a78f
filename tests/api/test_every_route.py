"""Every route, crossed with every role, a stranger and a narrow token."""

import random

import pytest
from django.db import transaction
from django.test import Client

from selvedge.accounts.permissions import ANY_CREDENTIAL, ANYONE, BROWSER, GROUPS, Level, Permission
from selvedge.api.views import ApiView
from selvedge.changes.models import Change
from selvedge.organizations.roles import BUILT_IN
from tests.api.routes import operations
from tests.support.api import Api, policy
from tests.support.conformance import IS_THOROUGH

OPERATIONS = operations()
# These save nothing, and are POSTs only because they take a body.
QUESTIONS = {"POST /zones/<id:zone_id>/apps/plan"}
# Writes that need whatever their edits need, and so declare only what seeing those needs. By their paths' ends.
BY_THEIR_EDITS = ("/undo", "/undo/preview", "zone_id>/restore", "zone_id>/restore/preview")
BY_THEIR_EDITS += (
    "/drafts",
    *(f"proposal_id>{end}" for end in ("", "/unstage", "/publish", "/challenge", "/approve", "/reject")),
)
ON_OWN_USER = {group.permission for group in GROUPS.values() if group.level == Level.USER} - {Permission.OPERATE}


@pytest.fixture
def ids(owner):
    zone = owner.add_zone("shop.test")
    added = owner.send("POST", f"{zone}/dns_records", {"name": "www", "type": "A", "content": "192.0.2.1"})
    return {
        "account_id": owner.organization.id.hex,
        "zone_id": zone.removeprefix("/zones/"),
        "record_id": added.json()["result"]["id"],
        "change_id": added["Selvedge-Change"],
        "member_id": owner.invite("guest@example.test", "DNS", send_mail=False)["id"],
    }


def attempt(caller, operation, ids):
    """Returns the response and whether it changed anything, and then takes that back."""
    with transaction.atomic():
        before = Change.objects.count()
        response = caller.send(
            operation.method, operation.path(**ids), {"name": "new.test"}, query_params=operation.query()
        )
        changed = Change.objects.count() > before
        transaction.set_rollback(True)
    return response, changed


def faults(caller, ids, holds, among=OPERATIONS):
    """Where the API disagrees with the permission that the route declares."""
    for operation in among:
        needs = operation.route.needs
        if needs in (ANYONE, ANY_CREDENTIAL):
            continue
        response, changed = attempt(caller, operation, ids)
        said = f"{operation}: {response.status_code} {response.content[:200]}"
        if response.status_code >= 500:
            yield said
        elif needs in holds and operation.pattern.endswith(BY_THEIR_EDITS):
            if changed and Permission.DNS_WRITE not in holds:  # the change in `ids` is of a record
                yield f"wrongly allowed {said}"
        elif needs in holds:
            message = "" if response.status_code < 300 else response.json()["errors"][0]["message"]
            if message.startswith(("This needs the permission", "There is no such zone", "There is no such account")):
                yield f"wrongly refused {said}"
        else:
            is_refused = response.status_code in (403, 404)
            is_empty_list = response.status_code == 200 and response.json()["result"] == []
            if changed or not (is_refused or is_empty_list):
                yield f"wrongly allowed {said}"


def of_the_organization(operation):
    return "<id:account_id>" in operation.pattern or "<id:zone_id>" in operation.pattern


@pytest.mark.parametrize("operation", OPERATIONS, ids=str)
def test_a_route_declares_a_permission_that_fits_it(operation):
    assert issubclass(operation.view, ApiView)
    needs = operation.route.needs
    assert needs in (ANYONE, ANY_CREDENTIAL, BROWSER, *Permission)
    if operation.method != "GET" and str(operation) not in QUESTIONS and not operation.pattern.endswith(BY_THEIR_EDITS):
        assert needs != ANY_CREDENTIAL
        assert not needs.endswith(":read")
    if of_the_organization(operation):
        assert needs not in (ANYONE, BROWSER, *ON_OWN_USER)


def test_without_credentials_only_public_routes_answer(ids):
    private = [operation for operation in OPERATIONS if operation.route.needs != ANYONE]
    statuses = {str(operation): attempt(Api(Client()), operation, ids)[0].status_code for operation in private}
    assert statuses == dict.fromkeys(statuses, 401)


def test_to_a_stranger_the_organization_does_not_exist(ids, stranger):
    theirs = [found for found in OPERATIONS if of_the_organization(found) and found.route.needs != Permission.OPERATE]
    for caller in (stranger, stranger.browser()):
        statuses = {str(operation): attempt(caller, operation, ids)[0].status_code for operation in theirs}
        assert statuses == dict.fromkeys(statuses, 404)


@pytest.fixture
def colleague(member):
    """Belongs to no organization of their own."""
    created = member("colleague")
    created.call("DELETE", created.account)
    return created


def share_of(role):
    """The quick run gives each role a fixed eighth, but the one that holds everything. The narrow token meets all."""
    if IS_THOROUGH or role.name == "Super Administrator":
        return OPERATIONS
    return random.Random(role.name).sample(OPERATIONS, len(OPERATIONS) // 8)


@pytest.mark.parametrize("role", BUILT_IN.values(), ids=lambda role: role.name)
def test_a_role_opens_exactly_the_routes_of_its_permissions(ids, owner, colleague, role):
    owner.admit(colleague, role.name)
    assert list(faults(colleague, ids, role.permissions | ON_OWN_USER, share_of(role))) == []


def test_a_browser_has_its_users_roles_and_no_more(ids, owner, colleague):
    owner.admit(colleague, "DNS")
    holds = {Permission.ORGANIZATION_READ, Permission.ZONE_READ, Permission.DNS_READ, Permission.DNS_WRITE, BROWSER}
    assert list(faults(colleague.browser(), ids, holds | ON_OWN_USER)) == []


def test_a_role_on_another_zone_opens_nothing_here(ids, owner, colleague):
    elsewhere = owner.add_zone("blog.test").removeprefix("/zones/")
    owner.admit(colleague, {"id": owner.role("Super Administrator"), "zones": [elsewhere]})
    # These are narrowed to the other zone rather than refused.
    narrowed = ("/changes", "logs", "logs/audit", "/trace")
    narrowed += tuple(f"account_id>/analytics/{name}" for name in ("dashboard", "top", "export"))
    among = [found for found in OPERATIONS if of_the_organization(found) and not found.pattern.endswith(narrowed)]
    assert list(faults(colleague, ids, {Permission.ORGANIZATION_READ}, among)) == []


def test_a_narrow_token_opens_only_its_own_routes(ids, owner):
    narrow = owner.token(policy(["DNS Read"], {f"com.cloudflare.api.account.zone.{ids['zone_id']}": "*"}))
    assert list(faults(narrow, ids, {Permission.ZONE_READ, Permission.DNS_READ})) == []
