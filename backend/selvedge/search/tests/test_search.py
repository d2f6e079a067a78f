from tests.support.api import Api, policy


def found(caller, words, **more):
    result = caller.get("/search", search=words, **more)
    return [[each["name"] for each in result[kind]] for kind in ("zones", "records")]


def test_zones_and_records_are_found_as_far_as_the_caller_may_read_them(owner, stranger):
    names = ("myshop.test", "shop.test", "bücher.test")
    longer, shop, _ = (owner.add_zone(name).removeprefix("/zones/") for name in names)
    for zone in (f"/zones/{longer}", f"/zones/{shop}", stranger.add_zone("theirshop.test")):
        owner_of = owner if zone[7:] in (longer, shop) else stranger
        owner_of.call("POST", f"{zone}/dns_records", {"name": "www", "type": "A", "content": "192.0.2.7"})
    owner.call("POST", f"/zones/{shop}/dns_records", {"name": "note", "type": "TXT", "content": "192.0.2.7"})

    assert found(owner, "SHOP.test.")[0] == ["shop.test", "myshop.test"]
    assert found(owner, "bücher") == [["xn--bcher-kva.test"], []]
    assert found(owner, "192.0.2.7") == [[], ["www.shop.test", "note.shop.test", "www.myshop.test"]]
    assert found(owner, "www", **{"zone.id": longer}) == [[], ["www.myshop.test", "www.shop.test"]]
    assert found(owner, "%_") == [[], []]

    on_shop = {f"com.cloudflare.api.account.zone.{shop}": "*"}
    assert found(owner.token(policy(["Zone Read"], on_shop)), "shop", **{"zone.id": shop}) == [["shop.test"], []]
    limited = {"name": "Notes", "policies": [policy(["DNS Read"], on_shop)]}
    limited["record_limits"] = [{"name": "note.shop.test", "types": ["TXT"]}]
    token = Api.with_token(owner.call("POST", "/user/tokens", limited)["value"])
    assert found(token, "192.0.2.7") == [[], ["note.shop.test"]]
