"""Lists as the workers pack them, searched by the edge, beside a plain search of their items."""

from ipaddress import ip_address, ip_network
from random import Random
from uuid import UUID

import pytest

from selvedge.contract import edge_pb2
from selvedge.contract.rules_pb2 import List
from selvedge.rules.language import NamedList, compile_expression
from selvedge_workers.compile.lists import list_message
from tests.edge.firewall_scopes import firewall, rule, trial, visit

LIST_ID = UUID(int=1)
KEY = bytes([edge_pb2.LIST]) + LIST_ID.bytes


def blocked(source, kind, items, visits):
    blocking = rule("true")
    blocking.expression.CopyFrom(
        compile_expression(f"{source} in $it", find_list=lambda _: NamedList(LIST_ID, kind)).message
    )
    organization = {KEY: list_message(kind, items).SerializeToString()} if items else {}
    report = trial(firewall(blocking), *visits, organization=organization)
    assert not report.HasField("refusal"), report.refusal
    return [outcome.is_stopped for outcome in report.outcomes]


@pytest.mark.parametrize("count", [0, 1, 2, 101])
def test_a_list_of_networks_holds_just_their_addresses(count):
    chance = Random(count)
    starts = [ip_address(chance.choice([b"\12\0\0", b"\x20\1\x0d\xb8" + bytes(11)]) + b"\0") for _ in range(count + 1)]
    networks = [
        ip_network((start + chance.randrange(2000), start.max_prefixlen - chance.randrange(6)), strict=False)
        for start in starts
    ]
    clients = [end + step for one in networks for end in (one[0], one[-1]) for step in (-1, 0, 1)]
    items = [(str(network), False) for network in networks[:count]]
    answers = blocked("ip.src", "ip", items, [visit(client=client) for client in clients])
    assert answers == [any(client in network for network in networks[:count]) for client in clients]


def test_a_list_of_as_numbers_holds_no_number_beyond_32_bits():
    items = [(str(number), False) for number in (1, 2, 64500, 2**32 - 1)]
    numbers = {0: False, 2: True, 3: False, 64500: True, 2**32 - 1: True, 2**32 + 1: False, -1: False}
    visits = [visit(body=f"[{number}]".encode()) for number in numbers]
    assert blocked("lookup_json_integer(http.request.body.raw, 0)", "asn", items, visits) == list(numbers.values())


def test_a_list_of_hosts_holds_its_names_and_those_below_its_wildcards():
    items = [("shop.test", False), ("*.below.test", False), ("*.both.test", True)]
    held = ["shop.test", "SHOP.test", "a.below.test", "a.b.below.test", "both.test", "a.both.test"]
    others = ["a.shop.test", "below.test", "abelow.test", "a.below.test.x", "shop.tes", "", "a" * 300 + ".below.test"]
    visits = [visit("/", ("Referer", name)) for name in held + others]
    assert blocked("http.referer", "hostname", items, visits) == [True] * len(held) + [False] * len(others)


def hostnames(text, *ends):
    return List(kind=List.HOSTNAMES, hostnames=text, hostname_ends=b"".join(end.to_bytes(4) for end in ends))


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (List(narrow_ranges=bytes(8)), "unknown kind"),
        (List(kind=List.ADDRESSES, narrow_ranges=bytes(7)), "not whole"),
        (List(kind=List.ADDRESSES, wide_ranges=bytes(64)), "disjoint"),
        (List(kind=List.AS_NUMBERS, narrow_ranges=(2).to_bytes(4) + (1).to_bytes(4)), "ascending"),
        (List(kind=List.AS_NUMBERS, wide_ranges=bytes(32)), "another kind"),
        (hostnames(b"ab", 1, 3), "cut short"),
        (hostnames(b"ba", 1, 2), "ascending"),
        (hostnames(b"A", 1), "lower case"),
        (hostnames(b"ab", 1), "something follows"),
    ],
)
def test_a_list_that_cannot_be_searched_is_refused(message, reason):
    assert reason in trial(organization={KEY: message.SerializeToString()}).refusal.reason
