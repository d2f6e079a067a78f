"""DNS in XDP: the same bytes as from the sockets, never stale, and not to be pushed out."""

import os
import random
import signal
import struct
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import dns.flags
import dns.rdatatype
import pytest

from selvedge.contract import edge_pb2 as pb
from selvedge.contract import floods_pb2
from tests.edge.frames import Action, Packet, Program
from tests.edge.generated_zones import VALUES, generate, some_name
from tests.edge.hot_client import HotClient, query
from tests.edge.scopes import Scope, name_entry, name_key, origin, platform, proxied, record_set, wire, zone, zone_entry
from tests.edge.signed_scopes import SignedZone
from tests.edge.tls_scopes import send_keyring
from tests.edge.wired import WiredEdge, wire_or_skip
from tests.support.conformance import IS_THOROUGH
from tests.support.namespaces import CLIENT_INTERFACE, CLIENT_IPV4, CLIENT_IPV6, EDGE_IPV4, EDGE_IPV6
from tests.support.waiting import wait_for

pytestmark = pytest.mark.namespaces

ZONES, QUERIES = (60, 60_000) if IS_THOROUGH else (6, 2_500)
LONGEST_NAME = ".".join(["x" * 63] * 3 + ["y" * 51, "shop.test"])
COOKIE, SUBNET, NSID, PADDING = 10, 8, 3, 12
ROOM_ON_A_VETH = 216
DS = "1 13 2 " + "ab" * 32


def limits(**rates):
    message = floods_pb2.FloodLimits(slip=1, calm_seconds=30, **rates)
    return {bytes([pb.FLOOD_LIMITS]): message.SerializeToString()}


def unlimited_platform(*addresses):
    scope = platform(addresses)
    scope.entries |= limits()
    return scope


def address(name, value):
    return name_entry(name, record_set("A", value))


@contextmanager
def serving(folder, *flags, is_generic=False):
    with wire_or_skip() as cable:
        if is_generic:
            cable.client.ip(f"link set {CLIENT_INTERFACE} mtu 9000")  # A veth then refuses native XDP.
        with WiredEdge(folder, cable, flags=flags) as edge, HotClient(edge) as client:
            send_keyring(edge)
            edge.push(unlimited_platform("203.0.113.1", "2001:db8::1"))
            yield edge, client


@pytest.fixture(scope="module")
def hot_edge(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("hot")) as (edge, client), Program(edge) as program:
        edge.push(zone("shop.test", "a A 192.0.2.1"))
        yield edge, client, program


def some_query(chance, name, kind, cookie):
    """As resolvers send them. Also says how large a reply may be."""
    spelled = bytes(chance.choice([byte, *bytes([byte]).upper()]) for byte in wire(name))
    has_edns = chance.random() < 0.85
    flags = sum(flag for flag in (dns.flags.RD, dns.flags.CD, dns.flags.AD) if chance.random() < 0.3)
    packet = struct.pack("!6H", chance.getrandbits(16), flags, 1, 0, 0, has_edns)
    packet += spelled + struct.pack("!HH", dns.rdatatype.from_text(kind), 1)
    if not has_edns:
        return packet
    options = [
        (COOKIE, chance.choice([cookie, cookie, chance.randbytes(8), chance.randbytes(chance.choice([16, 24, 40]))])),
        (SUBNET, bytes([0, 1, 24, 0, *chance.randbytes(3)])),
        (NSID, b""),
        (
            PADDING,
            bytes(chance.randrange(850)),
        ),  # A veth lets a frame grow little, so this makes room for large replies.
    ]
    data = b"".join(
        struct.pack("!HH", code, len(value)) + value for code, value in chance.sample(options, chance.randint(0, 4))
    )
    size = chance.choice([0, 512, 1232, 1232, 1400, 4096, chance.randrange(512, 1232)])
    return packet + struct.pack("!BHHIH", 0, 41, size, chance.choice([0, dns.flags.DO, dns.flags.DO]), len(data)) + data


def damaged(chance, packet):
    """Still a query, so that it gets a reply."""
    place = chance.choice([3, *range(4, 12), *range(12, len(packet))[-40:]])
    return chance.choice([
        packet[:place] + bytes([packet[place] ^ 1 << chance.randrange(8)]) + packet[place + 1 :],
        packet[:2] + bytes([chance.randrange(128)]) + packet[3:],
        packet[: max(place, 12)],
        packet + b"\0",
    ])  # fmt: skip


def heat_most(client, questions):
    """Return those that are hot with and without DO. Two large answers may want the one large place of a set."""
    asked = {each: [query(*each, payload=1232, want_dnssec=do, pad=1200) for do in (False, True)] for each in questions}
    replies = {each: client.ask(each) for pair in asked.values() for each in pair}
    whole = {each: reply for each, reply in replies.items() if not reply.message.flags & dns.flags.TC}
    client.heat(*(each for each, reply in whole.items() if len(reply.wire) < 512))
    wait_for(lambda: sum(client.ask(each).is_hot for each in whole) >= 0.95 * len(whole), "most large answers")
    return {question for question, pair in asked.items() if all(client.ask(each).is_hot for each in pair)}


@pytest.mark.timeout(900)
def test_both_paths_give_the_same_bytes(tmp_path):
    chance = random.Random(7873)
    texts = {f"t{size}": " ".join(["x" * 100] * (size // 100)) for size in (400, 500, 800, 1100, 1300)}
    records = f"{LONGEST_NAME}. A 192.0.2.1\n" + "".join(f"{name} TXT {text}\n" for name, text in texts.items())
    records += "".join(f"cut NS ns{n}\nns{n} A 192.0.2.{n}\nns{n} AAAA 2001:db8::{n}\n" for n in range(1, 11))
    scopes = [zone("shop.test", records, proxied("www.shop.test", origin("127.0.0.1", 80)))]
    questions = [(LONGEST_NAME, "A"), ("www.shop.test", "A"), ("www.shop.test", "AAAA"), ("cut.shop.test", "A")]
    questions += [("shop.test", "DNSKEY"), ("absent.shop.test", "A")]
    questions += [(f"{name}.shop.test", "TXT") for name in texts]
    for apex in (f"z{number}.test" for number in range(ZONES)):
        records, owners = generate(chance, apex)
        scopes.append(zone(apex, records))
        for _ in range(15):
            name = chance.choice([chance.choice(owners), chance.choice(owners), some_name(chance, apex)])
            questions.append((name, chance.choice([*VALUES, "A", "A", "NS", "SOA", "DS", "ANY"])))

    for scope in scopes[::2]:
        SignedZone(scope)

    with serving(tmp_path) as (edge, client):
        edge.push(*scopes)
        hot = heat_most(client, questions)
        asking = query("shop.test", use_edns=0)[:-2] + struct.pack("!3H", 12, COOKIE, 8) + b"resolver"
        cookies = {ipv6: client.ask(asking, ipv6=ipv6).wire[-24:] for ipv6 in (False, True)}

        shapes = Counter()
        for _ in range(QUERIES):
            ipv6 = chance.random() < 0.5
            name, kind = chance.choice(questions)
            packet = some_query(chance, name, kind, cookies[ipv6])
            if chance.random() < 0.2:
                client.compare(damaged(chance, packet), ipv6=ipv6)
                continue
            reply = client.compare(packet, ipv6=ipv6)
            flags, _, answers, authorities = struct.unpack_from("!4H", reply.wire, 2)
            fits = not flags & dns.flags.TC and len(reply.wire) - len(packet) <= ROOM_ON_A_VETH
            if fits and (name, kind) in hot and name != "cut.shop.test":  # That one leaves out glue to fit.
                assert reply.is_hot, packet.hex()
            if reply.is_hot:
                shapes[flags & 15, answers > 0, authorities > 0, len(reply.wire) > 512] += 1
        assert len(shapes) >= 7, shapes
        for name in ("www.shop.test", LONGEST_NAME):  # Signed by the keyholder, and by the workers.
            reply = client.compare(query(name, want_dnssec=True))
            assert reply.is_hot
            assert reply.message.answer[-1].rdtype == dns.rdatatype.RRSIG


@pytest.mark.parametrize(("source", "destination"), [(CLIENT_IPV4, EDGE_IPV4), (CLIENT_IPV6, EDGE_IPV6)])
def test_a_frame_is_turned_around_or_left_untouched(hot_edge, source, destination):
    edge, client, program = hot_edge
    asked = query("a.shop.test")
    client.heat(asked)
    answer = client.ask(asked, slow=True).wire
    packet = Packet(source, destination, edge.dns[1], asked)
    for vlans in ((), (5,), (5, 6)):
        frame = replace(packet, vlans=vlans).frame()
        back = Packet(destination, source, packet.source_port, answer, source_port=packet.port, vlans=vlans).frame()
        action, sent, _ = program.run(frame + b"padding")
        link, datagram = 14 + 4 * len(vlans), -8 - len(answer)
        assert (action, len(sent), sent[datagram:]) == (Action.TX, len(back), back[datagram:])
        assert sent[:link] == frame[6:12] + frame[:6] + frame[12:link]

    frame = packet.frame()
    check = len(frame) - len(asked) - 2
    unsummed = frame[:check] + bytes(2) + asked
    assert program.run(unsummed)[0] == (Action.PASS if ":" in source else Action.TX)
    left = [
        frame[: check + 2] + b"\xff" + frame[check + 3 :],  # The checksum is wrong.
        b"\xff" * 6 + frame[6:],
        replace(packet, source_port=0).frame(),
        replace(packet, source="ff02::1" if ":" in source else "224.0.0.1").frame(),
        replace(packet, payload=answer).frame(),
        replace(packet, payload=query("a.shop.test", rdclass="CH")).frame(),
        replace(packet, payload=query("a.shop.test", use_edns=1)).frame(),
        replace(packet, payload=query("b.shop.test")).frame(),
        *packet.fragments(24),
    ]
    left += [] if ":" in source else [frame[:22] + b"\x01" + frame[23:]]  # So is the IP header's.
    for each in left:
        assert program.run(each)[:2] == (Action.PASS, each)


@pytest.mark.parametrize("is_generic", [False, True])
def test_a_sender_that_leaves_checksums_to_its_card_is_answered(tmp_path, is_generic):
    queries = [query("a.shop.test"), query("a.shop.test", "TXT"), query("a.shop.test", payload=1232, pad=400)]
    with serving(tmp_path, is_generic=is_generic) as (edge, client):
        edge.wire.client.run("ethtool", "--offload", CLIENT_INTERFACE, "tx", "on")
        edge.push(zone("shop.test", f"a A 192.0.2.1\na TXT {'x' * 180}"))
        client.heat(*queries)
        assert all(client.compare(each, ipv6=ipv6).is_hot for each in queries for ipv6 in (False, True))


def test_no_stale_answer_follows_an_acknowledgement(tmp_path):
    home = unlimited_platform("203.0.113.1")
    home.entries |= zone_entry("selvedge.test")
    shop = zone("shop.test", "a A 192.0.2.1\nx.sub A 192.0.2.2\nalias CNAME x.sub\n*.apps A 192.0.2.3")
    shop.entries |= proxied("www.shop.test", origin("127.0.0.1", 80))
    sub = zone("sub.shop.test", "x A 192.0.2.4\nwww CNAME @")
    rival = zone("shop.test", "a A 192.0.2.5", precedence=1)
    bystander = zone("calm.test", "a A 192.0.2.6")
    signed = SignedZone(zone("signed.test", entries=proxied("www.signed.test", origin("127.0.0.1", 80))))
    sealed = query("www.signed.test", want_dnssec=True)
    cut = name_entry("sub.shop.test", record_set("NS", "ns.far.example."), record_set("DS", DS))
    challenge = pb.DnsChallenge(values=["token"]).SerializeToString()
    a, below, alias = query("a.shop.test"), query("x.sub.shop.test"), query("alias.shop.test")
    changes = [
        (lambda: shop.delta(address("a.shop.test", "192.0.2.7")), a, query("a.shop.test.cdn.selvedge.test")),
        (lambda: shop.delta(address("new.shop.test", "192.0.2.8")), query("new.shop.test")),
        (lambda: shop.delta({name_key("new.shop.test"): None}), query("new.shop.test")),
        (lambda: shop.delta(address("y.x.apps.shop.test", "192.0.2.9")), query("x.apps.shop.test")),
        (
            lambda: shop.delta({bytes([pb.DNS_CHALLENGE]) + wire("_acme-challenge.shop.test"): challenge}),
            query("_acme-challenge.shop.test", "TXT"),
        ),
        (lambda: home.delta(address("ns1.selvedge.test", "192.0.2.10")), query("ns1.selvedge.test")),
        (sub.whole, below, alias),
        (lambda: shop.delta(cut), query("sub.shop.test", "DS"), query("www.sub.shop.test", "DS")),
        (lambda: sub.delta(zone_entry("sub.shop.test", served=False)), below),
        (rival.whole, a),
        (Scope(id=rival.id).whole, a),
        (lambda: home.delta(platform(["203.0.113.2"]).entries), query("www.shop.test"), sealed),
        (lambda: signed.scope.delta(signed.next_key.entry(signed.scope.id)), sealed),
        (Scope(id=shop.id).whole, a),
    ]
    calm = query("a.calm.test")

    with serving(tmp_path) as (edge, client), edge.connect() as worker:
        edge.push(home, shop, bystander, signed.scope)
        for change, *queries in changes:
            client.heat(calm, *queries)
            old = [client.ask(each).wire for each in queries]
            update = change()
            assert worker.offer(update)[0].outcome == pb.Result.APPLIED
            new = [client.compare(each).wire for each in queries]
            assert not set(old) & set(new), update
            assert client.ask(calm).is_hot or bytes([pb.PLATFORM]) in {put.key for put in update.puts}

        client.heat(calm)
        edge.push(home.delta(limits(responses_per_second=100_000)), bystander.delta({bytes([pb.ZONE_TLS]): b""}))
        assert client.ask(calm).is_hot, "a change that is not to DNS ends no answer"


def test_a_new_control_starts_afresh_and_alone_has_the_table(tmp_path):
    shop = zone("shop.test", "a A 192.0.2.1")
    with serving(tmp_path) as (edge, client):
        edge.push(shop)
        client.heat(query("a.shop.test"))
        children = edge.children()
        assert [name for name, pid in children.items() if largest_map(pid) > 40 << 20] == ["control"]

        os.kill(children["control"], signal.SIGKILL)
        wait_for(lambda: edge.children().get("control", children["control"]) != children["control"])
        edge.push(shop.delta(address("a.shop.test", "192.0.2.2")))
        assert client.compare(query("a.shop.test")).wire.endswith(bytes([192, 0, 2, 2]))
        client.heat(query("a.shop.test"))


def largest_map(pid):
    lines = Path(f"/proc/{pid}/maps").read_text().splitlines()
    spans = [line.split()[0].split("-") for line in lines if "bpf-map" in line]
    return max((int(end, 16) - int(start, 16) for start, end in spans), default=0)


def test_random_names_do_not_push_out_the_hot_set(tmp_path):
    chance = random.Random(2308)
    shop = zone("shop.test", "*.apps A 192.0.2.1\ncut NS ns.far.example.\nalias CNAME n0")
    for number in range(8):
        shop.entries |= address(f"n{number}.shop.test", "192.0.2.2")
    real = [query(f"n{number}.shop.test") for number in range(8)]

    def invent():
        label = chance.randbytes(6).hex()
        kind = chance.randrange(1000, 60_000)
        names = (f"{label}.{parent}" for parent in ("shop.test", "apps.shop.test", "cut.shop.test", "unknown.test"))
        return [*map(query, names), query("n0.shop.test", kind), query("alias.shop.test", kind)]

    def flood(kept):
        """Each comes often enough to be nominated, and then to be in use."""
        for each in invent() * 3:
            client.ask(each)
        assert all(client.ask(each).is_hot for each in kept)

    with serving(tmp_path, "--hot-answers=8") as (edge, client):
        edge.push(shop, zone("small.test", "a A 192.0.2.3"))
        client.heat(*real[:5])
        wait_for(lambda: flood(real[:5]) or edge.report().hot_answers == 8, "made-up names to take the free places")
        for newcomer in real[5:]:
            wait_for(
                lambda wanted=newcomer: flood(real[:5]) or client.ask(wanted).is_hot, "a place for a real name", pause=0
            )
        client.heat(*real)
        for _ in range(100):
            flood(real)

        client.heat(query("a.small.test"))  # Nor can one zone's real names shut out another's.
        assert sum(client.ask(each).is_hot for each in real) == 7


def test_a_zones_count_and_its_rate_limit_cover_both_paths(tmp_path):
    shop, calm = zone("shop.test", "a A 192.0.2.1"), zone("calm.test", "a A 192.0.2.2")
    asked = query("A.shop.Test", want_dnssec=True)
    with serving(tmp_path) as (edge, client):
        edge.push(shop, calm)
        client.heat(asked)
        for _ in range(20):
            client.compare(asked)
        edge.push(shop.delta(address("a.shop.test", "192.0.2.3")))
        client.heat(asked)
        edge.ask("a.calm.test", tcp=True)
        edge.ask("unknown.test")
        report = edge.report(with_zones=True)
        by_xdp, by_socket = client.paths[True], client.paths[False]
        counts = {each.zone_id: (each.by_xdp, each.by_socket) for each in report.zones}
        assert counts == {shop.id: (by_xdp, by_socket), calm.id: (0, 1)}
        assert (report.xdp_answers, report.socket_answers) == (by_xdp, by_socket + 2)

        strict = platform()
        strict.entries |= limits(zone_queries_per_second=10)
        edge.push(strict)
        client.heat(asked)

        def truncated(slow):
            reply = client.ask(asked, slow=slow)
            return reply.message.flags & dns.flags.TC and reply

        # An allowance of XDP's own would outlast these few tries.
        pairs = ((wait_for(lambda: truncated(slow=True), pause=0), truncated(slow=False)) for _ in range(8))
        from_sockets, from_xdp = next(pair for pair in pairs if pair[1])
        assert from_xdp.is_hot
        assert from_xdp.wire == from_sockets.wire


def test_hot_answers_can_be_switched_off(tmp_path):
    with serving(tmp_path, "--hot-answers=0") as (edge, client):
        edge.push(zone("shop.test", "a A 192.0.2.1"))
        assert not any(client.compare(query("a.shop.test")).is_hot for _ in range(20))
        assert largest_map(edge.children()["control"]) < 40 << 20
        assert edge.report().judged_packets == 60
