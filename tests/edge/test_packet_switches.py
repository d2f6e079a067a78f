"""Off switches and candidates on the packet path."""

import pytest

from selvedge.contract import edge_pb2 as pb
from selvedge.contract.floods_pb2 import FloodLimits
from tests.edge.frames import TCP, Packet, Program
from tests.edge.hot_client import HotClient, query
from tests.edge.packet_scopes import RULES_KEY, filtering, lists, packet_rules, signature, span
from tests.edge.rollout_scopes import candidate, switches
from tests.edge.scopes import zone
from tests.edge.wired import WiredEdge, wire_or_skip
from tests.support.namespaces import EDGE_IPV4

pytestmark = pytest.mark.namespaces

LIMITS_KEY = bytes([pb.FLOOD_LIMITS])
TRUNCATED = 0x02


@pytest.fixture(scope="module")
def wired(tmp_path_factory):
    with wire_or_skip() as cable, WiredEdge(tmp_path_factory.mktemp("edge"), cable) as edge, HotClient(edge) as client:
        edge.push(zone("shop.test", "* A 192.0.2.1\nhot A 192.0.2.2"))
        yield edge, client


def limits(responses_per_second):
    return {
        LIMITS_KEY: FloodLimits(responses_per_second=responses_per_second, slip=1, calm_seconds=1).SerializeToString()
    }


def test_the_filter_follows_its_switch_and_its_candidate(wired):
    edge, _ = wired
    senders = {"listed": ("10.0.0.1", 9), "late": ("10.0.0.2", 9), "old": ("10.0.0.3", 1), "new": ("10.0.0.3", 2)}

    def dropped_after(update):
        edge.push(update)
        return {
            name
            for name, (source, port) in senders.items()
            if program.drops(Packet(source, EDGE_IPV4, edge.https[1], protocol=TCP, source_port=port))
        }

    scope = filtering(lists(["10.0.0.1"]) | packet_rules(signature(1, source_ports=span(1))))
    with Program(edge) as program:
        assert dropped_after(scope) == {"listed", "old"}
        assert dropped_after(candidate(packet_rules(signature(2, source_ports=span(2))))) == {"listed", "new"}
        assert dropped_after(candidate({RULES_KEY: b""})) == {"listed"}
        assert dropped_after(candidate()) == {"listed", "old"}
        assert dropped_after(scope.delta(switches("PACKET_FILTER"))) == set()
        assert dropped_after(scope.delta(lists(["10.0.0.2"]))) == set()
        assert dropped_after(scope.delta(switches())) == {"listed", "late", "old"}


def test_flood_limits_follow_their_switch_and_their_candidate(wired):
    edge, client = wired

    def truncates_after(update):
        edge.push(update)
        return any(client.ask(query("a.shop.test")).wire[2] & TRUNCATED for _ in range(100))

    scope = filtering(limits(1))
    assert truncates_after(scope)
    assert not truncates_after(scope.delta(switches("FLOOD_LIMITS")))
    assert truncates_after(scope.delta(switches()))
    assert not truncates_after(candidate(limits(0)))
    assert truncates_after(candidate())


def test_hot_answers_end_at_their_switch(wired):
    edge, client = wired
    scope, hot = filtering(limits(0)), query("hot.shop.test")
    edge.push(scope)
    client.heat(hot)
    edge.push(scope.delta(switches("HOT_ANSWERS")))
    # With the switch on, a few dozen would be enough to have it answered by XDP again.
    assert not any(client.ask(hot).is_hot for _ in range(3000))
    edge.push(scope.delta(switches()))
    client.heat(hot)
