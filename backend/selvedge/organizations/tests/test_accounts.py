import pytest
from django.apps import apps

from selvedge.accounts.models import Factor, PlatformSettings, User
from selvedge.changes.models import Change

RECORD = {"name": "www", "type": "A", "content": "192.0.2.1"}


def enrol(member, factor):
    User.objects.filter(id=member.user.id).update(strongest_factor=factor)


def put_settings(owner, **values):
    return owner.call("PUT", owner.account, {"name": "Owner", "settings": values})["settings"]


def test_users_create_organizations_only_where_sign_up_is_open(owner):
    owner.refusal("POST", "/accounts", {"name": "Second"}, status=403)
    PlatformSettings.objects.create(sign_up="open")
    assert "#member:edit" in owner.call("POST", "/accounts", {"name": "Second"})["permissions"]
    assert "one line" in owner.refusal("POST", "/accounts", {"name": "a\r\nBcc: x@example.test"})["message"]


@pytest.mark.parametrize(
    ("setting", "too_weak"), [("enforce_twofactor", Factor.PASSWORD), ("enforce_security_key", Factor.CODE)]
)
def test_a_member_without_the_required_factor_can_do_nothing_there(owner, stranger, setting, too_weak):
    zone, own_zone = owner.add_zone("shop.test"), stranger.add_zone("own.test")
    owner.admit(stranger, "Administrator")
    enrol(owner, too_weak)
    assert "lock you out" in owner.refusal("PUT", owner.account, {"name": "O", "settings": {setting: True}})["message"]
    enrol(owner, Factor.SECURITY_KEY)
    put_settings(owner, **{setting: True})

    enrol(stranger, too_weak)
    for caller in (stranger, stranger.browser()):
        assert [caller.refusal("GET", path, status=403)["code"] for path in (zone, owner.account)] == [9121, 9121]
        assert caller.get("/zones") == [caller.get(own_zone)]
        assert caller.get("/user")["organizations"][0]["barred"]["code"] == 9121
    enrol(stranger, too_weak + 1)
    assert stranger.get(zone) == stranger.browser().get(zone)
    stranger.browser(factor=too_weak).refusal("GET", zone, status=403)  # has it, but did not sign in with it


def test_a_client_that_knows_only_cloudflares_settings_leaves_ours_alone(owner):
    enrol(owner, Factor.SECURITY_KEY)
    ours = put_settings(owner, enforce_security_key=True, idle_timeout_minutes=30)
    assert put_settings(owner, enforce_twofactor=True) == ours
    assert put_settings(owner, enforce_twofactor=False)["enforce_security_key"] is False


def test_deleting_an_organization_says_what_will_go_and_keeps_the_trail(owner, stranger):
    for name in ("shop.test", "blog.test"):
        owner.call("POST", f"{owner.add_zone(name)}/dns_records", RECORD)
    role = owner.call("POST", f"{owner.account}/roles", {"name": "Own", "permission_keys": ["organization:edit"]})
    owner.admit(stranger, {"id": role["id"]})
    preview = owner.get(f"{owner.account}/deletion")
    assert {loss["noun"]: loss["count"] for loss in preview["losses"]} == {
        "zones": 2,
        "DNS records": 2,
        "members": 2,
        "custom role": 1,
    }
    assert stranger.get(f"{owner.account}/deletion")["obstacles"]
    stranger.refusal("DELETE", owner.account, status=403)

    owner.call("DELETE", owner.account)
    assert (owner.get("/accounts"), apps.get_model("dns.DnsRecord").objects.count()) == ([], 0)
    trail = set(Change.objects.filter(organization_id=owner.organization.id).values_list("summary", flat=True))
    assert {"Added the zone shop.test", "Deleted the zone shop.test", "Deleted the organization Owner"} <= trail


def test_deleting_a_user_says_what_will_go_and_keeps_the_trail(owner, stranger):
    zone = owner.add_zone("shop.test")
    owner.admit(stranger, "DNS")
    stranger.call("POST", f"{zone}/dns_records", RECORD)
    browser = stranger.browser()
    assert "last Super Administrator of Stranger" in browser.get("/user/deletion")["obstacles"][0]
    stranger.call("DELETE", stranger.account)
    preview = browser.get("/user/deletion")
    assert ([loss["noun"] for loss in preview["losses"]], preview["obstacles"]) == (
        ["membership of Owner", "API token"],
        [],
    )

    stranger.refusal("DELETE", "/user", status=403)
    browser.call("DELETE", "/user")
    stranger.refusal("GET", zone, status=403)
    browser.refusal("GET", zone, status=401)
    changes = owner.get(f"{owner.account}/changes", **{"zone.id": zone.removeprefix("/zones/")})
    assert changes[0]["actor"]["email"] == "stranger@example.test"


def test_a_user_edits_their_profile(owner):
    owner.call("PATCH", "/user", {"first_name": "Test", "country": "NZ", "email": "ignored@example.test"})
    user = owner.call("PATCH", "/user", {"country": None})
    assert (user["first_name"], user["country"], user["email"]) == ("Test", None, "owner@example.test")
