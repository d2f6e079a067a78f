"""A new edge takes over from a running one."""

import os
import pwd
import signal
import socket
import struct
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import dns.message
import h2.connection
import pytest

from selvedge_deploy.takeovers import Takeovers
from tests.edge import scopes
from tests.edge.cached_site import CLOSE, FRESH, CachedSite, outcome
from tests.edge.challenged_site import ChallengedSite
from tests.edge.harness import LOOPBACK, Edge, ask, free_port
from tests.edge.hot_client import query
from tests.edge.http2_fixtures import Http2Proxy
from tests.edge.http_fixtures import Proxy
from tests.edge.http_peers import HOST, WEBSOCKET, Origin, Visitor, head
from tests.edge.metered_site import Collector
from tests.edge.spectrum_scopes import UDP, Services, carries
from tests.edge.succession import exit_status_of, upgradable
from tests.edge.test_hot_answers import serving as serving_hot_answers
from tests.edge.test_processes import status_of, wait_for_sandbox
from tests.support.stack import is_alive
from tests.support.waiting import PATIENCE_SECONDS, wait_for

WWW = "www.shop.test"
HELLO, END, YIELD, AGREED = 1, 3, 4, 6


@pytest.fixture
def upgrades(tmp_path):
    with upgradable(tmp_path, cores=2, has_https=False) as running:
        running.shop = scopes.zone("shop.test", "www A 192.0.2.1")
        running.edge.push(running.shop)
        yield running


def takes_changes(upgrades, value):
    upgrades.edge.push(upgrades.shop.delta(scopes.name_entry(WWW, scopes.record_set("A", value))))
    return upgrades.edge.values(WWW) == [value]


def status_from(edge):
    with closing(Visitor(socket.create_connection(edge.http), "nowhere.test")) as visitor:
        return visitor.ask().read_message().status


@contextmanager
def steady_traffic(edge):
    """Each query and request comes from a new port, and none is repeated."""
    is_over = threading.Event()

    def visit():
        seen = Counter()
        while not is_over.wait(0.01):
            seen[bool(edge.values(WWW)), bool(edge.values(WWW, tcp=True)), status_from(edge)] += 1
        return seen

    with ThreadPoolExecutor(1) as pool:
        visits = pool.submit(visit)
        try:
            yield
        finally:
            is_over.set()
        assert set(visits.result()) == {(True, True, 404)}


def test_nothing_fails_while_cores_and_addresses_change(upgrades):
    edge, added = upgrades.edge, free_port()
    with steady_traffic(edge):
        first = upgrades.succeed("--cores=3", f"--dns={LOOPBACK}:{added}")
        assert all(ask(added, WWW).answer for _ in range(20))
        assert takes_changes(upgrades, "192.0.2.2")
        second = upgrades.succeed("--cores=1")
        assert takes_changes(upgrades, "192.0.2.3")
        assert (exit_status_of(first), exit_status_of(second)) == (0, 0)
        assert all(edge.values(WWW) for _ in range(20))
    with pytest.raises(ConnectionRefusedError):
        ask(added, WWW, tcp=True)
    assert "error" not in edge.log


def test_dropped_addresses_can_be_put_back_while_their_edge_still_drains(upgrades):
    dns_port = free_port()
    flags = [f"--dns={LOOPBACK}:{dns_port}", f"--spectrum={LOOPBACK}:{free_port()}"]
    assert exit_status_of(upgrades.succeed(*flags)) == 0
    with closing(Visitor(socket.create_connection(upgrades.edge.http), "nowhere.test")) as idle:
        assert idle.ask().read_message().status == 404
        draining = upgrades.succeed()
        upgrades.succeed(*flags)
        assert all(ask(dns_port, WWW).answer for _ in range(20))
        assert draining.is_running


def test_what_waits_in_the_sockets_is_served_by_the_successor(upgrades):
    edge = upgrades.edge
    assert {status_from(edge) for _ in range(10)} == {404}
    for name in ("server-0", "server-1"):
        os.kill(edge.children()[name], signal.SIGSTOP)
    with ExitStack() as peers:
        visitors = [
            peers.enter_context(closing(Visitor(socket.create_connection(edge.http), "a.test"))) for _ in range(16)
        ]
        resolvers = [peers.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(16)]
        for visitor, resolver in zip(visitors, resolvers, strict=True):
            visitor.ask()
            resolver.settimeout(PATIENCE_SECONDS)
            resolver.sendto(query(WWW), edge.dns)
        upgrades.takeovers.replace(edge.process, [*edge.process.command, "--cores=1", "--drain-timeout=1"])
        assert {visitor.read_message().status for visitor in visitors} == {404}
        assert all(dns.message.from_wire(resolver.recv(512)).answer for resolver in resolvers)
    assert exit_status_of(upgrades.takeovers.leaving[0]) == 0


def test_visitors_finish_with_the_predecessor_and_are_all_counted(tmp_path):
    ports, log = (free_port(), free_port()), tmp_path / "requests"
    flags = [f"--spectrum={LOOPBACK}:{ports[0]}", f"--access-log={log}"]
    with upgradable(tmp_path, flags=flags) as upgrades, ExitStack() as peers:
        edge, collector = upgrades.edge, Collector(upgrades.edge)
        services = Services(edge, ports, None, peers, "ports.test")
        spliced = services.connect(services.serve())
        datagram_origin, client = services.serve(UDP), services.datagrams()
        proxy = Proxy(edge, None, peers)
        multiplexed = Http2Proxy(proxy, peers).visit()
        idle, link = proxy.begin()
        link.respond(b"first", CLOSE)
        assert idle.read_message()["Connection"] != "close"
        collector.wait_for_requests(1)
        waiting, waiting_link = proxy.begin()
        tunnel, tunnel_link = proxy.begin(*WEBSOCKET)
        tunnel_link.send(head("HTTP/1.1 101 Switching Protocols", *WEBSOCKET))
        assert tunnel.read_head().status == 101
        stream, stream_link = multiplexed.ask(), proxy.origin.take_request()
        client.sendto(b"question", (LOOPBACK, ports[0]))
        _, old_flow = datagram_origin.recvfrom(100)

        first = upgrades.succeed()
        datagram_origin.sendto(b"answer", old_flow)
        assert client.recv(100) == b"answer"
        second = upgrades.succeed()
        assert exit_status_of(second) == 0

        waiting_link.respond(b"late", CLOSE)
        assert waiting.read_message().body == b"late"
        moved = proxy.add_origin().listen()
        proxy.route(moved.record)
        idle.ask()
        moved.take_request().respond(b"next", CLOSE)
        response = idle.read_message()
        assert (response.body, response["Connection"]) == (b"next", "close")

        multiplexed.wait_until(lambda: multiplexed.goaway)
        assert (multiplexed.goaway.error_code, multiplexed.goaway.last_stream_id) == (0, 2**31 - 1)
        multiplexed.h2.state_machine.state = h2.connection.ConnectionState.CLIENT_OPEN  # As if it had not yet heard.
        crossing = multiplexed.ask()
        for each, its_link in ((stream, stream_link), (crossing, moved.take_request())):
            its_link.respond(b"stream", CLOSE)
            assert multiplexed.read_response(each).body == b"stream"

        assert carries(*spliced)
        assert carries(tunnel.socket, tunnel_link.socket)
        client.sendto(b"datagram", (LOOPBACK, ports[0]))
        assert datagram_origin.recv(100) == b"datagram"
        assert first.is_running
        for peer in (*spliced, tunnel, tunnel_link, idle, waiting, multiplexed):
            peer.close()
        assert exit_status_of(first) == 0

        assert sum(usage.requests for usage in collector.collect().usages) == 6
        assert (log / "access.log").read_text().count(HOST) == 6


def test_download_from_the_caches_file_outlasts_the_upgrade_and_the_file_passes_on(tmp_path):
    body = bytes(range(256)) * (48 << 10)
    with upgradable(tmp_path, flags=["--cache-memory=4", "--cache-disk=128"], has_https=False) as upgrades:
        with ExitStack() as peers, ThreadPoolExecutor(1) as pool:
            site = CachedSite(Proxy(upgrades.edge, None, peers))
            answered = pool.submit(site.answer, body, FRESH)
            assert outcome(site.get("/large.zip")) == (200, "MISS", body)
            answered.result()
            slow = site.ask("/large.zip", receive_buffer=4096)
            assert slow.read_head()["CF-Cache-Status"] == "HIT"
            keeper = upgrades.edge.children()["cache"]

            predecessor = upgrades.succeed()
            assert slow.read(len(body)) == body
            wait_for(lambda: not is_alive(keeper), "the old cache to let go of its file")
            assert predecessor.is_running
            keeper = wait_for_sandbox(upgrades.edge, "cache")
            wait_for(lambda: status_of(keeper)["State"].startswith("S"), "the new cache to have read the file's index")
            assert outcome(site.get("/large.zip")) == (200, "HIT", body)
        assert "error" not in upgrades.edge.log


def test_drain_ends_at_its_time_or_with_the_successor(upgrades):
    edge = upgrades.edge
    for flags, end in ((["--drain-timeout=1"], lambda: None), ([], edge.stop)):
        with closing(Visitor(socket.create_connection(edge.http), "nowhere.test")) as idle:
            assert idle.ask().read_message().status == 404
            predecessor = upgrades.succeed(*flags)
            end()
            assert idle.is_closed()
            assert exit_status_of(predecessor) == 0
    assert edge.log.count("See --drain-timeout") == 1
    assert "no edge is using" in run(edge.process.command[0], "upgrade", *edge.process.command[1:]).stderr
    edge.start()
    assert edge.values(WWW) == ["192.0.2.1"]


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False, **options)


def test_successor_that_cannot_start_leaves_the_edge_serving(upgrades, tmp_path):
    edge, blocking = upgrades.edge, tmp_path / "blocking.key"
    os.mkfifo(blocking)
    with steady_traffic(edge):
        assert "--cores needs a number" in upgrades.fail("--cores=0")
        assert "absent.key: No such file" in upgrades.fail("--cores=4", f"--key={tmp_path}/absent.key")
        assert "Address already in use" in upgrades.fail(f"--http={LOOPBACK}:{edge.dns[1]}")
        # Only the prober reads this file, and it starts with the servers.
        assert "prober (pid" in upgrades.fail(f"--origin-roots={tmp_path}/absent.pem")
        assert exit_status_of(upgrades.takeovers.leaving[-1]) == 1
        assert "takes too long" in upgrades.fail(f"--key={blocking}", "--upgrade-timeout=1")
    assert takes_changes(upgrades, "192.0.2.2")


@contextmanager
def connected(edge, user=None):
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as channel:
        channel.settimeout(PATIENCE_SECONDS)
        folder = os.open(edge.store, os.O_PATH)
        os.seteuid(os.geteuid() if user is None else user)
        try:
            channel.connect(f"/proc/self/fd/{folder}/handover")
        finally:
            os.seteuid(os.getuid())
            os.close(folder)
        yield channel


def message(kind, *numbers, version=1):
    return struct.pack("!BBIII", version, kind, *(*numbers, 0, 0, 0)[:3])


def test_edge_takes_back_control_from_a_successor_that_vanishes(upgrades):
    edge = upgrades.edge
    with connected(edge) as channel:
        channel.send(message(HELLO, 2, 3600, 1))
        while channel.recv(256)[1] != END:
            continue
        assert "is already taking over" in upgrades.fail()
        channel.send(message(YIELD))
        assert channel.recv(256)[1] == AGREED
        assert "control" not in edge.children()
        assert edge.values(WWW) == ["192.0.2.1"]
    assert takes_changes(upgrades, "192.0.2.2")
    with connected(edge) as channel:
        channel.send(message(HELLO, version=2))
        assert b"speaks version 1 of the hand-over, not 2" in channel.recv(256)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_another_user_is_given_nothing(upgrades):
    edge = upgrades.edge
    assert (edge.store / "handover").stat().st_mode & 0o777 == 0o600
    edge.store.chmod(0o755)
    (edge.store / "handover").chmod(0o666)
    with connected(edge, pwd.getpwnam("nobody").pw_uid) as channel:
        assert b"must start as the running edge's user" in channel.recv(256)
        assert channel.recv(256) == b""


def test_upgrade_command_tells_systemd_of_the_new_main_process(tmp_path):
    edge = Edge(tmp_path / ("long" * 30), has_https=False)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices:
        notices.bind("")
        notices.settimeout(PATIENCE_SECONDS)
        edge.process.environment = {"NOTIFY_SOCKET": f"@{notices.getsockname()[1:].decode()}"}
        command = [edge.process.command[0], "upgrade", *edge.process.command[1:]]
        with edge, edge.process.log.open("ab") as log:
            assert notices.recv(100) == b"READY=1"
            assert run(*command, f"--key={tmp_path}/absent.key").returncode == 1
            subprocess.run(command, env=edge.process.environment, stdout=log, stderr=log, check=True)
            successor = int(notices.recv(100).removeprefix(b"MAINPID="))
            try:
                assert exit_status_of(edge.process) == 0
                assert status_from(edge) == 404
            finally:
                os.kill(successor, signal.SIGTERM)
                wait_for(lambda: not is_alive(successor))


def test_spent_tokens_stay_spent(tmp_path):
    with upgradable(tmp_path, has_https=False) as upgrades, closing(Origin().listen()) as origin:
        site = ChallengedSite(upgrades.edge, origin)
        cookie = site.start_earning()
        spent, second, third = (site.earn(cookie) for _ in range(3))
        assert site.status(spent) == 200
        upgrades.succeed()
        assert (site.status(spent), site.status(second)) == (401, 200)
        upgrades.edge.stop()
        upgrades.edge.start()
        assert (site.status(second), site.status(third)) == (401, 200)


@pytest.mark.namespaces
def test_xdp_keeps_its_link_and_gets_the_successors_program(tmp_path):
    def links_of(pid):
        notes = (path.read_text() for path in Path(f"/proc/{pid}/fdinfo").iterdir())
        fields = [dict(line.split(":\t") for line in note.splitlines()) for note in notes if "link_id" in note]
        return {each["link_id"]: each["prog_id"] for each in fields}

    with serving_hot_answers(tmp_path) as (edge, client):
        shop = scopes.zone("shop.test", "www A 192.0.2.1")
        edge.push(shop)
        client.heat(query(WWW))
        [(link, program)] = links_of(edge.pid).items()
        with edge.wire.edge.entered(), closing(Takeovers()) as inside:
            inside.replace(edge.process)
        assert list(links_of(edge.pid)) == [link]
        assert links_of(edge.pid)[link] != program
        edge.push(shop.delta(scopes.name_entry(WWW, scopes.record_set("A", "192.0.2.2"))))
        client.heat(query(WWW))
        assert client.compare(query(WWW)).message.answer[0][0].address == "192.0.2.2"
