"""CPU time for each proxied request, beside nginx's. Both do the same work, for the same origin."""

import os
import re
import shutil
import subprocess
import tempfile
import urllib.request
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from selvedge_deploy.processes import Child
from tests.bench.measure import by_turns, microseconds_each, on_load_cpu, on_server_cpu, print_ratio
from tests.edge import scopes
from tests.edge.harness import LOOPBACK, Edge, accepts, free_port

HOST = "www.site.test"
BODY = "x" * 1024
CONNECTIONS = 64
SECONDS = 2
ROUNDS = 7
BROWSER_FIELDS = (
    "User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36",
    "Accept: text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8",
    "Accept-Encoding: gzip, deflate, br, zstd",
    "Accept-Language: en-GB,en;q=0.9",
    "Referer: http://www.site.test/articles/",
    "Sec-Fetch-Dest: document",
    "Sec-Fetch-Mode: navigate",
    "Sec-Fetch-Site: same-origin",
    f"Cookie: session={'s' * 64}; preferences={'p' * 160}",
)

NGINX = """
daemon off;
worker_processes 1;
pid nginx.pid;
events {{ worker_connections 1024; }}
http {{
  access_log off;
  default_type application/octet-stream;  # The edge would compress text, and its peers do not.
  keepalive_requests 1000000000;
  client_body_temp_path body;
  proxy_temp_path proxy;
  fastcgi_temp_path fastcgi;
  scgi_temp_path scgi;
  uwsgi_temp_path uwsgi;
  {upstream}
  server {{
    listen {address}:{port};
    server_name {host};
    location / {{ {location} }}
  }}
}}
"""
UPSTREAM = "upstream origin {{ server {address}:{port}; keepalive 256; keepalive_requests 1000000000; }}"
# nginx's own $request_id draws random bytes for each request, which would cost it more than this does.
PROXY_LOCATION = """
  proxy_pass http://origin;
  proxy_http_version 1.1;
  proxy_set_header Connection "";
  proxy_set_header Host $host;
  proxy_set_header CDN-Loop selvedge;
  proxy_set_header X-Forwarded-For $remote_addr;
  proxy_set_header X-Forwarded-Proto $scheme;
  proxy_set_header CF-Connecting-IP $remote_addr;
  proxy_set_header CF-Ray $connection-$connection_requests-edge-1;
  add_header CF-Ray $connection-$connection_requests-edge-1;
"""


@contextmanager
def nginx(folder, prefix, location, upstream=""):
    """Yields its process id and port."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "nginx is not installed"
    folder.mkdir()
    port = free_port()
    settings = NGINX.format(address=LOOPBACK, port=port, host=HOST, upstream=upstream, location=location)
    (folder / "nginx.conf").write_text(settings)
    process = Child("nginx", [*prefix, program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], folder / "nginx.log")
    process.start()
    try:
        process.wait_until(partial(accepts, port))
        yield process.pid, port
    finally:
        process.stop()


def check_answer(port):
    request = urllib.request.Request(f"http://{LOOPBACK}:{port}/", headers={"Host": HOST})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        assert (response.read().decode(), "CF-Ray" in response.headers) == (BODY, True)


def send_load(port, fields, host=HOST, path="/", seconds=SECONDS, connections=CONNECTIONS):
    command = [
        "wrk",
        "--threads=1",
        f"--connections={connections}",
        f"--duration={seconds}s",
        f"http://{LOOPBACK}:{port}{path}",
    ]
    command += [f"--header={field}" for field in (f"Host: {host}", *fields)]
    report = subprocess.run([*on_load_cpu(), *command], check=True, capture_output=True, text=True).stdout
    assert not re.search("Non-2xx|Socket errors", report), report
    return int(re.search(r"(\d+) requests in", report)[1])


@contextmanager
def proxies(folder):
    """Yields each one's process id and port, by name."""
    with (
        nginx(folder / "origin", on_load_cpu(), f"return 200 {BODY};") as (_, origin_port),
        nginx(
            folder / "peer", on_server_cpu(), PROXY_LOCATION, UPSTREAM.format(address=LOOPBACK, port=origin_port)
        ) as peer,
        Edge(folder, prefix=on_server_cpu(), addresses=[LOOPBACK]) as edge,
    ):
        site = scopes.zone("site.test", entries=scopes.proxied(HOST, scopes.origin(LOOPBACK, origin_port)))
        edge.push(scopes.platform(allowed=[f"{LOOPBACK}/32"]), scopes.organization(), site)
        yield {"Selvedge": (edge.pid, edge.http[1]), "nginx": peer}


def main():
    with tempfile.TemporaryDirectory() as folder, proxies(Path(folder)) as servers:
        for _, port in servers.values():
            check_answer(port)
        for title, fields in {"a bare request": (), "a browser's request": BROWSER_FIELDS}.items():
            contenders = {
                name: partial(microseconds_each, pid, partial(send_load, port, fields))
                for name, (pid, port) in servers.items()
            }
            print_ratio(f"Proxy, 1 KB, {title}", by_turns(contenders, ROUNDS))


if __name__ == "__main__":
    main()
