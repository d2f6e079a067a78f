"""`selvedge-edge join` against the real control plane. A script stands in for systemctl."""

import os
import shlex
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

from selvedge.bundled import edge_binary
from selvedge_deploy.ports import MOST_EDGES, Ports
from selvedge_deploy.processes import Child
from tests.support.stack import Edge, free_port_base
from tests.support.waiting import PATIENCE_SECONDS, wait_for

NAME = "joined-1"
ESTABLISHED = "01"


def is_connected_at(port):
    sockets = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines())
    return any(local.endswith(f":{port:04X}") and state == ESTABLISHED for _, local, _, state, *_ in sockets)


def test_an_edge_joins_at_the_second_try_serves_and_is_revoked(stack, tmp_path):
    ports, folder = Ports.plan(free_port_base(), MOST_EDGES, demo=False).edges["edge-1"], tmp_path / "etc"
    (tmp_path / "systemctl").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/told\n')
    (tmp_path / "systemctl").chmod(0o755)
    zone = stack.add_zone()
    stack.add_record(zone, "www", "198.51.100.1")
    token = stack.api("POST", "/operator/edge_invitations", {"name": NAME})["token"]

    def join(*options):
        places = ["--control", f"127.0.0.1:{ports.control}", "--ports", f"{ports.dns},{ports.http},{ports.https}"]
        command = [edge_binary(), "join", stack.info["dashboard"], "--dir", folder, *places, *options]
        environment = os.environ | {"PATH": str(tmp_path)}
        return subprocess.run(command, input=token, env=environment, capture_output=True, text=True, check=False)

    def listed():
        return next((edge for edge in stack.api("GET", "/operator/edges") if edge["name"] == NAME), None)

    def clean_up():
        if edge := listed():
            stack.call("POST", f"/operator/edges/{edge['id']}/revoke")
        stack.wait_until_whole()

    with ExitStack() as ending, socket.socket() as closed:
        ending.callback(clean_up)
        closed.bind(("127.0.0.1", 0))
        astray = ("--reach", f"127.0.0.1:{closed.getsockname()[1]}", "--patience", "0")
        assert join(*astray).returncode == 1
        wait_for(lambda: listed()["link_problem"], "the push worker to try")
        assert f"Open TCP port {closed.getsockname()[1]} of 127.0.0.1" in join(*astray).stderr
        assert (tmp_path / "told").read_text() == "enable --quiet selvedge-edge\nrestart --quiet selvedge-edge\n" * 2

        (settings,) = shlex.split((folder / "edge.env").read_text(), comments=True)
        files = ["--ca", folder / "ca.pem", "--cert", folder / "edge.pem", "--key", folder / "edge.key"]
        small = ["--store", tmp_path / "store", "--cores", "1", "--cache-memory", "0", "--resolver", "127.0.0.1:9"]
        service = Child(
            NAME, [edge_binary(), *settings.partition("=")[2].split(), *files, *small], tmp_path / "log", {}
        )
        service.start()
        ending.callback(service.stop)
        done = join("--patience", str(PATIENCE_SECONDS))
        assert (done.returncode, done.stderr) == (0, "")

        addresses = {key: f":{getattr(ports, key)}" for key in ("dns", "http", "https")}
        edge = Edge({"name": NAME, **addresses}, stack.info["ca"])
        wait_for(lambda: (now := listed())["filled"] and now["vitals"] and not now["lag"], "it to hold everything")
        assert edge.values(f"www.{zone['name']}") == {"198.51.100.1"}

        revocation = stack.api("POST", f"/operator/edges/{listed()['id']}/revoke")
        assert revocation["zones"] >= 2
        assert revocation["certificate_keys"] >= 1
        assert "reissue_certificates" in revocation["remedies"][0]
        wait_for(lambda: not is_connected_at(ports.control), "the push worker to hang up")
        assert stack.add_record(zone, "later", "198.51.100.2").headers["Selvedge-Live"] == "3/3"
        assert edge.values(f"later.{zone['name']}") == set()
        assert "This token is unknown" in join().stderr
