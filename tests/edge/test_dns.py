"""DNS through the real sockets. test_dns_against_knot.py covers the look-up itself more widely."""

import socket
import time

import dns.edns
import dns.flags
import dns.message
import dns.opcode
import dns.query
import pytest
from dns.rcode import BADVERS, FORMERR, NOERROR, NOTIMP, NXDOMAIN, REFUSED, SERVFAIL

from selvedge.contract import edge_pb2 as pb
from selvedge_deploy.ports import loopback_addresses
from tests.edge.harness import Edge
from tests.edge.scopes import NAME_SERVERS, SOA, Scope, name_entry, platform, record_set, zone, zone_entry
from tests.support.waiting import PATIENCE_SECONDS

DS = "1 13 2 " + "ab" * 32


def texts(owner, count):
    return "".join(f'{owner} TXT "{number:0100}"\n' for number in range(count))


def crowded_delegation(owner, servers_under):
    lines = "{owner} NS n{n}.{under}\nn{n}.{under} A 192.0.2.{n}\nn{n}.{under} AAAA 2001:db8::{n}\n"
    return "".join(lines.format(owner=owner, under=servers_under, n=n) for n in range(12))


RECORDS = f"""
    www A 192.0.2.1
    mail MX 10 www
    _sip._tcp SRV 0 0 5060 www
    to-edge CNAME proxied
    to-broken CNAME broken
    to-child CNAME www.child
    loop-a CNAME loop-b
    loop-b CNAME LOOP-A
    secure NS ns.elsewhere.test.
    secure DS {DS}
""" + "".join(
    [
        texts("medium", 8),
        texts("large", 20),
        texts("huge", 570),
        crowded_delegation("inside", "inside"),
        crowded_delegation("sibling", "servers"),
        *(f"c{number} CNAME c{number + 1}\n" for number in range(40)),
    ]
)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    entries = name_entry("proxied.shop.test", record_set("TXT", "hello"), addresses=pb.Name.EDGES)
    entries |= name_entry("v4.shop.test", addresses=pb.Name.EDGES_IPV4_ONLY)
    entries |= name_entry("v6.shop.test", addresses=pb.Name.EDGES_IPV6_ONLY)
    entries |= name_entry("broken.shop.test", record_set("TXT", "fine"), addresses=pb.Name.UNRESOLVED)
    with Edge(tmp_path_factory.mktemp("edge")) as edge:
        edge.push(
            platform(["198.51.100.1", "2001:db8::1", "198.51.100.2"]),
            zone("shop.test", RECORDS, entries),
            zone("child.shop.test", "www A 192.0.2.2"),
            zone("secure.shop.test"),
        )
        yield edge


def exchange(edge, *packets):
    """The first reply to these datagrams, as it came."""
    with socket.socket(type=socket.SOCK_DGRAM) as client:
        client.settimeout(PATIENCE_SECONDS)
        for packet in packets:
            client.sendto(packet, edge.dns)
        return client.recv(65535)


def query(name="www.shop.test", kind="A", **options):
    return dns.message.make_query(name, kind, **options).to_wire()


def frame(packet):
    return len(packet).to_bytes(2) + packet


def connect(edge):
    return socket.create_connection(edge.dns, PATIENCE_SECONDS)


@pytest.mark.parametrize("tcp", [False, True])
@pytest.mark.parametrize("address", loopback_addresses())
def test_answers_over_each_transport(shop, address, tcp):
    reply = shop.ask("www.shop.test", address=address, tcp=tcp)
    assert dns.flags.to_text(reply.flags) == "QR AA RD"
    assert [str(records) for records in reply.answer] == ["www.shop.test. 300 IN A 192.0.2.1"]


def test_wildcard_socket_replies_from_the_address_that_was_asked(tmp_path):
    wildcards = [{"127.0.0.1": "0.0.0.0", "::1": "::"}[address] for address in loopback_addresses()]
    with Edge(tmp_path, addresses=wildcards) as edge:
        # dnspython accepts a reply from no other address.
        for address in ("127.0.0.2", "127.0.0.3", *loopback_addresses()):
            assert edge.ask("shop.test", address=address).rcode() == REFUSED


def test_case_of_the_question_is_kept_each_time(shop):
    for name in ("wWw.ShOp.TesT.", "WWW.shop.tESt.", "www.shop.test."):
        reply = shop.ask(name)
        assert reply.question[0].name.to_text() == reply.answer[0].name.to_text() == name


def test_names_are_compressed_only_where_allowed(shop):
    assert exchange(shop, query("mail.shop.test", "MX")).endswith(b"\0\x0a\3www\xc0\x11")
    assert exchange(shop, query("_sip._tcp.shop.test", "SRV")).endswith(b"\3www\4shop\4test\0")


@pytest.mark.parametrize(
    ("name", "v4", "v6"),
    [
        ("proxied", ["198.51.100.1", "198.51.100.2"], ["2001:db8::1"]),
        ("v4", ["198.51.100.1", "198.51.100.2"], []),
        ("v6", [], ["2001:db8::1"]),
    ],
)
def test_proxied_name_answers_with_the_edges_addresses(shop, name, v4, v6):
    assert sorted(shop.values(f"{name}.shop.test")) == v4
    assert shop.values(f"{name}.shop.test", "AAAA") == v6


def test_proxied_answer_lasts_a_minute_and_leaves_other_types_alone(shop):
    assert [records.ttl for records in shop.ask("to-edge.shop.test").answer] == [300, 60]
    assert shop.values("proxied.shop.test", "TXT") == ['"hello"']


def test_new_edge_address_needs_no_change_to_any_zone(edge):
    edge.push(zone("shop.test", entries=name_entry("shop.test", addresses=pb.Name.EDGES)))
    assert (edge.ask("shop.test").rcode(), edge.values("shop.test")) == (NOERROR, [])
    edge.push(platform(["198.51.100.7"]))
    assert edge.values("shop.test") == ["198.51.100.7"]


def test_unresolved_flattening_fails_only_for_addresses(shop):
    for name in ("broken.shop.test", "to-broken.shop.test"):
        reply = shop.ask(name)
        assert (reply.rcode(), reply.answer) == (SERVFAIL, [])
    assert shop.values("broken.shop.test", "TXT") == ['"fine"']


@pytest.mark.parametrize("name", ["shop.test", "proxied.shop.test", "to-edge.shop.test", "v6.shop.test"])
def test_any_gets_one_set(shop, name):
    assert len(shop.ask(name, "ANY").answer) == 1


@pytest.mark.parametrize(("name", "length"), [("loop-a", 2), ("c0", 16), ("to-child", 1)])
def test_chain_ends_at_a_loop_at_its_limit_and_at_another_zone(shop, name, length):
    reply = shop.ask(f"{name}.shop.test")
    assert (reply.rcode(), len(reply.answer), reply.authority) == (NOERROR, length, [])


def test_denial_lasts_as_long_as_the_soas_minimum(shop):
    reply = shop.ask("absent.shop.test")
    assert reply.rcode() == NXDOMAIN
    assert [str(records) for records in reply.authority] == [f"shop.test. 120 IN SOA {SOA}"]


def test_ds_comes_from_the_parent_only_if_it_has_the_cut(shop):
    assert shop.values("secure.shop.test", "DS") == [DS]
    reply = shop.ask("child.shop.test", "DS")
    assert (reply.rcode(), str(reply.authority[0].name)) == (NOERROR, "child.shop.test.")


@pytest.mark.parametrize(
    ("name", "options", "count"),
    [
        ("medium", {"payload": 1232}, 8),
        ("medium", {}, 0),
        ("medium", {"payload": 600}, 0),
        ("medium", {"payload": 1}, 0),
        ("large", {"payload": 4096}, 0),
        ("large", {"tcp": True}, 20),
        ("huge", {"tcp": True}, 570),
    ],
)
def test_reply_that_does_not_fit_is_truncated(shop, name, options, count):
    reply = shop.ask(f"{name}.shop.test", "TXT", **options)
    assert (sum(map(len, reply.answer)), bool(reply.flags & dns.flags.TC)) == (count, not count)
    assert (reply.edns == 0) == ("payload" in options)


def test_only_glue_inside_the_delegation_is_worth_truncating_for(shop):
    assert shop.ask("inside.shop.test").flags & dns.flags.TC
    assert len(shop.ask("inside.shop.test", tcp=True).additional) == 24
    reply = shop.ask("sibling.shop.test")
    assert not reply.flags & dns.flags.TC
    assert 0 < len(reply.additional) < 24


def test_edns_echoes_only_the_do_bit(shop):
    reply = shop.ask("www.shop.test", ednsflags=0xFFFF, options=[dns.edns.GenericOption(65001, b"unknown")])
    assert (reply.edns, reply.ednsflags, reply.payload, list(reply.options)) == (0, dns.flags.DO, 1232, [])


@pytest.mark.parametrize(
    ("packet", "rcode"),
    [
        (query(use_edns=1), BADVERS),
        (query("test"), REFUSED),
        (query("."), REFUSED),
        (query("www.shop.test.example"), REFUSED),
        (query(rdclass="CH"), REFUSED),
        (query("shop.test", "AXFR"), REFUSED),
        (query("shop.test", "IXFR"), REFUSED),
        (query(kind="MAILB"), NOTIMP),
        (query(flags=dns.opcode.to_flags(dns.opcode.NOTIFY)), NOTIMP),
        (query()[:-1], FORMERR),
        (query() + b"x", FORMERR),
    ],
)
def test_query_that_cannot_be_answered_is_told_why(shop, packet, rcode):
    reply = dns.message.from_wire(exchange(shop, packet))
    assert (reply.id, reply.rcode(), reply.answer) == (int.from_bytes(packet[:2]), rcode, [])
    assert not reply.flags & dns.flags.AA


def test_responses_and_scraps_get_no_reply(shop):
    reply = exchange(shop, query(id=1, flags=dns.flags.QR), b"", query(id=2)[:11], query(id=3))
    assert dns.message.from_wire(reply).id == 3


def test_pipelined_queries_are_all_answered_to_a_client_that_reads_late(shop):
    names = ["huge.shop.test" if number % 2 else "www.shop.test" for number in range(400)]
    with connect(shop) as client, client.makefile("rb") as replies:
        client.sendall(b"".join(frame(query(name, "TXT", id=number)) for number, name in enumerate(names)))
        client.shutdown(socket.SHUT_WR)
        assert shop.values("www.shop.test") == ["192.0.2.1"]
        ids = [int.from_bytes(replies.read(int.from_bytes(replies.read(2)))[:2]) for _ in names]
        assert (ids, replies.read()) == (list(range(400)), b"")


def test_query_may_arrive_byte_by_byte(shop):
    with connect(shop) as client:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        for byte in frame(query()):
            client.send(bytes([byte]))
            shop.ask("www.shop.test")  # By now the server has read the byte.
        assert dns.query.receive_tcp(client, time.time() + PATIENCE_SECONDS)[0].answer


@pytest.mark.parametrize("sent", [b"\xff\xff", b"\0\0", b"\0\x20stalls"], ids=["oversized", "empty", "stalled"])
def test_useless_connection_is_closed(shop, sent):
    with connect(shop) as client:
        client.sendall(sent)
        assert client.recv(1) == b""


def test_idle_connections_make_way_for_new_ones(shop):
    idle = [connect(shop) for _ in range(520)]
    assert shop.values("www.shop.test", tcp=True) == ["192.0.2.1"]
    idle[0].setblocking(False)
    assert idle[0].recv(1) == b""
    for connection in idle:
        connection.close()


def test_unproved_zone_answers_only_its_soa_and_ns(edge):
    edge.push(zone("shop.test", "@ A 192.0.2.1\nwww A 192.0.2.1", served=False))
    assert edge.values("shop.test", "SOA") == [SOA]
    assert sorted(edge.values("shop.test", "NS")) == list(NAME_SERVERS)
    for question in [("shop.test", "A"), ("shop.test", "ANY"), ("www.shop.test", "A"), ("www.shop.test", "SOA")]:
        assert edge.ask(*question).rcode() == REFUSED


@pytest.mark.parametrize("claimed", ["shop.test", "www.shop.test", "test"])
def test_unproved_zone_never_shadows_a_served_one(edge, claimed):
    claim = zone(claimed, "@ A 203.0.113.1", served=False, precedence=99, soa="evil. evil. 1 1 1 1 1")
    edge.push(zone("shop.test", "www A 192.0.2.1"), claim)
    assert edge.values("www.shop.test") == ["192.0.2.1"]
    assert edge.values("shop.test", "SOA") == [SOA]
    assert edge.values("www.shop.test", "SOA") == []


def test_highest_precedence_wins_until_it_goes(edge):
    claims = {rank: zone("shop.test", f"www A 192.0.2.{rank % 7}", precedence=rank) for rank in (256, 2**40, 1)}
    edge.push(*claims.values())
    assert edge.values("www.shop.test") == [f"192.0.2.{2**40 % 7}"]
    edge.push(claims[2**40].delta(zone_entry("shop.test", served=False, precedence=2**40)))
    assert edge.values("www.shop.test") == [f"192.0.2.{256 % 7}"]
    edge.push(Scope(id=claims[256].id))
    assert edge.values("www.shop.test") == ["192.0.2.1"]
