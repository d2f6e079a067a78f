"""Edges probing one another, and the health endpoint. No worker is connected while they judge."""

import http.client
import os
import signal
import socket
from contextlib import closing

import dns.dnssec
import dns.rrset
import pytest

from selvedge.contract import edge_pb2 as pb
from tests.edge.harness import LOOPBACK, Edge, free_port
from tests.edge.hot_client import query
from tests.edge.peer_scopes import ROSTER_KEY, Peer, call_filled, fleet, roster, roster_message
from tests.edge.rollout_scopes import switches
from tests.edge.scopes import origin, platform, proxied, zone
from tests.edge.signed_scopes import SignedZone
from tests.edge.test_hot_answers import limits
from tests.edge.test_hot_answers import serving as serving_on_a_wire
from tests.edge.tls_scopes import send_keyring
from tests.support.namespaces import CLIENT_IPV4
from tests.support.waiting import PATIENCE_SECONDS, wait_for
from tests.support.web import serving

HOST = "www.shop.test"
ONE, TWO, THREE, ANYCAST, SIX = "192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.100", "2001:db8::2"
HEALTHY, DRAINING, FILLING = (200, b"healthy\n"), (503, b"draining\n"), (503, b"filling\n")
BUSY, OLDER = (503, b"busy"), (404, b"Site Not Found" * 100)


def shop():
    return zone("shop.test", entries=proxied(HOST, origin(LOOPBACK, 9)))


def health(edge, target="/cdn-cgi/health", method="GET", **headers):
    with closing(http.client.HTTPConnection(*edge.http, timeout=PATIENCE_SECONDS)) as connection:
        connection.request(method, target, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


def wait_for_answer(edge, *addresses, kind="A"):
    wait_for(lambda: set(edge.values(HOST, kind)) == set(addresses), f"an answer with {addresses}")


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    with Edge(tmp_path_factory.mktemp("judge")) as edge:
        edge.push(shop())
        call_filled(edge)
        yield edge


def test_two_edges_follow_each_other_through_filling_draining_and_death(tmp_path):
    signed = SignedZone(shop())
    keys = {signed.apex: dns.rrset.from_rdata(signed.apex, 60, signed.key.dnskey)}

    def signed_answer():
        addresses, signatures = first.ask(HOST, want_dnssec=True).answer
        dns.dnssec.validate(addresses, signatures, keys)
        return {record.address for record in addresses}

    with Edge(tmp_path / "1") as first, Edge(tmp_path / "2", flags=["--name", "edge-2"]) as second:
        one, two = Peer("edge-1", [ONE], [first.http]), Peer("edge-2", [TWO, SIX], [second.http])
        assert health(first) == FILLING
        for edge in (first, second):
            send_keyring(edge)
            edge.push(fleet(one, two), signed.scope)
        call_filled(first)
        second.stop()
        second.start()
        assert (health(first), health(second)) == (HEALTHY, FILLING)
        wait_for_answer(first, ONE)
        wait_for_answer(second, ONE)
        assert signed_answer() == {ONE}

        call_filled(second)
        wait_for_answer(first, ONE, TWO)
        assert signed_answer() == {ONE, TWO}

        # Only the drained edge hears of it, as if the other were cut off from the workers.
        second.push(fleet(one, two._replace(is_drained=True)))
        assert second.values(HOST) == [ONE]
        assert health(second, "/cdn-cgi/health?from=router", Host=HOST) == DRAINING
        assert health(second, method="HEAD") == (503, b"")
        assert health(second, "/cdn-cgi/healthy")[0] == 404
        wait_for_answer(first, ONE)
        second.push(fleet(one, two))
        wait_for_answer(first, ONE, TWO)

        second.stop()
        wait_for_answer(first, ONE)
        assert signed_answer() == {ONE}
        assert first.values(HOST, "AAAA") == [SIX]
        wait_for(lambda: f"edge-2 is taken for dead, at {LOOPBACK}:{second.http[1]}" in first.log)

        second.start()
        assert health(second) == HEALTHY
        second.stop()
        (second.store / "data.mdb").unlink()
        second.start()
        second.push(platform([TWO]))
        assert health(second) == HEALTHY, "workers that send no roster never say that it is filled"
        second.push(fleet(one, two))
        assert health(second) == FILLING


def test_a_peer_falls_at_its_third_failure_and_rises_at_its_second_success(judge):
    script = [
        *[(OLDER, True), (BUSY, True), (BUSY, True), (HEALTHY, True)],
        *[(BUSY, True), ((500, b""), True), (BUSY, False)],
        *[(HEALTHY, False), (BUSY, False), (HEALTHY, False), (HEALTHY, True)],
        *[(DRAINING, False), (HEALTHY, True), (FILLING, False)],
    ]
    seen = []

    def answer(request):
        """A probe begins only when the last has been judged."""
        seen.append(TWO in judge.values(HOST))
        (status, body), _ = script[min(len(seen), len(script)) - 1]
        return status, {}, body

    with serving(answer) as port:
        judge.push(fleet(Peer("edge-1", [ONE]), Peer("scripted", [TWO], [(LOOPBACK, port)])))
        wait_for(lambda: len(seen) > len(script))
    assert seen[1 : len(script) + 1] == [is_answered for _, is_answered in script]


def test_no_peer_is_dead_while_the_probes_are_switched_off(judge):
    scope = fleet(Peer("edge-1", [ONE]), Peer("closed", [TWO], [(LOOPBACK, free_port())]))
    for changes, expected in [({}, [ONE]), (switches("PEER_PROBES"), [ONE, TWO]), (switches(), [ONE])]:
        scope.delta(changes)
        judge.push(scope)
        wait_for_answer(judge, *expected)


def test_a_group_lasts_while_one_member_does_and_no_answer_is_empty(judge):
    closed = (LOOPBACK, free_port())
    dead = [Peer("dead", [ANYCAST], [closed]), Peer("lone", [TWO], [closed])]
    with serving(lambda request: (200, {}, b"")) as port:
        member = Peer("member", [ANYCAST], [closed, (LOOPBACK, port)])
        scope = fleet(*dead, member, Peer("spare", [THREE]))
        judge.push(scope)
        wait_for_answer(judge, ANYCAST, THREE)
        drained = member._replace(is_drained=True)
        for peers, expected in [
            ([Peer("added", [ONE]), *dead, member], {ONE, ANYCAST}),
            ([*dead, drained, Peer("spare", [THREE])], {THREE}),
            ([*dead, drained], {ANYCAST}),
        ]:
            judge.push(scope.delta(roster(*peers)))
            wait_for_answer(judge, *expected)
    wait_for_answer(judge, TWO, THREE, ANYCAST)
    assert "no edge of the fleet has this one's --name" in judge.log


def test_a_silent_peer_is_dead_and_stays_so_when_the_prober_restarts(judge):
    with socket.create_server((LOOPBACK, 0)) as silent:
        peers = Peer("edge-1", [ONE]), Peer("silent", [TWO], [silent.getsockname()])
        judge.push(fleet(*peers, timeout_ms=10))
        wait_for_answer(judge, ONE)
        wait_for(lambda: "silent is taken for dead" in judge.log)
    with socket.create_server((LOOPBACK, 0)) as silent:
        silent.settimeout(PATIENCE_SECONDS)
        judge.push(fleet(peers[0], Peer("silent", [TWO], [silent.getsockname()])))
        with silent.accept()[0]:
            os.kill(judge.children()["prober"], signal.SIGKILL)
            with silent.accept()[0]:
                assert judge.values(HOST) == [ONE]
    judge.push(fleet(peers[0], Peer("silent", [TWO])))
    wait_for_answer(judge, ONE, TWO)


def test_a_malformed_roster_is_refused(judge):
    for spoil, reason in [
        (lambda made: made.addresses.append(b"short"), "neither 4 nor 16 bytes"),
        (lambda made: made.addresses.extend([bytes(4)] * 1024), "more than 1024 addresses"),
        (lambda made: made.peers.add(name="edge-1"), "edge-1 comes twice"),
        (lambda made: made.peers.add(name="x" * 64), "1 to 63 visible characters"),
        (lambda made: made.peers.add(name="b", addresses=[1]), "b has an address that is not listed"),
        (lambda made: made.peers[0].health_endpoints.add(address=b"\x7f\0\0\1"), "endpoint of edge-1 is malformed"),
        (lambda made: made.ClearField("probe_pause_ms"), "not 10 to 600000 ms"),
    ]:
        spoil(message := roster_message(Peer("edge-1", [ONE])))
        scope = platform([ONE])
        scope.entries[ROSTER_KEY] = message.SerializeToString()
        [result] = judge.offer(scope)
        assert (result.outcome, reason in result.reason) == (pb.Result.REFUSED, True), result.reason


@pytest.mark.namespaces
def test_hot_answers_follow_verdicts_and_drains(tmp_path):
    asked = query(HOST)

    def hot_addresses():
        reply = client.ask(asked)
        return reply.is_hot and {record.address for record in reply.message.answer[0]}

    with serving_on_a_wire(tmp_path) as (edge, client), edge.wire.client.socket() as listener:
        listener.bind((CLIENT_IPV4, 0))
        listener.listen()
        peers = Peer("edge-1", [ONE]), Peer("far", [TWO], [listener.getsockname()])
        scope = fleet(*peers, Peer("third", [THREE]))
        scope.entries |= limits()
        edge.push(scope, shop())
        call_filled(edge)
        wait_for(lambda: hot_addresses() == {ONE, TWO, THREE})
        edge.push(scope.delta(roster(*peers, Peer("third", [THREE], is_drained=True))))
        assert hot_addresses() in (False, {ONE, TWO})
        wait_for(lambda: hot_addresses() == {ONE, TWO})
        listener.close()
        wait_for(lambda: hot_addresses() == {ONE})
