"""Each fault holds while its block runs. It has been seen to bite by then, and is mended afterwards."""

import os
import signal
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from tests.faults.edges import FAILURES
from tests.faults.site import HOST, ZONES
from tests.support.stack import descendants, is_alive
from tests.support.waiting import wait_for

BALLAST_RECORDS = 40


def _signal_family(process, number):
    family = [process.pid, *descendants(process.pid)]
    for pid in family:
        with suppress(ProcessLookupError):
            os.kill(pid, number)
    return family


@contextmanager
def killed(name, trial, *_):
    process = trial.site.processes[name]
    family = _signal_family(process, signal.SIGKILL)
    wait_for(lambda: not any(map(is_alive, family)), f"{name} to die")
    process.reap()
    try:
        yield
    finally:
        trial.site.start(name)


@contextmanager
def frozen(name, trial, *_):
    _signal_family(trial.site.processes[name], signal.SIGSTOP)
    try:
        yield
    finally:
        _signal_family(trial.site.processes[name], signal.SIGCONT)


def _child(edge, role):
    for pid in descendants(edge.process.pid):
        with suppress(OSError):
            if Path(f"/proc/{pid}/comm").read_text().strip() == role and is_alive(pid):
                return pid
    return None


@contextmanager
def _child_killed(role, edge):
    victim = wait_for(lambda: _child(edge, role), f"{edge.name}'s {role}")
    os.kill(victim, signal.SIGKILL)
    wait_for(lambda: _child(edge, role) not in (None, victim), f"another {role}")
    yield


@contextmanager
def server_killed(trial, edge):
    with trial.harming(edge), _child_killed(trial.chance.choice(["server-0", "keyholder-0"]), edge):
        yield


def helper_killed(trial, edge):
    """No visitor's request passes through these."""
    return _child_killed(trial.chance.choice(["control", "vetter", "prober"]), edge)


@contextmanager
def edge_killed(trial, edge):
    with trial.harming(edge), killed(edge.name, trial):
        yield


@contextmanager
def upgraded(trial, edge):
    """Harms nobody. The old edge drains while the round's other faults come."""
    old, new = edge.process, replace(edge.process, command=[*edge.process.command, "--take-over"])
    edge.process = trial.site.processes[edge.name] = new
    trial.site.start(edge.name)
    new.command = old.command
    yield
    wait_for(lambda: not old.is_running, f"the old {edge.name} to drain")
    assert old.reap() == 0


@contextmanager
def store_damaged(trial, edge):
    with trial.harming(edge), killed(edge.name, trial):
        file = edge.store / "data.mdb"
        content = file.read_bytes()
        apex = b"\x04test\x04site"  # as the store spells it
        assert apex in content
        damaged = [content[: len(content) // 3], content.replace(apex, b"\x04test\x04sine"), bytes(len(content))]
        file.write_bytes(trial.chance.choice(damaged))
        discarded = edge.process.log.read_text().count("the store is damaged")
        yield
    assert edge.process.log.read_text().count("the store is damaged") == discarded + 1


@contextmanager
def cut_from_control_plane(trial, edge):
    with edge.host.cut("control"):
        wait_for(lambda: _receipt(trial, edge) == "offline", f"{edge.name} to show as offline", pause=0.2)
        yield


@contextmanager
def cut_from_internet(trial, edge):
    def is_left_out():
        with trial.site.network.internet.entered(), suppress(*FAILURES):
            return edge.host.public_address not in trial.witness.ask(HOST, "A")

    with trial.harming(edge), edge.host.cut("public"):
        wait_for(is_left_out, f"{edge.name} to be left out of answers", pause=0.2)
        yield


@contextmanager
def edge_disk_full(trial, edge):
    with edge.disk.full(), _ballast(trial) as add:
        wait_for(lambda: _state(trial, edge, add()) == "refused", f"{edge.name} to run out of room")
        yield


@contextmanager
def database_disk_full(trial, _):
    with _ballast(trial) as add, trial.site.database_disk.full():
        wait_for(lambda: add() is None, "PostgreSQL to run out of room")
        yield


@contextmanager
def _ballast(trial):
    """Yields a function that makes a large change. Free pages would take a small one, even on a full disk."""
    zone, added = f"/zones/{trial.site.zones[ZONES[-1]]}/dns_records/batch", []

    def add():
        texts = (trial.chance.randbytes(1000).hex() for _ in range(BALLAST_RECORDS))
        posts = [{"name": f"b{text[:16]}", "type": "TXT", "content": text} for text in texts]
        if saved := trial.site.call("POST", zone, {"posts": posts}, wait=1):
            added.append([{"id": record["id"]} for record in saved.json()["result"]["posts"]])
        return saved

    yield add
    trial.afterwards += [partial(trial.site.call, "POST", zone, {"deletes": batch}) for batch in added]


def _state(trial, edge, saved):
    return saved and _receipt(trial, edge, saved.headers["Selvedge-Change"])


def _receipt(trial, edge, change=None):
    found = trial.site.call("GET", f"/accounts/{trial.site.account}/changes/{change or trial.writer.changes[-1]}")
    return found and next(each["state"] for each in found.json()["result"]["edges"] if each["name"] == edge.name)


AT_AN_EDGE = {
    "a server is killed": server_killed,
    "another of its processes is killed": helper_killed,
    "it is killed": edge_killed,
    "it is upgraded": upgraded,
    "its store is damaged": store_damaged,
    "it is cut from the control plane": cut_from_control_plane,
    "it is cut from the Internet": cut_from_internet,
    "its disk is full": edge_disk_full,
}
# These leave the control plane's own programs running, so that growth in them would show.
AT_THE_DATABASES = {
    "PostgreSQL is killed": partial(killed, "postgres"),
    "PostgreSQL's disk is full": database_disk_full,
    "Redis is killed": partial(killed, "redis"),
    "a push worker freezes": partial(frozen, "push-2"),
}
AT_THE_PROGRAMS = {f"{name} is killed": partial(killed, name) for name in ("api", "worker", "push-1", "beat")}
