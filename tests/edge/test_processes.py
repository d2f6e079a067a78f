"""Starting, stopping, crashing and the sandbox."""

import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import dns.rcode
import pytest
from cryptography.hazmat.primitives import serialization

from selvedge.contract import edge_pb2 as pb
from selvedge_deploy.programs import edge_binary
from tests.edge.harness import Edge
from tests.edge.scopes import Scope, name_entry, record_set, zone
from tests.support.stack import is_alive
from tests.support.waiting import PATIENCE_SECONDS, wait_for

WWW = "www.shop.test"
MARKER = "a value to look for"
NOBODY = pwd.getpwnam("nobody")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@pytest.fixture
def shop(edge):
    filler = "".join(f"h{number} A 192.0.2.2\n" for number in range(500))
    scope = zone("shop.test", f'www A 192.0.2.1\nnote TXT "{MARKER}"\n{filler}')
    edge.push(scope)
    return scope


def status_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}


def wait_for_sandbox(edge, name):
    def sandboxed():
        pid = edge.children().get(name)
        return pid and status_of(pid)["NoNewPrivs"] == "1" and filters(pid) > filters(edge.pid) and pid

    def filters(pid):
        return int(status_of(pid)["Seccomp_filters"])

    return wait_for(sandboxed, f"{name} to enter its sandbox")


def test_restarted_edge_serves_from_its_store(edge, shop):
    edge.stop()
    edge.start()
    assert edge.values(WWW) == ["192.0.2.1"]
    assert edge.inventory()[shop.id].digest == shop.digest
    assert "error" not in edge.log


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 0), (signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_children_end_with_the_supervisor(edge, number, status):
    children = [wait_for_sandbox(edge, name) for name in ("control", "server-0", "server-1", "keyholder-0")]
    os.kill(edge.pid, number)
    wait_for(lambda: not any(map(is_alive, [edge.pid, *children])))
    assert edge.process.reap() == status


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSEGV])
def test_dead_children_come_back_and_no_query_is_lost(edge, shop, number):
    children = edge.children()
    for pid in children.values():
        os.kill(pid, number)
    wait_for(lambda: not any(map(is_alive, children.values())))
    assert [edge.values(WWW) for _ in range(20)] == [["192.0.2.1"]] * 20
    edge.push(shop.delta(name_entry(WWW, record_set("A", "192.0.2.3"))))
    assert edge.values(WWW) == ["192.0.2.3"]
    wait_for(lambda: all(f"{name} (pid {pid})" in edge.log for name, pid in children.items()))


def test_kill_in_mid_update_leaves_the_old_version_or_the_new(edge):
    def version(value):
        entries = zone("big.test").entries
        records = record_set("A", value)
        for number in range(10_000):
            entries |= name_entry(f"h{number}.big.test", records)
        return Scope(entries, b"one scope, twice").whole()

    versions = {value: version(value) for value in ("192.0.2.1", "192.0.2.2")}
    began = time.monotonic()
    edge.push(versions["192.0.2.1"])
    duration = time.monotonic() - began
    for step in range(8):
        [other] = set(versions) - set(edge.values("h0.big.test"))
        with edge.connect() as worker:
            worker.send(updates=pb.Updates(updates=[versions[other]]))
            time.sleep(duration * step / 6)  # Any moment must do; these spread over the update.
            edge.process.reap()
        edge.start()
        [value] = {value for number in range(0, 10_000, 499) for value in edge.values(f"h{number}.big.test")}
        assert edge.inventory()[b"one scope, twice"].digest == versions[value].digest
    assert "damaged" not in edge.log


DAMAGE = {
    "cut in half": lambda data: data[: len(data) // 2],
    "cut to its first two pages": lambda data: data[:8192],
    "cut within its first page": lambda data: data[:100],
    "overwritten": lambda data: b"\xa5" * len(data),
    "zeroed past its head": lambda data: data[:8192].ljust(len(data), b"\0"),
    "changed in one bit": lambda data: data.replace(MARKER.encode(), MARKER.capitalize().encode()),
    "of another format": lambda data: data.replace(b"format1", b"format0"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_store_is_discarded_and_can_be_filled_again(edge, shop, damage):
    edge.stop()
    path = edge.store / "data.mdb"
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    edge.start()
    assert edge.inventory() == {}
    assert edge.ask(WWW).rcode() == dns.rcode.REFUSED
    assert "the store is damaged" in edge.log
    edge.push(shop)
    assert edge.values(WWW) == ["192.0.2.1"]


def test_store_truncated_while_serving_is_discarded(edge, shop):
    with edge.connect() as worker:
        os.truncate(edge.store / "data.mdb", 8192)
        with pytest.raises(ConnectionError):
            worker.call(hello=pb.Hello())
    wait_for(lambda: "the store is damaged" in edge.log)
    edge.push(shop)
    assert edge.values(WWW) == ["192.0.2.1"]


def test_children_are_unprivileged_and_servers_are_pinned_apart(edge):
    names = ("control", "vetter", "cache", "prober", "server-0", "server-1")
    statuses = {name: status_of(wait_for_sandbox(edge, name)) for name in names}
    for status in statuses.values():
        assert set(status["Uid"].split()) == {str(os.geteuid() or NOBODY.pw_uid)}
        assert int(status["CapPrm"], 16) == 0
    cpus = {int(statuses[name]["Cpus_allowed_list"]) for name in ("server-0", "server-1")}
    assert len(cpus) == min(2, len(os.sched_getaffinity(0)))


@as_root
def test_servers_vetter_and_supervisor_never_hold_the_key(edge):
    key = load_secret(edge.identity.key)
    pids = {"supervisor": edge.pid} | {name: wait_for_sandbox(edge, name) for name in ("control", "vetter", "server-0")}
    assert {name for name, pid in pids.items() if heap_contains(pid, key)} == {"control"}


def load_secret(path):
    key = serialization.load_pem_private_key(path.read_bytes(), None)
    return key.private_numbers().private_value.to_bytes(32, sys.byteorder)


def heap_contains(pid, needle):
    lines = [line for line in Path(f"/proc/{pid}/maps").read_text().splitlines() if line.endswith("[heap]")]
    spans = [[int(address, 16) for address in line.split()[0].split("-")] for line in lines]
    with Path(f"/proc/{pid}/mem").open("rb") as memory:
        return any(needle in os.pread(memory.fileno(), end - start, start) for start, end in spans)


@as_root
def test_ordinary_user_can_run_it():
    with tempfile.TemporaryDirectory() as folder:
        edge = Edge(folder, binary=shutil.copy(edge_binary(), folder))
        edge.process.user = NOBODY
        for path in [folder, *Path(folder).rglob("*")]:
            os.chown(path, NOBODY.pw_uid, NOBODY.pw_gid)
        with edge:
            edge.push(zone("shop.test", "www A 192.0.2.1"))
            assert edge.values(WWW) == ["192.0.2.1"]
            wait_for_sandbox(edge, "server-0")


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (lambda edge: ["--dns", f"127.0.0.1:{edge.dns[1]}"], "Address already in use"),
        (lambda edge: ["--http", f"127.0.0.1:{edge.http[1]}"], "Address already in use"),
        (lambda edge: ["--store", edge.store], "another edge is using it"),
        (lambda edge: ["--key", edge.folder / "absent.key"], "absent.key: No such file"),
        (lambda edge: ["--key", edge.workers_identity.key], "key values mismatch"),
        (lambda edge: ["--origin-roots", edge.folder / "absent.pem"], "absent.pem: No such file"),
        (lambda edge: ["--origin-roots", edge.identity.key], "there is no certificate in PEM"),
        (lambda edge: ["--dns", "localhost:53"], "--dns needs an IP address and a port"),
        (lambda edge: ["--cores", "0"], "--cores needs a number from 1 to 512"),
        (lambda edge: ["--hot-answers", "8"], "--hot-answers needs --interface"),
        (lambda edge: ["--cache-memory", "2"], "--cache-memory needs 0, or a number of MiB from 4"),
        (lambda edge: ["--cache-memory", "64", "--cache-disk", "32"], "must be 0, or at least --cache-memory"),
        (lambda edge: ["--name", "two words"], "--name needs"),
        (lambda edge: ["--user", "root"], "--user must not be root"),
    ],
)
def test_edge_that_cannot_start_says_why(edge, flags, message):
    second = Edge(edge.folder / "second", flags=flags(edge))
    result = run(*second.process.command)
    assert result.returncode > 0
    assert message in result.stderr


def test_missing_flag_is_named():
    result = run(edge_binary(), "--name", "edge-1")
    assert (result.returncode, result.stderr) == (2, "selvedge-edge: --store is required. See --help.\n")
