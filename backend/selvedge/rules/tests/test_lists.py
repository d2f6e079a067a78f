import pytest

from selvedge.changes.models import Change
from selvedge.rules import list_items
from selvedge.rules.actions import lists as actions


@pytest.fixture
def new_list(owner):
    def create(kind="ip", name="office"):
        lists = f"{owner.account}/rules/lists"
        return f"{lists}/{owner.call('POST', lists, {'name': name, 'kind': kind})['id']}"

    return create


def addresses(*texts):
    return [{"ip": text} for text in texts]


def test_a_list_counts_its_items_and_keeps_its_name_and_kind(owner, new_list):
    path = new_list()
    operation = owner.call("POST", f"{path}/items", addresses("192.0.2.1", "198.51.100.0/24"))["operation_id"]
    assert owner.get(f"{owner.account}/rules/lists/bulk_operations/{operation}")["status"] == "completed"
    owner.call("PUT", path, {"description": "Our desks", "name": "other", "kind": "asn"})
    (listed,) = owner.get(f"{owner.account}/rules/lists")
    assert listed == owner.get(path)
    assert [listed[key] for key in ("name", "kind", "description", "num_items")] == ["office", "ip", "Our desks", 2]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"name": "office", "kind": "ip"}, "already a list"),
        ({"name": "Our Office", "kind": "ip"}, "lower-case"),
        ({"name": "moves", "kind": "url"}, "ip, asn, hostname, redirect"),
    ],
)
def test_a_list_is_refused_with_the_cause(owner, new_list, body, cause):
    new_list()
    assert cause in owner.refusal("POST", f"{owner.account}/rules/lists", body)["message"]


@pytest.mark.parametrize(
    ("kind", "given", "stored"),
    [
        ("ip", " 192.0.2.1/32\r", "192.0.2.1"),
        ("ip", "2001:DB8:0::/48", "2001:db8::/48"),
        ("ip", "::ffff:192.0.2.0/120", "192.0.2.0/24"),
        ("asn", "as64496", 64496),
        ("asn", 4294967295, 4294967295),
        ("hostname", {"url_hostname": "Straße.Example."}, {"url_hostname": "xn--strae-oqa.example"}),
        ("hostname", {"url_hostname": "*.a.test"}, {"url_hostname": "*.a.test", "exclude_exact_hostname": True}),
    ],
)
def test_an_item_has_one_spelling(owner, new_list, kind, given, stored):
    items = f"{new_list(kind)}/items"
    owner.call("POST", items, [{kind: given}, {kind: stored}])
    (item,) = owner.get(items)
    assert item[kind] == stored
    assert owner.get(f"{items}/{item['id']}") == item


@pytest.mark.parametrize(
    ("kind", "item", "cause"),
    [
        ("ip", {"ip": "192.0.2.7/24"}, "Write 192.0.2.0/24"),
        ("ip", {"ip": "192.0.2.0/33"}, "from 0 to 32"),
        ("ip", {"ip": "010.0.0.1"}, "not an address"),
        ("ip", {"ip": "fe80::1%eth0"}, "not an address"),
        ("ip", {"ip": "192.0.2.1", "asn": 5}, "no `asn`"),
        ("ip", {"ip": "192.0.2.1", "comment": "x" * 501}, "at most 500"),
        ("ip", "192.0.2.1", "an object with `ip`"),
        ("asn", {"asn": True}, "not an AS number"),
        ("asn", {"asn": 2**32}, "not an AS number"),
        ("hostname", {"hostname": "a.test"}, "`url_hostname`"),
        ("hostname", {"hostname": {"url_hostname": "https://a.test/"}}, "not a host name"),
        ("hostname", {"hostname": {"url_hostname": "a.*.test"}}, "not a host name"),
    ],
)
def test_one_bad_item_is_named_and_nothing_is_lost(owner, new_list, kind, item, cause):
    items = f"{new_list(kind)}/items"
    good = {kind: {"ip": "192.0.2.9", "asn": 9, "hostname": {"url_hostname": "b.test"}}[kind]}
    owner.call("PUT", items, [good])
    before = owner.get(items)
    error = owner.refusal("PUT", items, [good, item])
    assert cause in error["message"]
    assert (error["message"][:7], error["source"]["pointer"]) == ("Item 2:", "/1")
    assert owner.get(items) == before


def test_a_body_that_is_no_array_empties_nothing(owner, new_list):
    items = f"{new_list()}/items"
    owner.call("PUT", items, addresses("192.0.2.1"))
    for body in (None, {}, {"items": []}):
        assert "array" in owner.refusal("PUT", items, body)["message"]
    assert len(owner.get(items)) == 1


def test_replacing_edits_only_what_differs(owner, new_list):
    items = f"{new_list()}/items"
    owner.call("PUT", items, addresses("192.0.2.1", "192.0.2.2", "192.0.2.3"))
    before = owner.get(items)
    wanted = [*addresses("192.0.2.1", "192.0.2.4"), {"ip": "192.0.2.2", "comment": "printer"}]
    change = Change.objects.get(id=owner.send("PUT", items, wanted)["Selvedge-Change"])
    assert change.summary == "Deleted 1 list item, changed 1 list item, added 1 list item in office"
    after = owner.get(items)
    assert (after[0], after[1]["id"], after[1]["comment"]) == (before[0], before[1]["id"], "printer")
    assert "Selvedge-Change" not in owner.send("PUT", items, wanted)


def test_items_are_paged_searched_and_deleted(owner, new_list):
    items = f"{new_list()}/items"
    texts = [f"192.0.2.{number}" for number in range(1, 12)]
    owner.call("POST", items, addresses(*texts, "2001:db8::1"))
    seen, cursors = [], {"after": ""}
    while cursors:
        page = owner.send("GET", items, query_params={"per_page": 4, "cursor": cursors["after"]}).json()
        seen += [item["ip"] for item in page["result"]]
        cursors = page["result_info"]["cursors"]
    assert seen == sorted([*texts, "2001:db8::1"])
    assert [item["ip"] for item in owner.get(items, search="2001:DB8:0::1")] == ["2001:db8::1"]
    found = owner.get(items, search="192.0.2.1")
    assert [item["ip"] for item in found] == ["192.0.2.1", "192.0.2.10", "192.0.2.11"]
    for _ in range(2):
        owner.call("DELETE", items, {"items": [{"id": item["id"]} for item in found]})
        assert len(owner.get(items)) == 9


def test_a_stale_editor_replaces_nothing(owner, new_list):
    path = new_list()
    owner.call("PUT", f"{path}/items", addresses("192.0.2.1"))
    read = {"If-Match": owner.send("GET", path)["ETag"]}
    owner.call("PUT", f"{path}/items", addresses("192.0.2.2"), headers=read)
    owner.refusal("PUT", f"{path}/items", [], headers=read, status=412)


def test_a_list_that_a_rule_uses_stays(owner, new_list):
    path, zone = new_list(), owner.add_zone("shop.test")
    entrypoint = f"{zone}/rulesets/phases/http_request_firewall_custom/entrypoint"
    owner.call("POST", f"{path}/items", addresses("192.0.2.1"))
    owner.call("PUT", entrypoint, {"rules": [{"expression": "ip.src in $office", "action": "block"}]})
    assert owner.get(path)["num_referencing_filters"] == 1
    assert "A rule uses the list office" in owner.refusal("DELETE", path)["message"]
    owner.call("PUT", entrypoint, {"rules": []})
    owner.call("DELETE", path)
    owner.refusal("GET", path, status=404)


def test_another_organizations_list_does_not_exist(owner, stranger, new_list):
    path = new_list()
    operation = owner.call("POST", f"{path}/items", addresses("192.0.2.1"))["operation_id"]
    borrowed = path.replace(owner.account, stranger.account)
    for each in (borrowed, f"{borrowed}/items", f"{stranger.account}/rules/lists/bulk_operations/{operation}"):
        stranger.refusal("GET", each, status=404)
    stranger.refusal("PUT", f"{borrowed}/items", [], status=404)


def test_lists_have_limits(owner, new_list, monkeypatch):
    for module in (actions, list_items):
        monkeypatch.setattr(module, "MAX_ITEMS", 2)
    monkeypatch.setattr(actions, "MAX_ITEMS_OF_ORGANIZATION", 3)
    monkeypatch.setattr(actions, "MAX_HOSTNAME_CHARACTERS", 6)
    items, names = f"{new_list()}/items", f"{new_list('hostname', 'names')}/items"
    owner.call("PUT", items, addresses("192.0.2.1", "192.0.2.2"))
    owner.call("PUT", items, addresses("192.0.2.3", "192.0.2.4"))
    assert "at most 2 items" in owner.refusal("POST", items, addresses("192.0.2.5"))["message"]
    for hosts, cause in ((["a.test", "b.test"], "3 items together"), (["ab.test"], "6 characters")):
        assert cause in owner.refusal("PUT", names, [{"hostname": {"url_hostname": host}} for host in hosts])["message"]
