"""CPU time for each request that comes by HTTP/2 over TLS and is proxied, beside nginx's and HAProxy's."""

import argparse
import subprocess
from functools import partial

from tests.bench.measure import by_turns, microseconds_each, on_load_cpu, print_ratio
from tests.bench.proxy import BODY, BROWSER_FIELDS, HOST
from tests.bench.tls_servers import tls_servers
from tests.edge.harness import LOOPBACK

CIPHER = "TLS_AES_128_GCM_SHA256"
SHAPES = {"64 connections of one stream": (64, 1), "8 connections of 8 streams": (8, 8)}


def send_load(port, requests, connections, streams):
    command = ["h2load", f"--requests={requests}", f"--clients={connections}", f"--max-concurrent-streams={streams}"]
    command += ["--groups=X25519", f"--tls13-ciphers={CIPHER}", f"--connect-to={LOOPBACK}:{port}", f"https://{HOST}/"]
    command += [f"--header={field}" for field in BROWSER_FIELDS]
    report = subprocess.run([*on_load_cpu(), *command], check=True, capture_output=True, text=True).stdout
    expected = ("Application protocol: h2", f"Cipher: {CIPHER}", f" {requests} 2xx", f"({requests * len(BODY)}) data")
    assert all(line in report for line in expected), report
    return requests


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=25_000, help="in each round")
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    print("Goal: at most the better of nginx and HAProxy")
    with tls_servers() as servers:
        leaf = servers.authority.issue(HOST)
        with servers.edge([leaf]) as edge, servers.nginx([leaf]) as nginx, servers.haproxy(leaf) as haproxy:
            for title, shape in SHAPES.items():
                contenders = {
                    name: partial(
                        microseconds_each, server.pid, partial(send_load, server.port, options.requests, *shape)
                    )
                    for name, server in {"Selvedge": edge, "nginx": nginx, "HAProxy": haproxy}.items()
                }
                print_ratio(f"HTTP/2, 1 KB, {title}", by_turns(contenders, options.rounds))


if __name__ == "__main__":
    main()
