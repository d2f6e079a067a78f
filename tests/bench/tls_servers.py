"""An edge, nginx and HAProxy that serve the same certificates and do the same work, each with one worker on one CPU."""

import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from selvedge_deploy.processes import Child
from tests.bench import proxy
from tests.bench.measure import on_load_cpu, on_server_cpu
from tests.edge import scopes, tls_scopes
from tests.edge.harness import LOOPBACK, Edge, accepts, free_port
from tests.edge.peers import Peer

ZONES_PER_REQUEST = 500
HANDSHAKES_AT_ONCE = 8

# OpenSSL's default is two tickets, and the edge sends one.
NGINX = """
daemon off;
worker_processes 1;
worker_rlimit_nofile 8192;
pid nginx.pid;
events {{ worker_connections 4096; }}
http {{
  access_log off;
  keepalive_requests 1000000000;
  client_body_temp_path body;
  proxy_temp_path proxy;
  fastcgi_temp_path fastcgi;
  scgi_temp_path scgi;
  uwsgi_temp_path uwsgi;
  server_names_hash_max_size 65536;
  server_names_hash_bucket_size 128;
  ssl_protocols TLSv1.2 TLSv1.3;
  ssl_ecdh_curve X25519:prime256v1;
  ssl_conf_command NumTickets 1;
  {upstream}
  {servers}
}}
"""
NGINX_SERVER = """
  server {{
    listen {address}:{port} ssl http2;
    server_name {host};
    ssl_certificate {pem};
    ssl_certificate_key {pem};
    location / {{ {location} }}
  }}
"""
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
  bind {address}:{port} ssl crt {pem} alpn h2,http/1.1 curves X25519:P-256
  unique-id-format %rt-edge-1
  http-request set-header CDN-Loop selvedge
  http-request set-header X-Forwarded-For %[src]
  http-request set-header X-Forwarded-Proto https
  http-request set-header CF-Connecting-IP %[src]
  http-request set-header CF-Ray %[unique-id]
  http-response set-header CF-Ray %[unique-id]
  server origin {address}:{origin_port}
"""


class Servers:
    """Each leaf's first name is a site of its own, behind which is the one origin."""

    def __init__(self, folder, authority, origin_port):
        self.folder, self.authority, self.origin_port = folder, authority, origin_port
        self.ca_file = folder / "ca.pem"
        self.ca_file.write_text(authority.pem)
        self._client = folder / "tls_load"
        source = Path(__file__).with_name("tls_load.c")
        subprocess.run(["cc", "-O2", "-o", self._client, source, "-lssl", "-lcrypto"], check=True)

    @contextmanager
    def edge(self, leaves):
        with self.whole_edge(leaves) as edge:
            yield Peer(edge.pid, edge.https[1])

    @contextmanager
    def whole_edge(self, leaves):
        with Edge(self._new_folder(), prefix=on_server_cpu(), addresses=[LOOPBACK]) as edge:
            tls_scopes.send_keyring(edge)
            platform = scopes.platform(allowed=[f"{LOOPBACK}/32"])
            platform.entries |= tls_scopes.platform_tls()
            edge.push(platform, scopes.organization())
            for start in range(0, len(leaves), ZONES_PER_REQUEST):
                edge.push(*map(self._zone, leaves[start : start + ZONES_PER_REQUEST]))
            yield edge

    def nginx(self, leaves):
        folder, port = self._new_folder(), free_port()
        server = partial(NGINX_SERVER.format, address=LOOPBACK, port=port, location=proxy.PROXY_LOCATION)
        servers = "".join(server(host=leaf.names[0], pem=leaf.save(folder)) for leaf in leaves)
        upstream = proxy.UPSTREAM.format(address=LOOPBACK, port=self.origin_port)
        (folder / "nginx.conf").write_text(NGINX.format(upstream=upstream, servers=servers))
        return running(folder, port, "nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr")

    def haproxy(self, leaf):
        folder, port = self._new_folder(), free_port()
        settings = HAPROXY.format(address=LOOPBACK, port=port, pem=leaf.save(folder), origin_port=self.origin_port)
        (folder / "haproxy.cfg").write_text(settings)
        return running(folder, port, "haproxy", "-db", "-f", folder / "haproxy.cfg")

    def shake_hands(self, port, names, kind="EC"):
        """Once with each of the names. Returns how many that was."""

        def work(share):
            command = [*on_load_cpu(), self._client, str(port), self.ca_file, kind]
            subprocess.run(command, input="".join(f"{name}\n" for name in share), text=True, check=True)

        with ThreadPoolExecutor(HANDSHAKES_AT_ONCE) as clients:
            list(clients.map(work, [names[first::HANDSHAKES_AT_ONCE] for first in range(HANDSHAKES_AT_ONCE)]))
        return len(names)

    def _zone(self, leaf):
        host = leaf.names[0]
        entries = scopes.proxied(host, scopes.origin(LOOPBACK, self.origin_port))
        return tls_scopes.certified_zone(host.partition(".")[2], leaf, entries=entries)

    def _new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.folder))


@contextmanager
def tls_servers():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with proxy.nginx(folder / "origin", on_load_cpu(), f"return 200 {proxy.BODY};") as (_, origin_port):
            yield Servers(folder, tls_scopes.Ca(), origin_port)


@contextmanager
def running(folder, port, name, *options):
    program = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, f"{name} is not installed"
    process = Child(name, [*on_server_cpu(), program, *options], folder / "server.log")
    process.start()
    try:
        process.wait_until(partial(accepts, port))
        yield Peer(process.pid, port)
    finally:
        process.stop()
