"""CPU time for each gigabyte of TCP, and for each short exchange, beside HAProxy's with and without splicing."""

import os
import selectors
import shutil
import socket
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from selvedge_deploy.processes import Child
from tests.bench.measure import by_turns, microseconds_each, on_server_cpu, print_ratio
from tests.edge import scopes
from tests.edge.harness import LOOPBACK, Edge, accepts, free_port
from tests.edge.spectrum_scopes import TCP, allotments, port_entry

CHUNK = 1 << 20
MESSAGE = b"m" * 200
SECONDS = 1
ROUNDS = 7

HAPROXY = """
global
  nbthread 1
  maxconn 1000
  tune.bufsize 65536
  tune.pipesize 524288
defaults
  mode tcp
  timeout connect 5s
  timeout client 1m
  timeout server 1m
listen service
  bind {address}:{port}
  {options}
  server origin {address}:{origin_port}
"""
SPLICING = "option splice-request\n  option splice-response"


@contextmanager
def haproxy(folder, origin, options):
    """Yields its process id and port."""
    program = shutil.which("haproxy", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "HAProxy is not installed"
    port = free_port()
    settings = folder / f"{port}.cfg"
    settings.write_text(
        HAPROXY.format(address=LOOPBACK, port=port, origin_port=origin.getsockname()[1], options=options)
    )
    process = Child("HAProxy", [*on_server_cpu(), program, "-db", "-f", settings], folder / "haproxy.log")
    process.start()
    try:
        process.wait_until(partial(accepts, port))
        yield process.pid, port
    finally:
        process.stop()


@contextmanager
def edge(folder, origin):
    port = free_port()
    with Edge(folder, flags=[f"--spectrum={LOOPBACK}:{port}"], prefix=on_server_cpu(), addresses=[LOOPBACK]) as running:
        organization = scopes.organization([f"{LOOPBACK}/32"])
        organization.entries |= allotments(port)
        site = scopes.zone("site.test", entries=port_entry(TCP, port, origin.getsockname()))
        running.push(scopes.platform(), organization, site)
        yield running.pid, port


def connect(origin, port, cleanup):
    """Both ends. The origin passes over connections that only checked whether HAProxy listens."""
    client = cleanup.enter_context(socket.create_connection((LOOPBACK, port)))
    client.sendall(b"!")
    while not (link := cleanup.enter_context(origin.accept()[0])).recv(1):
        pass
    for end in (client, link):
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return client, link


def download(origin, port, connections):
    """Returns the megabytes that arrived. The clients drop them unread, so that the load keeps ahead of the proxy."""
    payload, space, received = os.urandom(CHUNK), bytearray(CHUNK), 0
    with ExitStack() as cleanup, selectors.DefaultSelector() as selector:
        for _ in range(connections):
            ends = connect(origin, port, cleanup)
            for end, event in zip(ends, (selectors.EVENT_READ, selectors.EVENT_WRITE), strict=True):
                end.setblocking(False)
                selector.register(end, event)
        deadline = time.monotonic() + SECONDS
        while time.monotonic() < deadline:
            for key, event in selector.select():
                if event == selectors.EVENT_READ:
                    received += key.fileobj.recv_into(space, CHUNK, socket.MSG_TRUNC)
                else:
                    key.fileobj.send(payload)
    return received / 1e6


def converse(origin, port, connections):
    """Returns how many messages went there and back."""
    exchanges = 0
    with ExitStack() as cleanup:
        clients, links = zip(*(connect(origin, port, cleanup) for _ in range(connections)), strict=True)
        deadline = time.monotonic() + SECONDS
        while time.monotonic() < deadline:
            for client in clients:
                client.sendall(MESSAGE)
            for link in links:
                link.sendall(link.recv(CHUNK >> 8))
            exchanges += sum(client.recv(CHUNK >> 8) == MESSAGE for client in clients)
    return exchanges


def main(rounds=ROUNDS):
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        origin = cleanup.enter_context(socket.create_server((LOOPBACK, 0)))
        servers = {
            "Selvedge": cleanup.enter_context(edge(folder, origin)),
            "HAProxy": cleanup.enter_context(haproxy(folder, origin, "")),
            "HAProxy splicing": cleanup.enter_context(haproxy(folder, origin, SPLICING)),
        }
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        # A microsecond for each megabyte is a millisecond for each gigabyte.
        for title, work, connections, unit in (
            ("TCP, a gigabyte on 1 connection", download, 1, "ms"),
            ("TCP, a gigabyte on 32 connections", download, 32, "ms"),
            ("TCP, 200 bytes there and back", converse, 32, "µs"),
        ):
            contenders = {
                name: partial(microseconds_each, pid, partial(work, origin, port, connections))
                for name, (pid, port) in servers.items()
            }
            costs = by_turns(contenders, rounds)
            print_ratio(title, costs, unit=unit)


if __name__ == "__main__":
    main()
