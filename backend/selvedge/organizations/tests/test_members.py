from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from selvedge.changes.models import Change
from selvedge.organizations.actions.members import remove_ended_memberships
from selvedge.organizations.models import Membership
from tests.support.api import in_days, policy

RECORD = {"name": "www", "type": "A", "content": "192.0.2.1"}
SUPER = "Super Administrator"


def id_of(path):
    return path.rpartition("/")[2]


def custom_role(owner, *keys):
    return {"id": owner.call("POST", f"{owner.account}/roles", {"name": " ".join(keys), "permission_keys": keys})["id"]}


def test_roles_add_up_and_each_keeps_to_its_zones(owner, stranger):
    shop, blog, hidden = (owner.add_zone(f"{name}.test") for name in ("shop", "blog", "hidden"))
    editor = {"id": owner.role("DNS"), "zones": [id_of(shop)]}
    reader = {"id": owner.role("Administrator Read Only"), "zones": [id_of(blog)]}
    owner.admit(stranger, editor, reader)
    assert [zone["name"] for zone in stranger.get("/zones")] == ["blog.test", "shop.test"]
    stranger.call("POST", f"{shop}/dns_records", RECORD)
    stranger.refusal("POST", f"{blog}/dns_records", RECORD, status=403)
    stranger.refusal("GET", hidden, status=404)
    stranger.refusal("GET", f"{owner.account}/members", status=403)
    assert stranger.get(owner.account)["permissions"] == ["#organization:read"]


def test_naming_another_organizations_zone_or_role_gives_nothing(owner, stranger, member):
    foreign, insider = stranger.add_zone("shop.test"), member("insider")
    owner.admit(insider, {"id": owner.role("DNS"), "zones": [id_of(foreign)]})
    insider.refusal("GET", foreign, status=404)
    body = {"email": "guest@example.test", "roles": [custom_role(stranger, "zone:read")]}
    assert "has no role" in owner.refusal("POST", f"{owner.account}/members", body)["message"]


def test_cloudflares_policies_are_read_as_roles_on_zones(owner):
    zone = id_of(owner.add_zone("shop.test"))
    allow = {"access": "allow", "permission_groups": [{"id": owner.role("DNS")}], "resource_groups": [{"id": zone}]}
    invited = owner.invite("guest@example.test", policies=[allow])
    assert [(role["name"], role["zones"]) for role in invited["roles"]] == [("DNS", [zone])]
    path = f"{owner.account}/members/{invited['id']}"
    assert owner.call("PUT", path, invited)["roles"] == invited["roles"]
    assert "only add up" in owner.refusal("PUT", path, {"policies": [allow | {"access": "deny"}]})["message"]


def test_a_changed_role_and_a_removal_act_on_the_next_request(owner, stranger):
    records = f"{owner.add_zone('shop.test')}/dns_records"
    role = custom_role(owner, "dns_records:edit")
    path, browser = owner.admit(stranger, role), stranger.browser()
    stranger.call("POST", records, RECORD)
    owner.call(
        "PUT", f"{owner.account}/roles/{role['id']}", {"name": "Reader", "permission_keys": ["dns_records:read"]}
    )
    for caller in (stranger, browser):
        caller.refusal("POST", records, RECORD, status=403)
    assert "has this role" in owner.refusal("DELETE", f"{owner.account}/roles/{role['id']}")["message"]
    owner.call("DELETE", path)
    for caller in (stranger, browser):
        caller.refusal("GET", records, status=404)
    owner.call("DELETE", f"{owner.account}/roles/{role['id']}")


def test_nobody_grants_what_they_do_not_hold(owner, stranger):
    shop = id_of(owner.add_zone("shop.test"))
    manager, dns = custom_role(owner, "member:edit"), owner.role("DNS")
    own = owner.admit(stranger, manager, {"id": dns, "zones": [shop]})
    members = f"{owner.account}/members"
    stranger.call("POST", members, {"email": "a@example.test", "roles": [{"id": dns, "zones": [shop]}]})
    for method, path, body in (
        ("POST", members, {"email": "b@example.test", "roles": [dns]}),
        ("PUT", own, {"roles": [owner.role(SUPER)]}),
        ("POST", f"{owner.account}/roles", {"name": "Wide", "permission_keys": ["zone:edit"]}),
        (
            "PUT",
            f"{owner.account}/roles/{manager['id']}",
            {"name": "M", "permission_keys": ["member:edit", "waf:read"]},
        ),
        ("DELETE", f"{members}/{owner.get(members, search='owner')[0]['id']}", None),
        ("POST", f"{members}/{owner.invite('c@example.test', SUPER)['id']}/invitation", {"send_mail": False}),
    ):
        assert "which you do not hold" in stranger.refusal(method, path, body, status=403)["message"]


def test_a_token_grants_no_more_than_its_policies(owner):
    zone, everywhere = id_of(owner.add_zone("shop.test")), {"com.cloudflare.api.account.*": "*"}
    body = {"email": "guest@example.test", "roles": [owner.role("DNS")]}
    allow = policy(["Members Write", "DNS Write"], everywhere)
    deny = policy(["DNS Write"], {f"com.cloudflare.api.account.zone.{zone}": "*"}, effect="deny")
    for narrow in (owner.token(policy(["Members Write"], everywhere)), owner.token(allow, deny)):
        narrow.refusal("POST", f"{owner.account}/members", body, status=403)
    owner.token(allow).call("POST", f"{owner.account}/members", body)


def test_a_limited_member_cannot_outlast_their_limits(owner, stranger):
    own = owner.admit(stranger, SUPER, ends_on=in_days(5), ends_after_days_unused=3)
    for lifted in ({"ends_on": None}, {"ends_on": in_days(6)}, {"ends_after_days_unused": None}):
        stranger.refusal("PUT", own, lifted, status=403)
    guest = {"email": "guest@example.test", "roles": [owner.role("DNS")]}
    for looser in ({}, {"ends_on": in_days(4)}):
        stranger.refusal("POST", f"{owner.account}/members", guest | looser, status=403)
    stranger.call("POST", f"{owner.account}/members", guest | {"ends_on": in_days(4), "ends_after_days_unused": 3})

    role = custom_role(owner, "zone:read")
    owner.invite("lasting@example.test", role)
    wider = {"name": "Wider", "permission_keys": ["member:edit"]}
    stranger.refusal("PUT", f"{owner.account}/roles/{role['id']}", wider, status=403)


def test_a_member_without_api_access_cannot_give_it(owner, stranger):
    own = owner.admit(stranger, SUPER, api_access_enabled=False)
    stranger.browser().refusal("PUT", own, {"api_access_enabled": True}, status=403)


def test_a_client_that_knows_nothing_of_zones_does_not_lift_their_limit(owner, stranger):
    zone, dns = id_of(owner.add_zone("shop.test")), owner.role("DNS")
    path = owner.admit(stranger, {"id": dns, "zones": [zone]})
    kept = owner.call("PUT", path, {"roles": [{"id": dns}, {"id": owner.role("Analytics")}]})
    assert [role["zones"] for role in kept["roles"]] == [[zone], None]
    assert owner.call("PUT", path, {"roles": [{"id": dns, "zones": None}]})["roles"][0]["zones"] is None


@pytest.mark.parametrize("column", ["ends_on", "last_used_on"])
def test_a_membership_ends_on_its_date_or_after_days_unused(owner, stranger, column):
    zone = owner.add_zone("shop.test")
    row = Membership.objects.filter(id=id_of(owner.admit(stranger, "DNS", ends_after_days_unused=30)))
    row.update(last_used_on=timezone.now() - timedelta(days=29))
    stranger.get(zone)
    assert timezone.now() - row.get().last_used_on < timedelta(minutes=1)
    row.update(**{column: timezone.now() - timedelta(days=31)})
    stranger.refusal("GET", zone, status=404)
    assert [found["name"] for found in stranger.get("/user")["organizations"]] == ["Stranger"]
    remove_ended_memberships()
    assert Change.objects.latest("created_on").summary == "The membership of stranger@example.test ended"
    assert not row.exists()


def test_api_access_can_be_switched_off_for_a_member(owner, stranger):
    zone = owner.add_zone("shop.test")
    owner.admit(stranger, "DNS", api_access_enabled=False)
    assert stranger.refusal("GET", zone, status=403)["code"] == 9122
    assert stranger.get("/zones") == []
    assert stranger.browser().get(zone)["name"] == "shop.test"


def test_the_last_super_administrator_stays(owner, stranger):
    owner.admit(stranger, SUPER, ends_on=in_days(30))
    owner.invite("guest@example.test", SUPER)
    own = owner.get("/memberships")[0]["id"]
    path = f"{owner.account}/members/{own}"
    for method, target, body in (
        ("DELETE", f"/memberships/{own}", None),
        ("DELETE", path, None),
        ("PUT", path, {"roles": [owner.role("Administrator")]}),
        ("PUT", path, {"roles": [{"id": owner.role(SUPER), "zones": ["1" * 32]}]}),
        ("PUT", path, {"ends_on": in_days(1)}),
        ("PUT", path, {"ends_after_days_unused": 90}),
    ):
        assert owner.refusal(method, target, body)["code"] == 1003
    assert owner.browser().refusal("DELETE", "/user")["code"] == 1003


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("whom", ["themselves", "each other"])
def test_two_super_administrators_cannot_both_go_at_once(member, whom):
    def remove(caller, path, barrier):
        barrier.wait()
        try:
            return caller.send("DELETE", path).status_code
        finally:
            connection.close()

    for number in range(5):
        first, second = member(f"first{number}"), member(f"second{number}")
        paths = [f"{first.account}/members/{first.get('/memberships')[0]['id']}", first.admit(second, SUPER)]
        with ThreadPoolExecutor(2) as threads:
            targets = paths if whom == "themselves" else paths[::-1]
            statuses = list(threads.map(remove, [first, second], targets, [Barrier(2)] * 2))
        assert (statuses.count(200), first.organization.memberships.count()) == (1, 1)


def test_changing_a_role_asks_a_browser_for_fresh_proof(owner, stranger):
    path, body = owner.admit(stranger, "DNS"), {"roles": [owner.role("Administrator")]}
    long_ago = {"proved_on": timezone.now() - timedelta(hours=1)}
    assert owner.browser(**long_ago).refusal("PUT", path, body, status=403)["code"] == 9120
    assert stranger.browser(**long_ago).refusal("PUT", path, body, status=403)["code"] == 10000
    owner.browser().call("PUT", path, body)
