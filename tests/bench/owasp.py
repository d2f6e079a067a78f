"""CPU time for each request through the OWASP rules, beside nginx's with ModSecurity, and how it grows with input."""

import json
import os
import random
import socket
import tempfile
from collections import Counter
from contextlib import ExitStack, contextmanager
from functools import partial
from http.client import HTTPResponse
from pathlib import Path

import django

from selvedge.contract import firewall_pb2
from tests.bench import owasp_requests as requests
from tests.bench.measure import by_turns, microseconds_each, on_load_cpu, on_server_cpu
from tests.bench.proxy import BODY, HOST, PROXY_LOCATION, UPSTREAM, nginx
from tests.edge import scopes
from tests.edge.harness import LOOPBACK, Edge
from tests.support.managed import compiled

CONNECTIONS = 8
SMALL, LARGE = 12_000, 120_000  # Both lie within the 128 KiB that are inspected.
# The compiler of managed rules loads Django's models, but connects to nothing.
SETTINGS = {
    "DJANGO_SETTINGS_MODULE": "selvedge.settings",
    "SELVEDGE_DATABASE_URL": "postgresql://%2Fnonexistent/selvedge",
    "SELVEDGE_REDIS_URL": "unix:///nonexistent",
    "SELVEDGE_SECRET_KEY": "nothing-is-encrypted-under-this-key",
    "SELVEDGE_URL": "http://localhost",
    "SELVEDGE_PLATFORM_ZONE": "selvedge.localhost",
}


def statuses(port, load, at_once):
    """Sends one request on each of `at_once` connections, waits for the answers, and so on."""
    with ExitStack() as stack:
        connections = [stack.enter_context(socket.create_connection((LOOPBACK, port))) for _ in range(at_once)]
        for start in range(0, len(load), at_once):
            batch = load[start : start + at_once]
            for connection, request in zip(connections, batch, strict=False):
                connection.sendall(request)
            for connection in connections[: len(batch)]:
                with HTTPResponse(connection) as response:
                    response.begin()
                    response.read()
                    yield response.status


def cost_of(server, make_request, count, at_once=1):
    """A contender for `by_turns`. No request is sent to a server twice, and all servers get the same ones."""
    pid, port = server
    chance = random.Random(1)

    def send(load):
        answers = Counter(statuses(port, load, at_once))
        assert answers == {200: count}, f"a request was refused, or used up its work budget: {answers}"
        return count

    return lambda: microseconds_each(pid, partial(send, [make_request(chance) for _ in range(count)]))


@contextmanager
def edge_with_rules(folder, origin_port, **overrides):
    """Yields its process id and port."""
    from selvedge.firewall.managed import OWASP
    from tests.edge.firewall_scopes import execute, firewall, managed_set

    folder.mkdir()
    platform = scopes.platform(allowed=[f"{LOOPBACK}/32"])
    platform.entries |= managed_set(OWASP.bytes, compiled(OWASP))
    entries = scopes.proxied(HOST, scopes.origin(LOOPBACK, origin_port))
    site = scopes.zone("site.test", entries=entries | firewall(managed=[execute(OWASP.bytes, **overrides)]))
    with Edge(folder, prefix=on_server_cpu(), addresses=[LOOPBACK]) as edge:
        edge.push(platform, scopes.organization(), site)
        yield edge.pid, edge.http[1]


def compare_with_modsecurity(folder, origin_port):
    from tests.support.modsecurity import modsecurity

    upstream = UPSTREAM.format(address=LOOPBACK, port=origin_port)
    with (
        modsecurity(folder / "peer", PROXY_LOCATION, upstream, prefix=on_server_cpu()) as peer,
        edge_with_rules(folder / "blocking", origin_port) as edge,
    ):
        servers = {"Selvedge": edge, "ModSecurity": (peer.pid, peer.port)}
        probes = [requests.posting(random.Random(1), json.dumps([note])) for note in ("wool", "<script>a()</script>")]
        for name, (_, port) in servers.items():
            assert list(statuses(port, probes, 1)) == [200, 403], f"{name} does not run the rules"
        for title, make_request, count in (
            ("A browser's GET", requests.browsing, 800),
            ("A 2 KB JSON POST", requests.ordering, 160),
        ):
            contenders = {name: cost_of(server, make_request, count, CONNECTIONS) for name, server in servers.items()}
            ours, theirs = by_turns(contenders).values()
            print(f"{title}: Selvedge {ours:.1f} µs, ModSecurity {theirs:.0f} µs; 1/{theirs / ours:.1f}", flush=True)


def measure_growth(folder, origin_port):
    # Matches are only logged, so that a refusal means that the budget cut the work short.
    logging = firewall_pb2.Override(action=firewall_pb2.LOG)
    with edge_with_rules(folder / "logging", origin_port, of_set=logging) as edge:
        for title, make_request in requests.SHAPES.items():
            small, large = by_turns(
                {size: cost_of(edge, partial(make_request, size=size), 5 * LARGE // size) for size in (SMALL, LARGE)}
            ).values()
            print(f"{title}: {small:.0f} µs, ten times the size {large:.0f} µs; {large / small:.1f} times", flush=True)


def main():
    os.environ.update(SETTINGS)
    django.setup()
    with (
        tempfile.TemporaryDirectory() as folder,
        nginx(Path(folder, "origin"), on_load_cpu(), f"return 200 {BODY};") as (_, origin_port),
    ):
        compare_with_modsecurity(Path(folder), origin_port)
        measure_growth(Path(folder), origin_port)


if __name__ == "__main__":
    main()
