import pytest

from selvedge.firewall.models import AccessRule


@pytest.fixture(params=["zone", "organization"])
def rules(request, owner):
    return f"{owner.add_zone('shop.test') if request.param == 'zone' else owner.account}/firewall/access_rules/rules"


@pytest.fixture
def zone_rules(owner):
    return f"{owner.add_zone('shop.test')}/firewall/access_rules/rules"


def rule(value, target="ip", mode="block", **more):
    return {"mode": mode, "configuration": {"target": target, "value": value}, **more}


def test_a_rule_is_added_edited_and_deleted(owner, rules):
    added = owner.call("POST", rules, rule("192.0.2.1", notes="scanner"))
    assert added["scope"]["id"] in rules
    assert added["scope"]["type"] == ("zone" if rules.startswith("/zones") else "organization")
    path = f"{rules}/{added['id']}"
    read = {"If-Match": owner.send("GET", path)["ETag"]}
    edited = owner.call("PATCH", path, {"mode": "whitelist"}, headers=read)
    assert edited == added | {"mode": "whitelist", "modified_on": edited["modified_on"]}
    assert owner.get(rules) == [edited]
    owner.refusal("DELETE", path, headers=read, status=412)
    assert owner.call("DELETE", path) == {"id": added["id"]}
    assert owner.get(rules) == []


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        (("2001:DB8:0::1", "ip"), ("2001:db8::1", "ip6")),
        (("::ffff:192.0.2.1", "ip6"), ("192.0.2.1", "ip")),
        (("2001:db8::/48", "ip_range"), ("2001:db8::/48", "ip_range")),
        (("64496", "asn"), ("AS64496", "asn")),
        (("pt", "country"), ("PT", "country")),
    ],
)
def test_a_target_has_one_spelling_and_one_rule(owner, zone_rules, given, stored):
    assert owner.call("POST", zone_rules, rule(*given))["configuration"] == rule(*stored)["configuration"]
    assert owner.refusal("POST", zone_rules, rule(*stored, mode="challenge"))["code"] == 10009
    assert len(owner.get(zone_rules, **{"configuration.value": given[0]})) == 1


@pytest.mark.parametrize(
    ("value", "target", "cause"),
    [
        ("192.0.2", "ip", "not an address"),
        ("192.0.2.0/25", "ip_range", "A list takes any range"),
        ("192.0.2.9/24", "ip_range", "Write 192.0.2.0/24"),
        ("AS", "asn", "not an AS number"),
        ("UK", "country", "is GB"),
        ("T1", "country", "not offered"),
    ],
)
def test_a_target_that_would_never_match_is_refused(owner, zone_rules, value, target, cause):
    error = owner.refusal("POST", zone_rules, rule(value, target))
    assert cause in error["message"]
    assert error["source"]["pointer"] == "/configuration/value"


def test_an_edit_cannot_make_a_duplicate(owner, zone_rules):
    owner.call("POST", zone_rules, rule("192.0.2.1"))
    second = owner.call("POST", zone_rules, rule("192.0.2.2"))
    assert owner.refusal("PATCH", f"{zone_rules}/{second['id']}", rule("192.0.2.1"))["code"] == 10009


def test_rules_are_filtered_and_ordered(owner, zone_rules):
    for each in (rule("192.0.2.1", notes="100% Spam"), rule("192.0.2.10", mode="challenge"), rule("PT", "country")):
        owner.call("POST", zone_rules, each)

    def found(**query):
        return [each["configuration"]["value"] for each in owner.get(zone_rules, **query)]

    assert found() == ["PT", "192.0.2.10", "192.0.2.1"]
    assert found(order="configuration.value", direction="asc", search="192") == ["192.0.2.1", "192.0.2.10"]
    assert found(**{"configuration.value": "192.0.2.1"}) == found(notes="% spam") == ["192.0.2.1"]
    assert found(mode="challenge", **{"configuration.target": "country"}) == []
    assert found(mode="challenge", match="any", **{"configuration.target": "country"}) == ["PT", "192.0.2.10"]


def test_rules_belong_to_their_zone_and_go_with_it(owner, zone_rules):
    added = owner.call("POST", zone_rules, rule("192.0.2.1"))
    for other in (owner.add_zone("blog.test"), owner.account):
        owner.refusal("DELETE", f"{other}/firewall/access_rules/rules/{added['id']}", status=404)
    owner.call("DELETE", zone_rules.partition("/firewall")[0])
    assert not AccessRule.objects.exists()
