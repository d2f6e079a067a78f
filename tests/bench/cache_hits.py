"""CPU time for a 10 KB response from the cache, beside nginx's, plain and over TLS."""

import argparse
import http.client
import re
import socket
import ssl
import statistics
import subprocess
import tempfile
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from tests.bench import proxy
from tests.bench.measure import figures_by_turns, microseconds_each, on_load_cpu, ratio_quartiles
from tests.bench.proxy import BROWSER_FIELDS, CONNECTIONS, HOST
from tests.bench.tls_servers import Servers, running
from tests.edge import tls_scopes
from tests.edge.harness import LOOPBACK, free_port

BODY = bytes(range(256)) * 40
PATH = "/logo.png"
CIPHER = "TLS_AES_128_GCM_SHA256"
PROTOCOLS = {
    "plain": ("http", ["--h1"]),
    "TLS": ("https", ["--h1"]),
    "HTTP/2": ("https", []),
}

# As Debian configures it, nginx opens the file for each hit. Tuned, it needs just one read and one write.
PEERS = {
    "nginx": "sendfile on; tcp_nopush on;",
    "nginx, tuned": "open_file_cache max=64; proxy_buffer_size 16k; proxy_buffers 8 16k;",
}
NGINX = """
daemon off;
worker_processes 1;
pid nginx.pid;
events {{ worker_connections 1024; }}
http {{
  access_log off;
  keepalive_requests 1000000000;
  client_body_temp_path body;
  proxy_temp_path proxy;
  fastcgi_temp_path fastcgi;
  scgi_temp_path scgi;
  uwsgi_temp_path uwsgi;
  proxy_cache_path cache keys_zone=cache:8m use_temp_path=off;
  {tuning}
  ssl_protocols TLSv1.3;
  {upstream}
  server {{
    listen {address}:{http};
    listen {address}:{https} ssl http2;
    server_name {host};
    ssl_certificate {pem};
    ssl_certificate_key {pem};
    location / {{
      {location}
      proxy_cache cache;
      add_header CF-Cache-Status $upstream_cache_status;
    }}
  }}
}}
"""


@contextmanager
def caching_nginx(folder, leaf, origin_port, tuning):
    folder.mkdir()
    ports = {"http": free_port(), "https": free_port()}
    upstream = proxy.UPSTREAM.format(address=LOOPBACK, port=origin_port)
    site = {"address": LOOPBACK, "host": HOST, "pem": leaf.save(folder), "location": proxy.PROXY_LOCATION}
    (folder / "nginx.conf").write_text(NGINX.format(upstream=upstream, tuning=tuning, **site, **ports))
    with running(folder, ports["https"], "nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr") as nginx:
        yield nginx.pid, ports


def cache_status(scheme, port, ca_file):
    with closing(http.client.HTTPConnection(HOST)) as connection:
        connection.sock = socket.create_connection((LOOPBACK, port))
        if scheme == "https":
            connection.sock = ssl.create_default_context(cafile=ca_file).wrap_socket(
                connection.sock, server_hostname=HOST
            )
        connection.request("GET", PATH, headers=dict(field.split(": ", 1) for field in BROWSER_FIELDS))
        response = connection.getresponse()
        assert response.read() == BODY
        return response.headers["CF-Cache-Status"]


@contextmanager
def caches(folder):
    """Yields each one's process id and ports, by name. The origin is gone by then, so a miss would fail."""
    folder.chmod(0o755)
    (folder / PATH[1:]).write_bytes(BODY)
    files = f"root {folder}; expires 1d; default_type image/png;"
    with ExitStack() as stack:
        with proxy.nginx(folder / "origin", on_load_cpu(), files) as (_, origin_port):
            servers = Servers(folder, tls_scopes.Ca(), origin_port)
            leaf = servers.authority.issue(HOST)
            edge = stack.enter_context(servers.whole_edge([leaf]))
            contenders = {"Selvedge": (edge.pid, {"http": edge.http[1], "https": edge.https[1]})}
            for number, (name, tuning) in enumerate(PEERS.items()):
                contenders[name] = stack.enter_context(caching_nginx(folder / str(number), leaf, origin_port, tuning))
            for _, by_scheme in contenders.values():
                for scheme, port in by_scheme.items():
                    assert [cache_status(scheme, port, servers.ca_file) for _ in range(2)][1] == "HIT"
        yield contenders


def send_load(scheme, port, options, requests):
    command = ["h2load", *options, f"--requests={requests}", f"--clients={CONNECTIONS}", f"--tls13-ciphers={CIPHER}"]
    command += [f"--connect-to={LOOPBACK}:{port}", f"{scheme}://{HOST}{PATH}"]
    command += [f"--header={field}" for field in BROWSER_FIELDS]
    report = subprocess.run([*on_load_cpu(), *command], check=True, capture_output=True, text=True).stdout
    assert re.search(rf" {requests} 2xx.*\({requests * len(BODY)}\) data", report, re.DOTALL), report
    return requests


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=50_000, help="in each round")
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    print("Goal: at most 0.7 of nginx's, plain and over TLS")
    with tempfile.TemporaryDirectory() as folder, caches(Path(folder)) as servers:
        for title, (scheme, options) in PROTOCOLS.items():
            contenders = {
                name: partial(
                    microseconds_each, pid, partial(send_load, scheme, ports[scheme], options, arguments.requests)
                )
                for name, (pid, ports) in servers.items()
            }
            figures = figures_by_turns(contenders, arguments.rounds)
            print(f"Cache hit, 10 KB, {title}: Selvedge {statistics.median(figures['Selvedge']):.2f} µs")
            for name in PEERS:
                low, ratio, high = ratio_quartiles(figures["Selvedge"], figures[name])
                cost = statistics.median(figures[name])
                print(f"  {name}: {cost:.2f} µs; ratio {ratio:.2f} (quartiles {low:.2f} and {high:.2f})", flush=True)


if __name__ == "__main__":
    main()
