from tests.support.api import policy

RECORD = {"name": "www", "type": "A", "content": "192.0.2.1"}
ZONE, ACCOUNT = "com.cloudflare.api.account.zone", "com.cloudflare.api.account"


def test_lists_show_only_ones_own(owner, stranger):
    owner.add_zone("shop.test")
    assert stranger.get("/zones") == []
    assert stranger.get("/zones", **{"account.id": owner.organization.id.hex, "match": "any", "status": "active"}) == []
    assert [account["name"] for account in stranger.get("/accounts")] == ["Stranger"]
    stranger.refusal("POST", "/zones", {"name": "a.test", "account": {"id": owner.organization.id.hex}}, status=404)


def test_a_role_limits_a_token_of_every_permission(owner, stranger):
    zone = owner.add_zone("shop.test")
    owner.admit(stranger, "DNS")
    assert stranger.get(zone)["permissions"] == ["#zone:read", "#dns_records:read", "#dns_records:edit"]
    stranger.call("POST", f"{zone}/dns_records", RECORD)
    assert stranger.refusal("DELETE", zone, status=403)["message"] == "This needs the permission Zone Write."


def test_a_token_for_one_zone_lists_and_edits_that_zone_alone(owner):
    zone, other = owner.add_zone("shop.test"), owner.add_zone("blog.test")
    holder = owner.token(policy(["DNS Write"], {f"{ZONE}.{zone.removeprefix('/zones/')}": "*"}))
    assert [found["name"] for found in holder.get("/zones")] == ["shop.test"]
    holder.call("POST", f"{zone}/dns_records", RECORD)
    holder.refusal("POST", f"{other}/dns_records", RECORD, status=404)
    holder.refusal("POST", "/zones", {"name": "new.test"}, status=403)
    assert holder.get("/accounts") == []


def test_a_denial_wins(owner):
    zone, other = owner.add_zone("shop.test"), owner.add_zone("blog.test")
    holder = owner.token(
        policy(["DNS Write"], {f"{ACCOUNT}.{owner.organization.id.hex}": {f"{ZONE}.*": "*"}}),
        policy(["DNS Write"], {f"{ZONE}.{zone.removeprefix('/zones/')}": "*"}, effect="deny"),
    )
    holder.call("POST", f"{other}/dns_records", RECORD)
    holder.refusal("POST", f"{zone}/dns_records", RECORD, status=403)
    assert holder.get(f"{zone}/dns_records") == []
    assert holder.get(zone)["permissions"] == ["#zone:read", "#dns_records:read"]


def test_a_policy_gives_nothing_that_the_tokens_owner_lacks(owner, stranger):
    zone = owner.add_zone("shop.test")
    holder = stranger.token(policy(["Zone Write"], {f"{ZONE}.{zone.removeprefix('/zones/')}": "*"}))
    holder.refusal("GET", zone, status=404)
