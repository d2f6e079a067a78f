"""The control protocol, from a worker's side."""

import random
import socket
import ssl

import dns.rcode
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from selvedge.contract import edge_pb2 as pb
from selvedge_deploy.pki import Authority, Identity
from selvedge_workers.digest import EMPTY
from tests.edge.harness import Edge, Worker, framed
from tests.edge.scopes import Scope, name_entry, name_key, organization, platform, record_set, wire, zone, zone_entry

WWW = "www.shop.test"


def address(name, value):
    return name_entry(name, record_set("A", value))


def raw(kind, *rdata, ttl=300):
    return pb.RecordSet(type=kind, ttl=ttl, rdata=rdata)


@pytest.fixture
def shop(edge):
    scope = zone("shop.test", "www A 192.0.2.1\nold A 192.0.2.2")
    edge.push(scope)
    return scope


def test_inventory_lists_each_scope_with_its_version_and_digest(edge, shop):
    others = [platform(["192.0.2.9"]), organization(["10.0.0.0/8"])]
    edge.push(*others, shop.delta(address(WWW, "192.0.2.3")))
    held = {key: (scope.version, scope.digest, scope.is_zone) for key, scope in edge.inventory().items()}
    assert held == {scope.id: (scope.version, scope.digest, scope is shop) for scope in [shop, *others]}


def test_an_update_that_a_former_worker_had_on_the_way_does_not_undo_its_successors(edge, shop):
    late = framed(updates=pb.Updates(updates=[shop.whole()]))
    with edge.connect() as former, edge.connect() as successor:
        former.socket.sendall(late[:-1])
        successor.call(hello=pb.Hello(shelf_digests=EMPTY * 1024))
        edge.push(shop.delta(address(WWW, "192.0.2.3")))
        former.socket.sendall(late[-1:])
        with pytest.raises((ConnectionResetError, ssl.SSLError)):
            former.receive()
        assert edge.values(WWW) == ["192.0.2.3"]
        assert successor.offer(shop.delta(address(WWW, "192.0.2.4")))[0].outcome == pb.Result.APPLIED


def test_delta_puts_and_deletes(edge, shop):
    edge.push(shop.delta(address(WWW, "192.0.2.3") | {name_key("old.shop.test"): None, name_key("no.shop.test"): None}))
    assert edge.values(WWW) == ["192.0.2.3"]
    assert edge.ask("old.shop.test").rcode() == dns.rcode.NXDOMAIN


def test_deleting_a_key_of_an_unknown_kind_is_no_fault(edge, shop):
    edge.push(shop.delta({bytes([77]): None}))
    assert edge.inventory()[shop.id].version == shop.version


def test_whole_scope_replaces_what_is_held_even_with_a_lower_version(edge, shop):
    edge.push(Scope(zone("shop.test", "www A 192.0.2.4").entries, shop.id, version=0))
    assert edge.values(WWW) == ["192.0.2.4"]
    assert edge.ask("old.shop.test").rcode() == dns.rcode.NXDOMAIN


@pytest.mark.parametrize("by_delta", [False, True])
def test_scope_without_entries_is_removed(edge, shop, by_delta):
    edge.push(shop.delta(dict.fromkeys(shop.entries)) if by_delta else Scope(id=shop.id))
    assert edge.inventory() == {}
    assert edge.ask(WWW).rcode() == dns.rcode.REFUSED


def test_first_delta_may_start_from_the_empty_digest(edge):
    edge.push(Scope().delta(zone("shop.test", "www A 192.0.2.1").entries))
    assert edge.values(WWW) == ["192.0.2.1"]


def test_delta_on_another_base_changes_nothing(edge, shop):
    shop.delta(address("lost.shop.test", "192.0.2.5"))
    [result] = edge.offer(shop.delta(address(WWW, "192.0.2.6")))
    assert result.outcome == pb.Result.WRONG_BASE
    assert edge.values(WWW) == ["192.0.2.1"]
    edge.push(shop)
    assert edge.values(WWW) == ["192.0.2.6"]


def test_digests_are_verified(edge, shop):
    delta, whole = shop.delta(address(WWW, "192.0.2.6")), shop.whole()
    delta.digest = whole.digest = EMPTY
    assert [result.outcome for result in edge.offer(delta, whole)] == [pb.Result.WRONG_BASE, pb.Result.REFUSED]
    assert edge.values(WWW) == ["192.0.2.1"]


def test_delta_cannot_leave_names_outside_their_zone(edge, shop):
    [result] = edge.offer(shop.delta(zone_entry("other.test")))
    assert result.outcome == pb.Result.WRONG_BASE
    assert edge.values(WWW) == ["192.0.2.1"]


A = record_set("A", "192.0.2.1")
CNAME = record_set("CNAME", "elsewhere.test.")
ZONE_KEY = bytes([pb.ZONE])
BAD = "bad.shop.test"

UNACCEPTABLE = {
    "bank.test: it is outside the scope's zone": name_entry("bank.test", A),
    "xshop.test: it is outside the scope's zone": name_entry("xshop.test", A),
    "bad.shop.test: it cannot be parsed": {name_key(BAD): b"\x0a\x7f"},
    "a record of type 1 is malformed": name_entry(BAD, raw(1, b"12345")),
    "a record of type 5 is malformed": name_entry(BAD, raw(5, b"\xc0\x0c")),
    "a record of type 15 is malformed": name_entry(BAD, raw(15, b"\0\1\3abc")),
    "a record of type 16 is malformed": name_entry(BAD, raw(16, b"\5ab")),
    "a record of type 99 is malformed": name_entry(BAD, raw(99, bytes(65536))),
    "there are 0 records of type 1": name_entry(BAD, raw(1)),
    "there are 2 records of type 5": name_entry(BAD, record_set("CNAME", "a.test.", "b.test.")),
    "type 41 cannot be served": name_entry(BAD, raw(41, b"")),
    "type 65537 cannot be served": name_entry(BAD, raw(65537, b"1234")),
    "TTL of type 1 is above": name_entry(BAD, raw(1, b"1234", ttl=2**31)),
    "not in ascending order": name_entry(BAD, A, A),
    "bad.shop.test: a CNAME record stands beside": name_entry(BAD, A, CNAME),
    "shop.test: a CNAME record stands beside": name_entry("shop.test", CNAME),
    "belong in the zone's entry": name_entry("shop.test", record_set("NS", "a.test.")),
    "its addresses come from elsewhere": name_entry(BAD, A, addresses=pb.Name.EDGES),
    "source of addresses is unknown": name_entry(BAD, addresses=99),
    "no valid address or host name": name_entry(BAD, origins=[pb.Origin(hostname="a\r\nb", port=80)]),
    "port is out of range": name_entry(BAD, origins=[pb.Origin(hostname="a.test", port=65536)]),
    "more than 64 origins": name_entry(BAD, origins=[pb.Origin(hostname="a.test", port=80)] * 65),
    "larger than 4 MiB": name_entry(BAD, raw(99, *[bytes(60_000)] * 70)),
    "key of a name's entry is malformed": {bytes([pb.NAME]) + wire("UPPER.shop.test"): b""},
    "kind 77 are unknown": {bytes([77]): b""},
    "kind 0 are unknown": {b"": b""},
    "outside the platform's scope": platform(["192.0.2.66"]).entries,
    "it has no SOA record": {ZONE_KEY: pb.Zone(name=wire("shop.test")).SerializeToString()},
    "its name is malformed": {ZONE_KEY: pb.Zone(name=b"\4shop").SerializeToString()},
}


@pytest.mark.parametrize("reason", UNACCEPTABLE)
def test_refusal_says_why_and_keeps_the_last_good_version(edge, shop, reason):
    good_digest = shop.digest
    delta = shop.delta(address(WWW, "192.0.2.6") | UNACCEPTABLE[reason])
    *refusals, neighbour = edge.offer(delta, shop, zone("other.test", "www A 192.0.2.7"))
    for refusal in refusals:
        assert refusal.outcome == pb.Result.REFUSED
        assert reason in refusal.reason
    assert neighbour.outcome == pb.Result.APPLIED
    assert edge.values(WWW) == ["192.0.2.1"]
    assert edge.values("www.other.test") == ["192.0.2.7"]
    assert edge.inventory()[shop.id].digest == good_digest


def test_key_given_twice_is_refused(edge, shop):
    update = shop.delta(address(WWW, "192.0.2.6"))
    update.deletes.append(name_key(WWW))
    assert [(result.outcome, result.reason) for result in edge.offer(update)] == [
        (pb.Result.REFUSED, "the update has the same key twice")
    ]


def test_acknowledged_change_is_seen_by_the_next_query_on_every_core(edge, shop):
    with edge.connect() as worker:
        for number in range(100):
            worker.offer(shop.delta(address(WWW, f"192.0.2.{number}")))
            # Each query comes from a new port, so they spread over the servers.
            for tcp in (False, False, False, True):
                assert edge.values(WWW, tcp=tcp) == [f"192.0.2.{number}"]


def test_random_deltas_leave_what_they_should(edge):
    chance = random.Random(7)
    scopes = {apex: zone(apex) for apex in ("a.test", "b.test", "c.test")}
    edge.push(*scopes.values())
    texts = {}
    for _ in range(40):
        updates = []
        for apex in chance.choices(list(scopes), k=4):
            changes = {}
            for number in chance.sample(range(300), chance.randrange(120)):
                name = f"n{number}.{apex}"
                texts[name] = [f'"{"x" * chance.randrange(250)}"'] if chance.random() < 0.6 else []
                changes |= name_entry(name, record_set("TXT", *texts[name])) if texts[name] else {name_key(name): None}
            delta = scopes[apex].delta(changes)
            updates.append(delta if chance.random() < 0.8 else scopes[apex].whole())
        edge.push(*updates)
    edge.stop()
    edge.start()
    assert {name: edge.values(name, "TXT") for name in texts} == texts


def test_full_disk_fails_the_update_and_loses_nothing(tmp_path):
    # The limit also holds for the keyholders' table of signatures, which is a file in memory.
    with Edge(tmp_path, prefix=["prlimit", "--fsize=32000000"]) as edge:
        shop = zone("shop.test", "www A 192.0.2.1")
        edge.push(shop)
        names = (name_entry(f"n{number}.big.test", raw(99, *[bytes(60_000)] * 20)) for number in range(30))
        [result] = edge.offer(zone("big.test", entries={key: value for name in names for key, value in name.items()}))
        assert result.outcome == pb.Result.FAILED
        assert list(edge.inventory()) == [shop.id]
        edge.push(shop.delta(address(WWW, "192.0.2.2")))
        assert edge.values(WWW) == ["192.0.2.2"]


def test_unfinished_transfer_delays_no_other(edge, shop):
    request = framed(updates=pb.Updates(updates=[zone("slow.test", "www A 192.0.2.8").whole()]))
    with edge.connect() as slow, socket.create_connection(edge.control):
        slow.socket.sendall(request[:-1])
        edge.push(shop.delta(address(WWW, "192.0.2.3")))
        slow.socket.sendall(request[-1:])
        assert slow.receive().results.results[0].outcome == pb.Result.APPLIED


def test_pipelined_requests_are_answered_in_order(edge):
    with edge.connect() as worker:
        worker.socket.sendall((framed(ping=pb.Ping()) + framed(hello=pb.Hello())) * 50)
        assert [worker.receive().WhichOneof("body") for _ in range(100)] == ["ping", "inventory"] * 50


@pytest.mark.parametrize("frame", [b"\x10\0\0\1", b"\0\0\0\0", b"\0\0\0\2\x12\x7f", b"\0\0\0\2\x7a\0"])
def test_oversized_or_senseless_request_ends_only_its_connection(edge, frame):
    with edge.connect() as good, edge.connect() as bad:
        bad.socket.sendall(frame)
        with pytest.raises(ConnectionResetError):
            bad.receive()
        assert good.call(ping=pb.Ping()).HasField("ping")


def without_purpose(edge):
    """The workers' certificate, signed again without its extensions."""
    workers = edge.workers_identity
    model = x509.load_pem_x509_certificate(workers.certificate.read_bytes())
    draft = x509.CertificateBuilder(
        model.issuer, model.subject, model.public_key(), 1, model.not_valid_before_utc, model.not_valid_after_utc
    )
    key = serialization.load_pem_private_key((edge.authority.folder / "ca.key").read_bytes(), None)
    path = edge.folder / "plain.pem"
    path.write_bytes(draft.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM))
    return Identity(workers.ca, path, workers.key)


INTRUDERS = {
    "no certificate": lambda edge: None,
    "another authority's": lambda edge: Authority(edge.folder / "foreign").issue_workers(),
    "an edge's": lambda edge: edge.authority.issue_edge("edge-2"),
    "one that names no purpose": without_purpose,
}


@pytest.mark.parametrize("kind", INTRUDERS)
def test_only_a_workers_certificate_is_let_in(edge, kind):
    context = edge.tls(INTRUDERS[kind](edge))
    with pytest.raises((ssl.SSLError, ConnectionError)), Worker(edge.control, context) as intruder:
        intruder.offer(zone("shop.test"))
    assert edge.inventory() == {}
    assert "closed the connection" in edge.log


def test_tls_before_1_3_is_refused(edge):
    context = edge.tls(edge.workers_identity)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    with pytest.raises(ssl.SSLError, match="PROTOCOL_VERSION"):
        Worker(edge.control, context)


def test_crowd_of_strangers_pushes_out_no_worker(edge):
    with edge.connect() as worker:
        worker.call(ping=pb.Ping())
        strangers = [socket.create_connection(edge.control) for _ in range(300)]
        assert edge.inventory() == {}
        assert strangers[0].recv(1) == b""
        assert worker.call(ping=pb.Ping()).HasField("ping")
    for stranger in strangers:
        stranger.close()
