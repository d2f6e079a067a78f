from ipaddress import ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selvedge.contract import edge_pb2, firewall_pb2, rules_pb2
from selvedge.fleet.models import Entry
from selvedge_workers.compile import compile_scope
from selvedge_workers.compile.entries import QUICK_LIMIT, TooSlow
from selvedge_workers.compile.lists import list_message
from selvedge_workers.publishing import publish


def published(scope_id, kind):
    publish(scope_id, quick=False)
    entries = Entry.objects.filter(scope_id=scope_id, value__isnull=False).values_list("key", "value", "version")
    return {key[1:]: (value, version) for key, value, version in entries if key[0] == kind}


def add_list(owner, name, kind, items):
    lists = f"{owner.account}/rules/lists"
    list_id = owner.call("POST", lists, {"name": name, "kind": kind})["id"]
    owner.call("PUT", f"{lists}/{list_id}/items", [{kind: item} for item in items])
    return f"{lists}/{list_id}", bytes.fromhex(list_id)


@given(st.lists(st.tuples(st.integers(0, 255), st.integers(26, 32)), min_size=1))
def test_ranges_are_joined_and_cover_the_same_addresses(pairs):
    networks = [ip_network((number, length), strict=False) for number, length in pairs]
    packed = list_message("ip", [(str(network), False) for network in networks]).narrow_ranges
    ends = [int.from_bytes(packed[at : at + 4]) for at in range(0, len(packed), 4)]
    covered = [number for first, last in zip(ends[::2], ends[1::2], strict=True) for number in range(first, last + 1)]
    assert covered == sorted({int(address) for network in networks for address in network})
    assert all(last + 1 < following for last, following in zip(ends[1::2], ends[2::2], strict=False))


def test_a_wildcard_brings_its_base_only_if_asked():
    message = list_message("hostname", [("*.b.test", True), ("*.a.test", False), ("b.test", False)])
    assert message.hostnames == b"*.a.test*.b.testb.test"
    assert message.hostname_ends == b"".join(end.to_bytes(4) for end in (8, 16, 22))


def test_an_edit_compiles_its_own_list_alone(transactional_db, owner):
    scope = owner.organization
    large, large_id = add_list(owner, "large", "asn", range(1, 2 * QUICK_LIMIT + 3, 2))
    with pytest.raises(TooSlow):
        compile_scope(scope.scope.kind, scope.id, 1, {f"list:{large_id.hex()}"}, quick=True)
    before = published(scope.id, edge_pb2.LIST)
    _, small_id = add_list(owner, "small", "ip", ["2001:db8::/32"])
    publish(scope.id, quick=True)
    after = published(scope.id, edge_pb2.LIST)
    assert after[large_id] == before[large_id]
    assert rules_pb2.List.FromString(after[small_id][0]).wide_ranges.hex() == f"20010db8{'0' * 24}20010db8{'f' * 24}"
    owner.call("DELETE", large)
    assert set(published(scope.id, edge_pb2.LIST)) == {small_id}


def test_an_access_rules_entry_follows_its_target(site, owner):
    rules = f"{site.path}/firewall/access_rules/rules"
    rule = owner.call("POST", rules, {"mode": "whitelist", "configuration": {"target": "ip", "value": "192.0.2.1"}})
    entry = firewall_pb2.AccessRule(id=bytes.fromhex(rule["id"]), action=firewall_pb2.ALLOW).SerializeToString()
    for target, value, key in (
        ("ip_range", "192.0.0.0/16", b"\x01\xc0\x00"),
        ("ip_range", "2001:db8::/48", b"\x02\x20\x01\x0d\xb8\x00\x00"),
        ("asn", "AS258", b"\x03\x00\x00\x01\x02"),
        ("country", "PT", b"\x04PT"),
    ):
        owner.call("PATCH", f"{rules}/{rule['id']}", {"configuration": {"target": target, "value": value}})
        assert {key: value for key, (value, _) in published(site.id, edge_pb2.ACCESS_RULE).items()} == {key: entry}
    assert firewall_pb2.Firewall.FromString(published(site.id, edge_pb2.FIREWALL)[b""][0]).has_access_rules
    owner.call("DELETE", f"{rules}/{rule['id']}")
    assert published(site.id, edge_pb2.ACCESS_RULE) == published(site.id, edge_pb2.FIREWALL) == {}
