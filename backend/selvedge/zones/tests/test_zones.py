import pytest
from hypothesis import given
from hypothesis import strategies as st

from selvedge.changes.actors import SYSTEM
from selvedge.organizations.actions import create_organization
from selvedge.zones.names import to_unicode


def test_a_new_zone_is_pending_with_its_organizations_name_servers(owner, stranger):
    ours, theirs = (member.get(member.add_zone("Example.COM.")) for member in (owner, stranger))
    assert (ours["name"], ours["status"], ours["is_served"]) == ("example.com", "pending", False)
    assert all(server.endswith(".ns.selvedge.localhost") for server in ours["name_servers"])
    assert len({*ours["name_servers"], *theirs["name_servers"]}) == 4
    assert ours["verification_key"] != theirs["verification_key"]


def test_test_names_are_active_at_once_only_in_the_local_stack(owner, settings):
    assert owner.get(owner.add_zone("shop.test"))["status"] == "active"
    settings.LOCAL_STACK = False
    assert owner.get(owner.add_zone("blog.test"))["status"] == "pending"


def test_an_internationalised_name_is_found_in_either_form(owner):
    zone = owner.get(owner.add_zone("Straße.test"))
    assert (zone["name"], zone["ascii_name"]) == ("straße.test", "xn--strae-oqa.test")
    for name in ("straße.test", "XN--STRAE-OQA.test."):
        assert [found["id"] for found in owner.get("/zones", name=name)] == [zone["id"]]


@given(st.text("abcxn-0189._", max_size=30))
def test_showing_a_name_never_raises(rest):
    assert to_unicode(f"_dmarc.xn--{rest}").startswith("_dmarc.")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("com", "public suffix"),
        ("co.uk", "public suffix"),
        ("github.io", "public suffix"),
        ("https://example.com/", "without a scheme"),
        ("192.0.2.1", "IP address"),
        ("a..test", "label"),
        ("*.example.com", "label"),
        ("a b.test", "label"),
        ("x" * 64 + ".test", "label"),
        ("abcdefgh." * 29 + "test", "longer than 253"),
        ("\u2603\u200d.test", "internationalised"),
        ("ns.selvedge.localhost", "belongs to the platform"),
    ],
)
def test_a_bad_name_is_refused_with_its_cause(owner, name, cause):
    assert cause in owner.refusal("POST", "/zones", {"name": name})["message"]


def test_a_name_exists_once_in_an_account_and_is_free_again_after_deletion(owner):
    zone = owner.add_zone("shop.test")
    owner.call("POST", f"{zone}/dns_records", {"name": "www", "type": "A", "content": "192.0.2.1"})
    assert owner.refusal("POST", "/zones", {"name": "SHOP.test"})["code"] == 1061
    assert owner.call("DELETE", zone) == {"id": zone.removeprefix("/zones/")}
    assert owner.get(f"{owner.add_zone('shop.test')}/dns_records") == []


def test_the_account_may_be_left_out_only_when_there_is_one(owner):
    create_organization("Second", owner=owner.user, actor=SYSTEM)
    assert owner.refusal("POST", "/zones", {"name": "shop.test"})["source"] == {"pointer": "/account"}


@pytest.mark.parametrize("setting", [{"type": "secondary"}, {"vanity_name_servers": ["ns.shop.test"]}])
def test_a_setting_that_we_lack_is_refused_unless_it_has_its_default(owner, setting):
    zone = owner.add_zone("shop.test")
    assert next(iter(setting)) in owner.refusal("PATCH", zone, setting)["message"]
    assert "Selvedge-Change" not in owner.send("PATCH", zone, {"type": "full", "vanity_name_servers": []})


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ({"name": "shop.test"}, ["shop.test"]),
        ({"name": "_acme-challenge.shop.test"}, []),
        ({"name": "test"}, []),
        ({"name": ""}, []),
        ({"name": "contains:%"}, []),
        ({"name": "starts_with:SHOP."}, ["shop.example.com", "shop.test"]),
        ({"name": "ends_with:.test", "direction": "desc"}, ["shop.test", "blog.test"]),
        ({"name": "not_equal:shop.test"}, ["blog.test", "shop.example.com"]),
        ({"name": "blog.test", "status": "pending"}, []),
        ({"name": "blog.test", "status": "pending", "match": "any"}, ["blog.test", "shop.example.com"]),
        ({"account.name": "owner", "type": "full", "status": "pending"}, ["shop.example.com"]),
        ({"type": "partial"}, []),
    ],
)
def test_filters(owner, query, names):
    for name in ("shop.test", "blog.test", "shop.example.com"):
        owner.add_zone(name)
    assert [zone["name"] for zone in owner.get("/zones", **query)] == names


def test_a_list_makes_no_query_for_each_zone(owner, django_assert_max_num_queries):
    for number in range(10):
        owner.add_zone(f"z{number}.test")
    with django_assert_max_num_queries(4):
        assert len(owner.get("/zones")) == 10


def test_the_list_of_page_rules_is_there_for_octodns(owner):
    assert owner.get(f"{owner.add_zone('shop.test')}/pagerules", status="active") == []
