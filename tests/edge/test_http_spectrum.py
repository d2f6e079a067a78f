"""TCP and UDP services, on the edge's binary."""

import ipaddress
import random
import socket
import ssl
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import dns.message
import pytest

from selvedge.contract import edge_pb2, firewall_pb2
from selvedge_deploy.ports import loopback_addresses
from selvedge_deploy.programs import edge_binary
from tests.edge import scopes
from tests.edge.firewall_scopes import access_rule
from tests.edge.harness import LOOPBACK, free_port
from tests.edge.packet_scopes import lists
from tests.edge.spectrum_scopes import (
    HOST,
    TCP,
    UDP,
    Port,
    allotments,
    carries,
    is_reset,
    port_entry,
    port_key,
    read_to_end,
    serving,
)
from tests.edge.tls_scopes import Ca, certified, issued, send_keyring, zone_tls
from tests.edge.wired import WiredEdge, wire_or_skip
from tests.support.namespaces import CLIENT_IPV4, EDGE_IPV4
from tests.support.waiting import PATIENCE_SECONDS, wait_for

V2 = b"\r\n\r\n\0\r\nQUIT\n\x21"


@pytest.fixture
def services(tmp_path, request):
    with serving(tmp_path, *getattr(request, "param", ())) as running:
        yield running


def ends(client, edge, padding=b""):
    addresses = b"".join(padding + ipaddress.ip_address(end[0]).packed for end in (client, edge))
    return addresses + struct.pack("!HH", client[1], edge[1])


def send_and_end(connection, payload):
    connection.sendall(payload)
    connection.shutdown(socket.SHUT_WR)


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def test_each_direction_carries_everything_and_ends_by_itself(services):
    origin = services.serve()
    up, down = (random.Random(seed).randbytes(12 << 20) for seed in (1, 2))
    with ThreadPoolExecutor() as threads:
        for first, second in (services.connect(origin), services.connect(origin)[::-1]):
            sending = threads.submit(send_and_end, first, up)
            assert read_to_end(second) == up
            sending.result()
            sending = threads.submit(send_and_end, second, down)
            assert read_to_end(first) == down
            sending.result()

        client, link = services.connect(origin)
        pieces = [(up[:200_000], 0), (b"U", socket.MSG_OOB), (down[:200_000], 0), (b"V", socket.MSG_OOB), (b"end", 0)]
        reading = threads.submit(read_to_end, link)
        for piece, flags in pieces:
            client.sendall(piece, flags)
        client.shutdown(socket.SHUT_WR)
        assert reading.result() == b"".join(piece for piece, _ in pieces)

    server = services.edge.children()["server-0"]
    assert any(str(path.readlink()).startswith("pipe:") for path in Path(f"/proc/{server}/fd").glob("??*"))


def test_a_reset_is_passed_on_and_what_it_strands_reaches_nobody_else(services):
    origin = services.serve()
    client, link = services.connect(origin)
    link.setblocking(False)
    with pytest.raises(BlockingIOError):
        link.sendall(b"x" * (64 << 20))
    reset(client)
    link.settimeout(PATIENCE_SECONDS)
    assert is_reset(link)

    client, link = services.connect(origin)
    with ThreadPoolExecutor() as threads:
        threads.submit(send_and_end, link, b"y" * (4 << 20))
        assert read_to_end(client) == b"y" * (4 << 20)

    client, link = services.connect(origin)
    link.sendall(b"last words")
    assert client.recv(100) == b"last words"
    reset(link)
    assert is_reset(client)


def test_the_origin_is_told_who_the_client_is_before_anyone_speaks(services):
    for source in ("127.0.0.7", *loopback_addresses()[1:]):
        is_ipv4 = ":" not in source
        client, link = services.connect(services.serve(preface=Port.PROXY_V1), source=source)
        (own, own_port, *_), (edge, port, *_) = client.getsockname(), client.getpeername()
        assert link.recv(200).decode() == f"PROXY TCP{4 if is_ipv4 else 6} {own} {edge} {own_port} {port}\r\n"

        client, link = services.connect(services.serve(preface=Port.PROXY_V2), source=source)
        head = b"\x11\0\x0c" if is_ipv4 else b"\x21\0\x24"
        assert link.recv(200) == V2 + head + ends(client.getsockname(), client.getpeername())
        assert carries(client, link)


def test_origins_are_resolved_judged_and_tried_in_turn(services):
    assert services.refuses()
    origin = services.origin()
    closed = services.keep(socket.socket())
    closed.bind((LOOPBACK, 0))
    services.resolver.set("origin.site.test", "A", LOOPBACK)
    named = ("origin.site.test", origin.getsockname()[1])
    services.change(port_entry(TCP, services.port, closed.getsockname(), named))
    pairs = [services.connect(origin) for _ in range(6)]
    assert all(carries(*pair) for pair in pairs)

    services.edge.push(services.organization.delta(scopes.organization().entries))
    assert services.refuses()
    assert is_reset(pairs[0][0])
    assert f"tcp/{services.port}: the origin's address is not allowed" in services.edge.log


def test_a_change_ends_only_the_connections_that_it_no_longer_allows(services):
    origin = services.serve(heeds_access_rules=True)
    unguarded = services.connect(services.serve(port=services.other_port), services.other_port, source="127.0.1.2")
    kept, exempt, banned = (services.connect(origin, source=ip) for ip in (LOOPBACK, "127.0.1.1", "127.0.1.2"))
    services.change(access_rule("127.0.1.1", firewall_pb2.ALLOW) | access_rule(LOOPBACK, firewall_pb2.CHALLENGE))
    moved = services.serve(heeds_access_rules=True, preface=Port.PROXY_V1)
    services.edge.push(services.organization.delta(access_rule("127.0.1.0/24")))

    assert services.refuses(source="127.0.1.3")
    assert all(map(is_reset, banned))
    assert all(carries(*pair) for pair in (kept, exempt, unguarded))
    assert services.connect(moved, source="127.0.1.1")[1].recv(200).startswith(b"PROXY TCP4 127.0.1.1 ")

    services.edge.push(services.organization.delta(allotments(services.other_port)))
    assert services.refuses()
    assert all(map(is_reset, kept))
    assert carries(*unguarded)
    services.change({port_key(TCP, services.other_port): None})
    assert all(map(is_reset, unguarded))


def test_a_port_follows_its_allotment_whoever_else_claims_it_and_outlasts_a_restart(tmp_path):
    with serving(tmp_path) as services:
        ours, theirs = services.serve(), services.origin()
        stranger = scopes.organization(["127.0.0.0/8"], b"another tenant..")
        entries = port_entry(TCP, services.port, theirs.getsockname())
        rival = scopes.zone("rival.test", entries=entries, organization_id=stranger.id)
        rival.id = bytes(15) + b"\2"
        services.edge.push(stranger, rival)
        assert carries(*services.connect(ours))

        services.edge.push(services.organization.delta(allotments()), stranger.delta(allotments(services.port)))
        assert carries(*services.connect(theirs))
        services.edge.push(rival.delta(scopes.zone_entry("rival.test", served=False, organization_id=stranger.id)))
        assert services.refuses()
        services.edge.push(scopes.Scope(id=rival.id), services.organization.delta(allotments(services.port)))
        services.edge.push(services.zone)
        with services.edge.connect() as worker:
            reported = worker.call(hello=edge_pb2.Hello()).inventory.spectrum_ports
        assert set(reported) == {services.port, services.other_port}
        address = ours.getsockname()

    with socket.create_server(address) as origin, services.edge:
        origin.settimeout(PATIENCE_SECONDS)
        with (
            socket.create_connection((LOOPBACK, services.port), PATIENCE_SECONDS) as client,
            origin.accept()[0] as link,
        ):
            assert carries(client, link)


def test_a_port_is_served_however_many_held_it_before(services):
    origin = services.serve()
    entries = port_entry(TCP, services.port, (LOOPBACK, services.origin().getsockname()[1]))
    former = scopes.organization(["127.0.0.0/8"], b"a former tenant.")
    former.entries |= allotments(*range(1, 257))
    zones = [scopes.zone(f"former-{number}.test", entries=entries, organization_id=former.id) for number in range(70)]
    for number, zone in enumerate(zones, 2):  # after the platform and its candidate
        zone.id = number.to_bytes(16)
    services.edge.push(former, *zones)
    assert carries(*services.connect(origin))


def test_an_origin_that_is_forbidden_while_the_edge_connects_to_it_is_let_go(services):
    slow = services.serve()
    slow.listen(0)
    services.keep(socket.create_connection(slow.getsockname()))
    waiting = services.dial()
    witness, _ = services.connect(services.serve(port=services.other_port), services.other_port)
    services.edge.push(services.organization.delta(scopes.organization().entries))
    assert is_reset(witness)
    services.accept(slow)
    assert is_reset(waiting)


@pytest.mark.parametrize("services", [["--http-limit=connections=8"]], indirect=True)
def test_an_organization_gets_only_its_share_and_a_flood_of_flows_ends_no_conversation(services):
    origin = services.serve()
    held = [services.connect(origin) for _ in range(2)]
    assert all(carries(*pair) for pair in held)
    assert services.refuses()
    neighbour = services.origin()
    entries = port_entry(TCP, services.other_port, neighbour.getsockname())
    services.edge.push(scopes.zone("sibling.test", entries=entries))
    assert services.refuses(services.other_port)
    stranger = scopes.organization(["127.0.0.0/8"], b"another tenant..")
    stranger.entries |= allotments(services.other_port)
    other = scopes.zone("other.test", entries=entries, organization_id=stranger.id)
    services.edge.push(services.organization.delta(allotments(services.port)), stranger, other)
    assert carries(*services.connect(neighbour, services.other_port))

    origin, edge = services.serve(UDP), (LOOPBACK, services.port)
    talker = services.datagrams()
    for _ in range(2):
        talker.sendto(b"hello", edge)
        flow = origin.recvfrom(100)[1]
        origin.sendto(b"hello", flow)
        assert talker.recv(100) == b"hello"
    server = Path(f"/proc/{services.edge.children()['server-0']}/fd")
    before = len(list(server.iterdir()))
    for _ in range(40):
        services.datagrams().sendto(b"once", edge)
        assert origin.recv(100) == b"once"
    assert len(list(server.iterdir())) <= before + 1
    talker.sendto(b"still", edge)
    assert origin.recvfrom(100) == (b"still", flow)


def test_tls_ends_at_the_edge_and_may_begin_again_towards_the_origin(services, tmp_path):
    ca, clients = Ca(), Ca("Clients")
    send_keyring(services.edge)
    services.change(certified(services.zone.id, ca.issue(HOST)))
    context = ssl.create_default_context(cadata=ca.pem)
    context.check_hostname = False
    context.set_alpn_protocols(["imap"])

    def greet(sni=None):
        return services.keep(context.wrap_socket(services.dial(), server_hostname=sni, suppress_ragged_eofs=False))

    origin = services.serve(tls=Port.FLEXIBLE)
    payload = random.Random(3).randbytes(2 << 20)
    with ThreadPoolExecutor() as threads:
        for sni in (None, "elsewhere.test"):
            client, link = greet(sni), services.accept(origin)
            assert client.getpeercert()["subjectAltName"] == (("DNS", HOST),)
            threads.submit(send_and_end, link, payload)
            assert read_to_end(client) == payload
            client.sendall(b"after its end")
            client.unwrap()
            assert read_to_end(link) == b"after its end"

    behind = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    behind.load_cert_chain(Ca("Unknown").issue(HOST).save(tmp_path))
    origin = services.serve(tls=Port.FULL, preface=Port.PROXY_V2)
    client, link = greet(), services.accept(origin)
    assert link.recv(28).startswith(V2)
    assert carries(client, services.keep(behind.wrap_socket(link, server_side=True)))
    origin = services.serve(tls=Port.STRICT)
    greet()
    with pytest.raises(ssl.SSLError, match="UNKNOWN_CA"):
        behind.wrap_socket(services.accept(origin), server_side=True)

    origin = services.serve(tls=Port.FLEXIBLE)
    leaf = clients.issue("a client", client=True)
    good = issued(leaf, edge_pb2.Issued.CLIENT)
    asked = edge_pb2.ClientCertificateHost(host=HOST, is_required=True)
    services.change(zone_tls(client_certificate_hosts=[asked], client_authorities=[clients.der]) | good)
    with pytest.raises((ConnectionError, ssl.SSLError)):
        greet().recv(1)
    context.load_cert_chain(leaf.save(tmp_path))
    client, link = greet(), services.accept(origin)
    assert carries(client, link)
    services.change(dict.fromkeys(good))
    assert is_reset(link)


def test_udp_flows_are_kept_apart_and_earn_their_replies(services):
    origin, edge = services.origin(UDP), (LOOPBACK, services.port)
    services.resolver.set("origin.site.test", "A", LOOPBACK)
    named = ("origin.site.test", origin.getsockname()[1])
    services.change(port_entry(UDP, services.port, named, heeds_access_rules=True) | access_rule("127.0.0.9"))
    services.datagrams("127.0.0.9").sendto(b"blocked", edge)
    services.datagrams("127.0.0.8", services.other_port).sendto(b"as if from an edge", edge)
    one, other = services.datagrams(), services.datagrams()
    one.sendto(b"", edge)
    empty, flow = origin.recvfrom(1 << 16)
    other.sendto(b"o" * 65507, edge)
    large, other_flow = origin.recvfrom(1 << 16)
    assert (empty, large) == (b"", b"o" * 65507)
    origin.sendto(b"O" * 65507, other_flow)
    assert other.recvfrom(1 << 16) == (b"O" * 65507, edge)

    # An empty datagram weighs 28 bytes, so it earns 280.
    for size in (253, 200, 25, 24):
        origin.sendto(b"r" * size, flow)
    assert [len(one.recv(1000)) for _ in range(2)] == [200, 24]

    moved = services.serve(UDP, preface=Port.SIMPLE)
    moved.settimeout(0.05)

    def arrives():
        one.sendto(b"again", edge)
        with suppress(TimeoutError):
            return moved.recvfrom(1000)

    datagram, flow = wait_for(arrives)
    header = b"\x56\xec" + ends(one.getsockname(), edge, bytes(10) + b"\xff\xff")
    assert datagram == header + b"again"
    for reply in (b"bare", header[:-1] + bytes([header[-1] ^ 1]) + b"another's", header + b"proper"):
        moved.sendto(reply, flow)
    assert one.recv(1000) == b"proper"

    origin = services.serve(UDP, port=services.other_port, preface=Port.PROXY_V2)
    edge = (LOOPBACK, services.other_port)
    for word in (b"first", b"second"):
        one.sendto(word, edge)
        assert origin.recv(1000) == V2 + b"\x12\0\x0c" + ends(one.getsockname(), edge) + word


def test_what_cannot_be_served_is_refused_with_the_cause(services):
    origin = (LOOPBACK, services.origin().getsockname()[1])
    for entries, cause in [
        (port_entry(UDP, 53, origin, tls=Port.FULL), "need TCP"),
        (port_entry(UDP, 53, origin, preface=Port.PROXY_V1), "need TCP"),
        (port_entry(TCP, 22, origin, preface=Port.SIMPLE), "needs UDP"),
        (port_entry(TCP, 22, origin, tls=9), "unknown to this edge"),
        (port_entry(TCP, 22), "from 1 to 64 origins"),
        (port_entry(TCP, 22, (LOOPBACK, 0)), "port is out of range"),
        (port_entry(TCP, 22, origin, host="a b"), "host name is malformed"),
        (port_entry(TCP, 22, origin, application_id=b""), "id is not 16 bytes"),
        (port_entry(TCP, 0, origin), "key of an application's port"),
        (port_entry(1, 22, origin), "key of an application's port"),
        (allotments(22), "it is in a zone's scope"),
    ]:
        assert cause in services.edge.offer(scopes.zone("bad.test", entries=entries))[0].reason
    for entries, cause in [(allotments(65536), "range of ports"), (allotments(22, factor=0), "reply factor")]:
        assert cause in services.edge.offer(scopes.Scope(entries))[0].reason

    for ranges, cause in [
        (["127.0.0.1:30-20"], "a port or a range"),
        (["127.0.0.1:20-65536"], "a port or a range"),
        (["127.0.0.1:20-30", "127.0.0.1:30"], "has not named before"),
        (["127.0.0.1:1-4096", "[::1]:1"], "at most 4096 ports"),
    ]:
        ended = subprocess.run([edge_binary(), *(f"--spectrum={each}" for each in ranges)], capture_output=True)
        assert (ended.returncode, cause in ended.stderr.decode()) == (2, True)


@pytest.mark.namespaces
def test_the_filter_covers_the_ports_and_peers_that_vanish_are_let_go(tmp_path):
    port = free_port()
    flags = [f"--spectrum=0.0.0.0:{port}", "--spectrum-timeout=2"]
    with (
        wire_or_skip() as wire,
        WiredEdge(tmp_path, wire, flags=flags) as edge,
        wire.edge.socket() as origin,
        wire.edge.socket(socket.AF_INET, socket.SOCK_DGRAM) as datagram_origin,
        wire.client.socket(socket.AF_INET, socket.SOCK_DGRAM) as datagrams,
        wire.client.socket() as idle,
        wire.client.socket() as busy,
    ):
        for each in (origin, datagram_origin, datagrams, idle, busy):
            each.settimeout(PATIENCE_SECONDS)
        for each in (origin, datagram_origin):
            each.bind((LOOPBACK, 0))
        origin.listen()
        platform, organization = scopes.platform(), scopes.organization(["127.0.0.0/8"])
        organization.entries |= allotments(port)
        entries = port_entry(TCP, port, origin.getsockname()) | port_entry(UDP, port, datagram_origin.getsockname())
        edge.push(platform, organization, scopes.zone("site.test", "www A 192.0.2.1", entries))

        query = dns.message.make_query("www.site.test", "A").to_wire()
        wait_for(lambda: edge.ask("www.site.test") and edge.report().hot_answers)
        wire.edge.ip("address add 198.18.0.9/24 dev edge0")
        for address in (EDGE_IPV4, "198.18.0.9"):
            datagrams.sendto(query, (address, port))
            datagram_origin.sendto(b"not DNS", datagram_origin.recvfrom(100)[1])
            assert datagrams.recvfrom(100) == (b"not DNS", (address, port))

        idle.connect((EDGE_IPV4, port))
        with origin.accept()[0] as idle_link:
            busy.connect((EDGE_IPV4, port))
            with origin.accept()[0] as busy_link:
                assert all([carries(idle, idle_link), carries(busy, busy_link)])
                edge.push(platform.delta(lists([CLIENT_IPV4])))
                datagrams.sendto(query, (EDGE_IPV4, port))
                wait_for(lambda: edge.drops().get("BLOCK_LIST"))
                busy_link.sendall(b"never acknowledged")
                for link in (idle_link, busy_link):
                    link.settimeout(PATIENCE_SECONDS)
                    assert is_reset(link)
