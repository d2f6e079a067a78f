"""The names that partial zones point their CNAMEs at."""

import dns.rcode
import pytest

from tests.edge.harness import Edge
from tests.edge.scopes import name_entry, origin, pb, platform, proxied, zone, zone_entry

EDGES = ["192.0.2.100", "2001:db8::100"]
RECORDS = """
held A 192.0.2.1
held TXT "not for others"
held MX 10 mx.elsewhere.test.
alias CNAME pages.elsewhere.test.
loop CNAME loop.shop.test.cdn.platform.test.
*.wild A 192.0.2.2
cut NS ns.elsewhere.test.
"""


@pytest.fixture(scope="module")
def edge(tmp_path_factory):
    ours = platform(EDGES)
    ours.entries |= zone_entry("platform.test") | name_entry("*.cdn.platform.test", addresses=pb.Name.EDGES)
    shop = zone("shop.test", RECORDS, proxied("www.shop.test", origin("127.0.0.1", 1)))
    with Edge(tmp_path_factory.mktemp("edge")) as running:
        running.push(ours, shop, zone("unproved.test", "www A 192.0.2.3", served=False))
        yield running


@pytest.mark.parametrize(
    ("host", "rtype", "values"),
    [
        ("www.shop.test", "A", EDGES[:1]),
        ("WWW.Shop.test", "AAAA", EDGES[1:]),
        ("held.shop.test", "A", ["192.0.2.1"]),
        ("alias.shop.test", "A", ["pages.elsewhere.test."]),
        ("loop.shop.test", "A", ["loop.shop.test.cdn.platform.test."]),
        ("any.wild.shop.test", "A", ["192.0.2.2"]),
        ("edges", "A", EDGES[:1]),
        ("www.unproved.test", "A", EDGES[:1]),
    ],
)
def test_a_target_has_the_addresses_of_its_host(edge, host, rtype, values):
    assert list(edge.values(f"{host}.cdn.platform.test", rtype)) == values


@pytest.mark.parametrize(
    ("host", "rtype"),
    [("held", "TXT"), ("held", "MX"), ("held", "AAAA"), ("absent", "A"), ("cut", "NS"), ("a.cut", "A")],
)
def test_a_target_has_nothing_else_and_yet_exists(edge, host, rtype):
    reply = edge.ask(f"{host}.shop.test.cdn.platform.test", rtype)
    assert (reply.rcode(), reply.answer) == (dns.rcode.NOERROR, [])
    assert [(str(each.name), each.rdtype.name) for each in reply.authority] == [("platform.test.", "SOA")]


def test_only_the_platform_zone_has_targets(edge):
    assert edge.ask("held.shop.test.cdn.shop.test", "A").rcode() == dns.rcode.NXDOMAIN
