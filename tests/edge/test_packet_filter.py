"""What the XDP program of a real edge does with generated frames, against a model of docs/packet-path.md."""

import ipaddress
import os
import random
import signal
import struct
import sys
import time
from collections import Counter
from dataclasses import replace
from itertools import count, islice

import pytest

from selvedge.contract import edge_pb2 as pb
from selvedge.contract import packet_pb2, packet_report_pb2
from tests.edge.frames import ACK, DESTINATION_OPTIONS, HOP_BY_HOP, ROUTING, SYN, TCP, UDP, Action, Packet, Program
from tests.edge.packet_scopes import ALLOWED, BLOCKED, filtering, lists, packet_rules, range_key, signature, span
from tests.edge.scopes import wire
from tests.edge.wired import WiredEdge, wire_or_skip
from tests.support.conformance import IS_THOROUGH, thorough
from tests.support.namespaces import EDGE_IPV4, EDGE_IPV6
from tests.support.waiting import wait_for

pytestmark = pytest.mark.namespaces

LONGEST_NAME = ".".join(["a" * 63] * 3 + ["b" * 48, "example", "test"])
# The label `x\007example` ends with the bytes of the label `example`. `[` and `@` lie next to the capitals.
NAMES = [".", "test", "example.test", "www.example.test", r"x\007example.test", "myexample.test", LONGEST_NAME]
NAMES += [r"\091\064.test", r"\123\096.test"]
PORTS = [0, 53, 123, 1900, 40000, 65535]


@pytest.fixture(scope="module")
def edge(tmp_path_factory):
    with wire_or_skip() as cable, WiredEdge(tmp_path_factory.mktemp("edge"), cable) as running:
        yield running


@pytest.fixture
def program(edge):
    with Program(edge) as opened:
        yield opened


def query(name, kind=1, flags=0, counts=(1, 0, 0, 0)):
    return struct.pack("!6H", 7, flags, *counts) + name + struct.pack("!HH", kind, 1)


def visit(edge, source, **fields):
    return Packet(source, EDGE_IPV6 if ":" in source else EDGE_IPV4, edge.https[1], **{"protocol": TCP} | fields)


def question_in(payload):
    """Its name's labels and its type, or None."""
    if len(payload) < 12 or payload[2] & 0xF8 or payload[4:6] != b"\0\1":
        return None
    labels, place = [], 12
    while place < len(payload) and 0 < payload[place] < 64:
        labels.append(payload[place + 1 : place + 1 + payload[place]].lower())
        place += 1 + payload[place]
    if place + 5 > len(payload) or payload[place] or place - 12 >= 255:
        return None
    return labels, int.from_bytes(payload[place + 1 : place + 3])


def matches(rule, packet, length, question):
    numbers = {"source_ports": packet.source_port, "destination_ports": packet.port, "lengths": length}
    for field, number in numbers.items():
        if rule.HasField(field) and not getattr(rule, field).first <= number <= getattr(rule, field).last:
            return False
    if rule.transport and packet.protocol != (UDP if rule.transport == rule.UDP else TCP):
        return False
    if not question:
        return not rule.query_name and not rule.query_type
    labels, kind = question
    if rule.query_name:
        wanted, _ = question_in(query(rule.query_name))
        if wanted != (labels[max(0, len(labels) - len(wanted)) :] if rule.includes_subdomains else labels):
            return False
    return rule.query_type in (0, kind)


class Model:
    def __init__(self, edge, listings, rules):
        self.listeners = {(UDP, edge.dns[1]), (TCP, edge.dns[1]), (TCP, edge.http[1]), (TCP, edge.https[1])}
        self.listings = sorted(listings.items(), key=lambda item: -item[0].prefixlen)
        self.rules = rules
        self.hits, self.packets, self.bytes = Counter(), Counter(), Counter()

    def drops(self, packet, length):
        if reason := self._reason(packet, length):
            self.packets[reason] += 1
            self.bytes[reason] += length
        return bool(reason)

    def _reason(self, packet, length):
        if packet.destination not in (EDGE_IPV4, EDGE_IPV6) or (packet.protocol, packet.port) not in self.listeners:
            return None
        source = ipaddress.ip_address(packet.source)
        for network, listing in self.listings:
            if source in network:
                return "BLOCK_LIST" if listing == BLOCKED else None
        question = question_in(packet.payload) if packet.protocol == UDP else None
        for rule in self.rules.signatures:
            if matches(rule, packet, length, question):
                self.hits[rule.id] += 1
                if not rule.only_counts:
                    return "SIGNATURE"
        is_query = question and packet.payload[6:10] == bytes(4)
        if packet.protocol == UDP and packet.source_port in self.rules.reflection_ports and not is_query:
            return "REFLECTION"
        return None


def some_source(chance):
    """From few enough that ranges nest and single addresses recur. The last looks like IPv4, and is not."""
    a, b, c = (chance.choice([0, 1, 128, 255]) for _ in range(3))
    return chance.choice([f"10.{a}.{b}.{c}", f"10.{a}.{b}.{c}", f"fd00:{a:x}::{b:x}:{c:x}", f"a{a:02x}:{b:x}{c:02x}::"])


def some_listings(chance):
    listings = {}
    for _ in range(14):
        source = some_source(chance)
        length = chance.choice([24, 33, 105, 112, 127, 128, 128] if ":" in source else [15, 17, 24, 31, 32, 32])
        listings[ipaddress.ip_network((source, length), strict=False)] = chance.choice([BLOCKED, BLOCKED, ALLOWED])
    return listings


def some_name(chance):
    name = wire(chance.choice(NAMES))
    return bytes(chance.choice([byte, byte ^ 32]) if bytes([byte]).isalpha() else byte for byte in name)


def some_signature(chance, number, edge):
    choices = {
        "transport": chance.choice(["UDP", "TCP"]),
        "source_ports": span(*sorted(chance.choices(PORTS, k=2))),
        "destination_ports": span(chance.choice([edge.dns[1], edge.https[1], edge.control[1]])),
        "lengths": span(least := chance.randrange(40, 120), least + chance.choice([0, 8, 60000])),
        "query_name": some_name(chance),
        "query_type": chance.choice([1, 255, 65535]),
    }
    chosen = dict(chance.sample(sorted(choices.items()), chance.choice([1, 2, 3])))
    if "query_name" in chosen or "query_type" in chosen:
        chosen.pop("transport", None)
    chosen["includes_subdomains"] = "query_name" in chosen and chance.random() < 0.5
    # All but a few only count, so that most packets meet every signature.
    return signature(number, only_counts=number % 16 != 7, **chosen)


def some_payload(chance):
    sound = query(some_name(chance), chance.choice([1, 28, 255, 65535]))
    faulty = [
        sound[: chance.randrange(len(sound))],
        query(some_name(chance), flags=chance.choice([0x8000, 0x2000, 0x0100])),
        query(some_name(chance), counts=chance.choice([(0, 0, 0, 0), (2, 0, 0, 0), (1, 1, 0, 0), (1, 0, 1, 1)])),
        query(b"\xc0\x0c"),
        query(b"\1x" + wire(LONGEST_NAME)),
        chance.randbytes(chance.randrange(500)),
    ]
    return sound if chance.random() < 0.6 else chance.choice(faulty)


def some_packet(chance, edge):
    source = some_source(chance)
    own, other = (EDGE_IPV6, "fd00:5e1::9") if ":" in source else (EDGE_IPV4, "198.18.0.9")
    kinds = chance.choices([HOP_BY_HOP, ROUTING, DESTINATION_OPTIONS], k=chance.choice([0, 0, 0, 1, 2, 8]))
    return Packet(
        source,
        chance.choice([own] * 9 + [other]),
        chance.choice([edge.dns[1]] * 7 + [edge.http[1], edge.https[1], edge.control[1], 22]),
        some_payload(chance),
        protocol=chance.choice([UDP] * 6 + [TCP] * 3 + [132]),
        source_port=chance.choice(PORTS),
        vlans=chance.choice([(), (), (5,), (9, 5)]),
        ipv4_options=chance.choice([0, 0, 0, 1, 10]),
        extensions=tuple((kind, chance.choice([1, 2, 20])) for kind in kinds),
    )


def dropped(edge, field):
    drops = edge.report().drops
    return Counter({packet_report_pb2.DropCount.Reason.Name(each.reason): getattr(each, field) for each in drops})


def test_the_filter_agrees_with_the_model_on_generated_rules_and_packets(edge, program):
    reasons = set()
    for seed in range(300 if IS_THOROUGH else 8):
        chance = random.Random(seed)
        listings = some_listings(chance)
        signatures = [some_signature(chance, 64 * seed + i, edge) for i in range(chance.choice([0, 8, 64]))]
        rules = packet_pb2.PacketRules(signatures=signatures, reflection_ports=chance.sample(PORTS, 3))
        entries = {range_key(network): listing for network, listing in listings.items()}
        edge.push(filtering(entries | {bytes([pb.PACKET_RULES]): rules.SerializeToString()}))
        model = Model(edge, listings, rules)
        packets_before, bytes_before = dropped(edge, "packets"), dropped(edge, "bytes")

        for _ in range(400):
            packet = some_packet(chance, edge)
            frame = packet.frame()
            length = len(frame) - 14 - 4 * len(packet.vlans)
            frame += bytes(chance.choice([0, 0, 18]))  # Padding, which could complete a question that is cut short.
            expected = Action.DROP if model.drops(packet, length) else Action.PASS
            assert program.run(frame)[:2] == (expected, frame), (seed, packet)

        assert dropped(edge, "packets") - packets_before == model.packets
        assert dropped(edge, "bytes") - bytes_before == model.bytes
        assert {each.id: each.packets for each in edge.report().signatures} == {
            each.id: model.hits[each.id] for each in signatures
        }
        reasons |= set(model.packets)
    assert reasons == {"BLOCK_LIST", "SIGNATURE", "REFLECTION"}


def test_a_packet_that_cannot_be_shown_to_be_ours_is_left_to_the_kernel(edge, program):
    edge.push(filtering(lists(["0.0.0.0/0", "::/0"])))
    for packet in (visit(edge, "10.0.0.1", vlans=(9, 5), ipv4_options=2), visit(edge, "fd00::1", extensions=((0, 2),))):
        frame = packet.frame()
        assert program.run(frame)[0] == Action.DROP
        assert {program.run(frame[:length])[0] for length in range(14, len(frame))} == {Action.PASS}

    assert not program.drops(visit(edge, "10.0.0.1", vlans=(1, 2, 3)))
    routed_onwards = bytearray(visit(edge, "fd00::1", extensions=((ROUTING, 3),)).frame())
    routed_onwards[14 + 40 + 3] = 1
    assert program.run(bytes(routed_onwards))[0] == Action.PASS


def test_no_chain_of_headers_that_the_kernel_follows_gets_around_the_filter(edge, program):
    def frames(packet):
        jumbo = replace(packet, extensions=((HOP_BY_HOP, 1),)).frame()
        yield jumbo[:18] + bytes(2) + jumbo[20:]  # Linux takes all that the frame holds for the payload.
        for headers in (9, 400):
            yield replace(packet, extensions=((DESTINATION_OPTIONS, 1),) * headers).frame()

    edge.push(filtering(lists(["fd00::1"])))
    packet = visit(edge, "fd00::1")
    assert [program.run(frame)[0] for frame in frames(packet)] == [Action.DROP] * 3
    assert [program.run(frame)[0] for frame in frames(replace(packet, port=edge.control[1]))] == [Action.PASS] * 3


@pytest.mark.parametrize("source", ["10.0.0.1", "fd00::1"])
def test_fragments_share_the_fate_of_their_first(edge, program, source):
    def actions(packet, size=512):
        return [program.run(frame)[0].name for frame in packet.fragments(size)]

    edge.push(filtering(packet_rules(signature(1, destination_ports=span(edge.https[1])), reflection_ports=[53])))
    before = dropped(edge, "packets")
    reflected = replace(visit(edge, source, protocol=UDP, source_port=53, payload=b"\xff" * 1200), port=edge.dns[1])
    assert program.run(reflected.fragments(512)[1])[0] == Action.PASS
    assert actions(reflected) == ["DROP"] * 3
    assert program.run(replace(reflected, id=2).fragments(512)[1])[0] == Action.PASS
    assert actions(replace(reflected, port=edge.control[1])) == ["PASS"] * 3
    assert actions(replace(reflected, payload=query(wire("test")) + bytes(1100))) == ["PASS"] * 3
    assert actions(visit(edge, source, id=3), size=8) == ["DROP"] * 3
    assert dropped(edge, "packets") - before == {"REFLECTION": 1, "SIGNATURE": 1, "FRAGMENT": 4}


@pytest.mark.parametrize(
    ("lengths", "source", "same_prefix", "next_prefix"),
    [
        ({}, "10.1.0.1", "10.1.0.255", "10.1.1.0"),
        ({}, "fd01::1", "fd01:0:0:ff::", "fd01:0:0:100::"),
        ({"ipv4_prefix_length": 31}, "10.2.0.0", "10.2.0.1", "10.2.0.2"),
        ({"ipv6_prefix_length": 20}, "fd02::1", "fd02:fff:1::", "fd02:1000::"),
    ],
)
def test_each_prefix_has_its_own_rate_for_each_class(edge, program, lengths, source, same_prefix, next_prefix):
    def passed(source, **fields):
        packet = replace(visit(edge, source, **fields), port=edge.dns[1])
        return sum(not program.drops(packet) for _ in range(20))

    rates = {"udp_packets": 4, "syn_packets": 2, "tcp_packets": 8}
    edge.push(filtering(packet_rules(source_rates=rates | lengths)))
    for rate, fields in zip(rates.values(), [{"protocol": UDP}, {"tcp_flags": SYN}, {"tcp_flags": ACK}], strict=True):
        for sources in ([source, same_prefix], [next_prefix]):
            started = time.monotonic()
            let_in = sum(passed(each, **fields) for each in sources)
            assert rate <= let_in <= rate * (1 + time.monotonic() - started + 0.02)
    wait_for(lambda: passed(source), "the prefix to be let in again")

    edge.push(filtering(packet_rules(source_rates=rates | lengths) | lists(allowed=[source])))
    assert passed(source) == 20


def test_random_sources_neither_free_a_heavy_sender_nor_pay_for_it(edge, program):
    edge.push(filtering(packet_rules(source_rates={"syn_packets": 5, "ipv4_prefix_length": 32})))
    heavy, started, let_in = visit(edge, "10.3.0.1"), time.monotonic(), 0
    head, tail = heavy.frame()[:26], heavy.frame()[30:]
    for number in range(400_000 if IS_THOROUGH else 5000):
        assert program.run(head + (11 << 24 | number).to_bytes(4) + tail)[0] == Action.PASS
        let_in += number % 100 == 0 and not program.drops(heavy)
    assert let_in <= 5 * (1 + time.monotonic() - started + 0.02)


def test_every_change_to_the_lists_is_in_force_when_it_is_acknowledged(edge, program):
    chance = random.Random(1)
    sources = ["10.0.0.1", "10.0.0.2", "10.0.1.1", "fd00::1", "fd00::2", "fd00:1::1"]
    ranges = [ipaddress.ip_network(text) for text in (*sources, "10.0.0.0/24", "0.0.0.0/0", "fd00::/64", "::/0")]
    scope, held = filtering(packet_rules()), {}
    edge.push(scope)
    for _ in range(25):
        updates = []
        for _ in range(chance.choice([1, 2])):
            changes = {network: chance.choice([BLOCKED, ALLOWED, None]) for network in chance.sample(ranges, 3)}
            held |= changes
            delta = scope.delta({range_key(network): listing for network, listing in changes.items()})
            delta.deletes.append(bytes([pb.LISTED_RANGE, 1]))  # It names nothing, which is no fault.
            updates.append(chance.choice([delta, delta, scope.whole()]))
        edge.push(*updates)
        model = Model(edge, {network: each for network, each in held.items() if each}, packet_pb2.PacketRules())
        packets = [visit(edge, source) for source in sources]
        assert [program.drops(each) for each in packets] == [model.drops(each, 0) for each in packets]


def test_addresses_that_crowd_one_set_of_the_table_are_all_listed_and_unlisted(edge, program):
    def set_of(word):  # As in bpf/layout.h.
        return word * 0x9E3779B97F4A7C15 % 2**64 >> 48

    words = islice((word for word in count() if set_of(word) == 0), 12)
    crowd = [str(ipaddress.ip_address(word.to_bytes(4, sys.byteorder))) for word in words]
    chance, scope = random.Random(2), filtering(lists(crowd))
    edge.push(scope)
    for _ in range(15):
        blocked = [source for source in crowd if scope.entries.get(range_key(source)) == BLOCKED]
        assert [source for source in crowd if program.drops(visit(edge, source))] == blocked
        listings = [BLOCKED, BLOCKED, ALLOWED, None]
        edge.push(scope.delta({range_key(source): chance.choice(listings) for source in chance.sample(crowd, 6)}))
    edge.push(scope.delta(dict.fromkeys(scope.entries)))
    assert not any(program.drops(visit(edge, source)) for source in crowd)


def test_a_refused_update_changes_nothing(edge, program):
    scope = filtering(lists(["10.0.0.1"]))
    edge.push(scope)
    (result,) = edge.offer(scope.delta({range_key("10.0.0.1"): None, range_key("10.0.0.2"): b""}))
    assert result.outcome == pb.Result.REFUSED
    assert program.drops(visit(edge, "10.0.0.1"))


def test_rules_and_counts_outlast_control_and_changes_to_other_signatures(edge, program):
    kept, other = signature(1, source_ports=span(1)), signature(2, source_ports=span(2))
    edge.push(filtering({}))
    scope = filtering(packet_rules(kept) | lists(["10.0.0.1"]))
    edge.push(scope)
    program.run(visit(edge, "10.0.0.2", source_port=1).frame(), times=5)
    run = edge.report().run

    control = edge.children()["control"]
    os.kill(control, signal.SIGKILL)
    assert program.drops(visit(edge, "10.0.0.1"))
    wait_for(lambda: edge.children().get("control", control) != control)
    edge.push(scope.delta(packet_rules(other, kept)))

    report = edge.report()
    assert (report.run, report.fault) == (run, "")
    assert [(each.id, each.packets) for each in report.signatures] == [(other.id, 0), (kept.id, 5)]


@thorough
@pytest.mark.parametrize("prefix_length", [32, 24])
def test_the_lists_hold_as_many_as_the_limit_says_and_no_more(edge, program, prefix_length):
    def key(number):
        return bytes([pb.LISTED_RANGE, *((10 << 24) + 256 * number).to_bytes(4), prefix_length])

    scope = filtering(dict.fromkeys(map(key, range(250_000)), BLOCKED))
    edge.push(scope)
    edge.push(scope.delta({key(0): ALLOWED, key(1): None, key(250_000): BLOCKED}))
    sources = ["10.0.0.0", "10.0.1.0", "10.0.2.0", "13.208.144.0"]
    assert [program.drops(visit(edge, source)) for source in sources] == [False, False, True, True]
    (result,) = edge.offer(scope.delta({key(1): BLOCKED}))
    assert (result.outcome, result.reason) == (
        pb.Result.REFUSED,
        "the lists have more than 250000 addresses and ranges",
    )
