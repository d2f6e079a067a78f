"""The packet path as a whole: real packets over a veth, the interfaces' modes, and who holds what."""

import os
import socket
import subprocess
import sys
from dataclasses import replace

import dns.message
import pytest

from selvedge.contract import packet_report_pb2
from selvedge_deploy.ports import family_of
from tests.edge.frames import DESTINATION_OPTIONS, HOP_BY_HOP, Action, Packet, Program, descriptors_of
from tests.edge.packet_scopes import filtering, lists, packet_rules, signature
from tests.edge.scopes import wire, zone
from tests.edge.wired import WiredEdge, wire_or_skip
from tests.support.namespaces import CLIENT_IPV4, CLIENT_IPV6, EDGE_IPV4, EDGE_IPV6
from tests.support.waiting import PATIENCE_SECONDS, wait_for

in_namespaces = pytest.mark.namespaces
SITE = "www A 192.0.2.1\nbad A 192.0.2.2"
NTP_MONITOR_LIST = b"\xd7\x00\x03\x2a" + bytes(436)
# VLAN 0 needs no device of its own.
EVERY_EXTRA = {"vlans": (0,), "ipv4_options": 2, "extensions": ((HOP_BY_HOP, 1), (DESTINATION_OPTIONS, 2))}


@pytest.fixture
def cable():
    with wire_or_skip() as made:
        yield made


def states(edge):
    name_of = packet_report_pb2.InterfaceState.Mode.Name
    return {each.name: (name_of(each.mode), each.reason) for each in edge.report().interfaces}


def question(name, number=0):
    return dns.message.make_query(name, "A", id=number, use_edns=0).to_wire()


@in_namespaces
@pytest.mark.parametrize("mode", ["NATIVE", "GENERIC"])
def test_the_filter_drops_real_packets_and_spares_all_that_is_not_ours(tmp_path, cable, mode):
    if mode == "GENERIC":
        cable.client.ip("link set client0 mtu 9000")  # A veth then refuses native XDP.
    with WiredEdge(tmp_path, cable) as edge, cable.tap() as tap:
        ((found, reason),) = states(edge).values()
        assert (found, "too large an MTU" in reason) == (mode, mode == "GENERIC")
        bad_name = signature(1, query_name=wire("bad.example.test"))
        scope = filtering(packet_rules(bad_name, reflection_ports=[123]) | lists(["10.0.0.0/8", "fd0a::/16"]))
        edge.push(zone("example.test", SITE), scope)

        for client, listed, own in [(CLIENT_IPV4, "10.0.0.1", EDGE_IPV4), (CLIENT_IPV6, "fd0a::1", EDGE_IPV6)]:
            with cable.client.socket(family_of(client), socket.SOCK_DGRAM) as resolver:
                resolver.bind((client, 123))
                resolver.settimeout(PATIENCE_SECONDS)
                base = Packet(client, own, edge.dns[1], source_port=123, **EVERY_EXTRA)
                for frame in [
                    replace(base, payload=question("BAD.example.test", 1)).frame(),
                    replace(base, payload=question("www.example.test", 2), source=listed).frame(),
                    *replace(base, payload=NTP_MONITOR_LIST, id=2).fragments(256),
                    *replace(base, payload=question("www.example.test", 3), id=3).fragments(48),
                ]:
                    tap.send(frame)
                assert dns.message.from_wire(resolver.recv(2000)).id == 3
        expected = {"SIGNATURE": 2, "BLOCK_LIST": 2, "REFLECTION": 2, "FRAGMENT": 2}
        wait_for(lambda: edge.drops() == expected)

        edge.push(scope.delta(lists(["0.0.0.0/0", "::/0"])))
        with cable.client.socket() as visitor:
            visitor.setblocking(False)
            visitor.connect_ex((EDGE_IPV4, edge.http[1]))
            wait_for(lambda: edge.drops()["BLOCK_LIST"] > 2)
        with cable.edge.entered(), socket.create_server((EDGE_IPV4, 22)), cable.client.entered():
            socket.create_connection((EDGE_IPV4, 22), PATIENCE_SECONDS).close()
        with cable.client.entered(), socket.create_server((CLIENT_IPV4, edge.http[1])), cable.edge.entered():
            socket.create_connection((CLIENT_IPV4, edge.http[1]), PATIENCE_SECONDS).close()


@in_namespaces
def test_a_wildcard_stands_for_the_addresses_that_the_machine_has_now(tmp_path, cable):
    with WiredEdge(tmp_path, cable, addresses=("0.0.0.0", "::")) as edge, Program(edge) as program:
        edge.push(filtering(lists(["0.0.0.0/0", "::/0"])))

        def judged():
            pairs = [(CLIENT_IPV4, each) for each in (EDGE_IPV4, "198.19.0.1", "127.0.0.1")]
            pairs += [(CLIENT_IPV6, each) for each in (EDGE_IPV6, "fd19::1", "::1")]
            return {to for source, to in pairs if program.drops(Packet(source, to, edge.dns[1]))}

        assert judged() == {EDGE_IPV4, EDGE_IPV6}
        cable.edge.ip("address add 198.19.0.1/32 dev lo", "address add fd19::1/128 dev lo")
        wait_for(lambda: judged() == {EDGE_IPV4, EDGE_IPV6, "198.19.0.1", "fd19::1"})
        cable.edge.ip("address delete 198.19.0.1/32 dev lo")
        wait_for(lambda: judged() == {EDGE_IPV4, EDGE_IPV6, "fd19::1"})

        cable.edge.ip("link delete edge0")
        wait_for(lambda: states(edge) == {"edge0": ("OFF", "there is no such interface")})
        cable.plug_in()
        wait_for(lambda: states(edge) == {"edge0": ("NATIVE", "")})


@in_namespaces
def test_a_reply_beyond_the_mtu_is_left_to_the_sockets(tmp_path, cable):
    with WiredEdge(tmp_path, cable, addresses=[EDGE_IPV4]) as edge, Program(edge) as program, cable.tap() as tap:
        edge.push(zone("example.test", f"www TXT {'a' * 100}"))
        asked = dns.message.make_query("www.example.test", "TXT").to_wire()
        frame = Packet(CLIENT_IPV4, EDGE_IPV4, edge.dns[1], asked).frame()
        wait_for(lambda: tap.send(frame) and program.run(frame)[0] == Action.TX, "a hot answer")
        length = len(program.run(frame)[1]) - 14
        for mtu, action in [(length - 1, Action.PASS), (length, Action.TX)]:
            cable.client.ip(f"link set client0 mtu {mtu}")
            cable.edge.ip(f"link set edge0 mtu {mtu}")
            wait_for(lambda action=action: program.run(frame)[0] == action)


@in_namespaces
def test_the_program_lives_as_long_as_the_edge_and_only_control_can_reach_its_maps(tmp_path, cable):
    # Beyond what the manual names, root needs two capabilities to become nobody, and one to end its children.
    capabilities = "-all,+bpf,+perfmon,+net_admin,+setuid,+setgid,+kill"
    with WiredEdge(tmp_path, cable, prefix=["setpriv", f"--bounding-set={capabilities}"]) as edge:
        edge.push(filtering(lists(["10.0.0.1"])))
        held = {name: descriptors_of(pid) for name, pid in edge.children().items()}
        assert {name for name, text in held.items() if text} == {"control"}
        assert "link_id" not in held["control"]

        with WiredEdge(tmp_path / "second", cable, interfaces=("edge0", "lo")) as second:
            assert states(second)["edge0"][0] == "OFF"
            assert "it has another XDP program" in states(second)["edge0"][1]
            assert states(second)["lo"] == ("OFF", "it is not an Ethernet interface")

        edge.process.reap()
        wait_for(lambda: "xdp" not in cable.edge.ip("link show edge0"))
        edge.start()
        with Program(edge) as program:
            assert program.drops(Packet("10.0.0.1", EDGE_IPV4, edge.dns[1]))


@in_namespaces
def test_without_the_privilege_the_edge_says_so_once_and_answers_from_sockets(tmp_path, cable):
    with WiredEdge(tmp_path, cable, prefix=["setpriv", "--bounding-set=-bpf,-sys_admin"]) as edge:
        edge.push(zone("example.test", SITE), filtering(lists([CLIENT_IPV4])))
        assert edge.values("www.example.test") == ["192.0.2.1"]
        ((mode, reason),) = states(edge).values()
        assert (mode, "CAP_BPF" in reason) == ("OFF", True)
        (line,) = [line for line in edge.log.splitlines() if "XDP" in line or "bpf" in line]
        assert line.endswith(f"XDP is off on edge0, so sockets answer and nothing is filtered: {reason}")


@pytest.mark.skipif(os.geteuid() == 0, reason="they run directly")
@pytest.mark.timeout(900)
def test_the_tests_that_need_root_pass_under_sudo(request):
    sudo = ["sudo", "--non-interactive"]
    if subprocess.run(["sh", "-c", " ".join([*sudo, "true"])], capture_output=True).returncode:
        pytest.skip("only root may make network namespaces, and sudo is missing or asks for a password")
    settings = [f"{name}={value}" for name, value in os.environ.items() if name.startswith("SELVEDGE_")]
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "-m", "namespaces"]
    done = subprocess.run([*sudo, "env", *settings, *command], cwd=request.config.rootpath, capture_output=True)
    assert done.returncode == 0, done.stdout.decode() + done.stderr.decode()
