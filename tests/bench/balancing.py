"""A balancer over two origins, beside nginx and HAProxy: CPU time a request, and GETs lost when one is killed."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from selvedge.contract import balancing_pb2 as lb
from selvedge_deploy.processes import Child
from tests.bench import proxy
from tests.bench.measure import by_turns, microseconds_each, on_load_cpu, on_server_cpu, print_ratio
from tests.edge import scopes
from tests.edge.balancing_scopes import Pools, balancer, member
from tests.edge.harness import LOOPBACK, Edge, accepts, free_port

ROUNDS = 5
KILLS = 5
UPSTREAM = "upstream origin {{ least_conn; {servers} keepalive 256; keepalive_requests 1000000000; }}"
# nginx sends a GET again by default. HAProxy must be told to.
HAPROXY = """
global
  nbthread 1
  maxconn 1000
defaults
  mode http
  timeout connect 5s
  timeout client 60s
  timeout server 60s
  http-reuse always
listen site
  bind {address}:{port}
  balance leastconn
  option redispatch 1
  retry-on conn-failure empty-response
  unique-id-format %rt-edge-1
  http-request set-header CDN-Loop selvedge
  http-request set-header X-Forwarded-For %[src]
  http-request set-header X-Forwarded-Proto http
  http-request set-header CF-Connecting-IP %[src]
  http-request set-header CF-Ray %[unique-id]
  http-response set-header CF-Ray %[unique-id]
{servers}
"""


@contextmanager
def selvedge(folder, ports):
    with Edge(folder, prefix=on_server_cpu(), addresses=[LOOPBACK]) as edge:
        site = scopes.zone("site.test", entries=balancer(proxy.HOST, "main"))
        edge.push(scopes.platform(allowed=[f"{LOOPBACK}/32"]), site)
        Pools(edge).set("main", *(member(str(port), port) for port in ports), steering=lb.Pool.LEAST_OUTSTANDING)
        yield edge.pid, edge.http[1]


def nginx(folder, ports):
    servers = " ".join(f"server {LOOPBACK}:{port};" for port in ports)
    return proxy.nginx(folder / "nginx", on_server_cpu(), proxy.PROXY_LOCATION, UPSTREAM.format(servers=servers))


@contextmanager
def haproxy(folder, ports):
    program = shutil.which("haproxy", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "HAProxy is not installed"
    own, settings = free_port(), folder / "haproxy.cfg"
    servers = "\n".join(f"  server o{port} {LOOPBACK}:{port}" for port in ports)
    settings.write_text(HAPROXY.format(address=LOOPBACK, port=own, servers=servers))
    process = Child("HAProxy", [*on_server_cpu(), program, "-db", "-f", settings], folder / "haproxy.log")
    process.start()
    try:
        process.wait_until(partial(accepts, own))
        yield process.pid, own
    finally:
        process.stop()


BALANCERS = {"Selvedge": selvedge, "nginx": nginx, "HAProxy": haproxy}


@contextmanager
def two_origins():
    """Yields a folder, the first origin's process id, and both ports."""
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder, answer = Path(name), f"return 200 {proxy.BODY};"
        origins = [stack.enter_context(proxy.nginx(folder / each, on_load_cpu(), answer)) for each in "ab"]
        yield folder, origins[0][0], [port for _, port in origins]


def compare_costs():
    with two_origins() as (folder, _, ports), ExitStack() as stack:
        contenders = {}
        for name, start in BALANCERS.items():
            pid, port = stack.enter_context(start(folder, ports))
            proxy.check_answer(port)
            contenders[name] = partial(microseconds_each, pid, partial(proxy.send_load, port, ()))
        print_ratio("Balancer, 1 KB, least outstanding of two origins", by_turns(contenders, ROUNDS))


def kill_under_load(start):
    """Returns how many requests were answered, and how many failed."""
    with two_origins() as (folder, victim, ports), start(folder, ports) as (_, port):
        command = [*on_load_cpu(), "wrk", "--threads=1", f"--connections={proxy.CONNECTIONS}", "--duration=2s"]
        command += [f"--header=Host: {proxy.HOST}", f"http://{LOOPBACK}:{port}/"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as load:
            time.sleep(1)
            os.killpg(victim, signal.SIGKILL)
            report = load.communicate()[0]
        assert not accepts(ports[0]), "the origin has survived"
    failures = " ".join(re.findall(r"(?:Socket errors|3xx responses):(.*)", report))
    return int(re.search(r"(\d+) requests in", report)[1]), sum(map(int, re.findall(r"\d+", failures)))


def compare_losses():
    runs = {name: [] for name in BALANCERS}
    for _ in range(KILLS):
        for name, start in BALANCERS.items():
            runs[name].append(kill_under_load(start))
    totals = {name: [sum(column) for column in zip(*each, strict=True)] for name, each in runs.items()}
    listed = ", ".join(f"{name} {failed:,} of {answered:,}" for name, (answered, failed) in totals.items())
    print(f"GETs that failed over {KILLS} kills of one of two origins: {listed}", flush=True)
    assert totals["Selvedge"][1] == 0


def main():
    compare_costs()
    compare_losses()


if __name__ == "__main__":
    main()
