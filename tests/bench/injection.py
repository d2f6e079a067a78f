"""CPU time for a proxied 100 KB page: without apps, with them, and from nginx with `sub_filter`."""

import gzip
import random
import statistics
import tempfile
import urllib.request
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from tests.bench.measure import figures_by_turns, microseconds_each, on_load_cpu, on_server_cpu, ratio_quartiles
from tests.bench.proxy import BROWSER_FIELDS, HOST, PROXY_LOCATION, UPSTREAM, nginx, send_load
from tests.edge import scopes
from tests.edge.app_scopes import apps, tag
from tests.edge.delivery_scopes import delivery
from tests.edge.harness import LOOPBACK, Edge

ROUNDS = 21
GZIP_ROUNDS = 3
BARE_HOST = "www.bare.test"
# It stops searching after the first match, and writes as seldom as the edge does.
SUB_FILTER = f"""
  sub_filter '<head>' '<head>{tag().decode()}';
  sub_filter_once on;
  proxy_buffer_size 36k;
  proxy_buffers 8 36k;
"""


def make_page():
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(500)]
    rows = (f'<li class="item"><a href="/{n}">{" ".join(chance.choices(words, k=12))}</a></li>\n' for n in range(2000))
    start = '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n<title>Shop</title>\n</head>\n<body>\n'
    return (start + "".join(rows)).encode()[:100_000]


@contextmanager
def proxies(folder, page):
    """Yields each one's process id, port and host, by name. One edge serves both of its sites."""
    folder.chmod(0o755)
    (folder / "page").write_bytes(page)
    (folder / "page.gz").write_bytes(gzip.compress(page))
    files = f"root {folder}; default_type text/html; sendfile on; open_file_cache max=8;"
    packed = "try_files /page.gz =404; add_header Content-Encoding gzip;"
    pages = f"{files} try_files /page =404; location /gzip {{ {packed} }}"
    with ExitStack() as stack:
        _, origin_port = stack.enter_context(nginx(folder / "origin", on_load_cpu(), pages))
        upstream = UPSTREAM.format(address=LOOPBACK, port=origin_port)
        peer = stack.enter_context(nginx(folder / "peer", on_server_cpu(), PROXY_LOCATION + SUB_FILTER, upstream))
        edge = stack.enter_context(Edge(folder, prefix=on_server_cpu(), addresses=[LOOPBACK]))
        origin, plain = scopes.origin(LOOPBACK, origin_port), delivery(skips_compression=True)
        edge.push(
            scopes.platform(allowed=[f"{LOOPBACK}/32"]),
            scopes.organization(),
            scopes.zone("bare.test", entries=scopes.proxied(BARE_HOST, origin) | plain),
            scopes.zone("site.test", entries=scopes.proxied(HOST, origin) | plain | apps()),
        )
        yield {
            "without apps": (edge.pid, edge.http[1], BARE_HOST),
            "with apps": (edge.pid, edge.http[1], HOST),
            "nginx with sub_filter": (*peer, HOST),
        }


def fetch(port, host, path="/"):
    request = urllib.request.Request(f"http://{LOOPBACK}:{port}{path}", headers={"Host": host})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return response.read()


def measure(title, servers, rounds, **load):
    contenders = {
        name: partial(microseconds_each, pid, partial(send_load, port, BROWSER_FIELDS, host, seconds=1, **load))
        for name, (pid, port, host) in servers.items()
    }
    figures = figures_by_turns(contenders, rounds)
    print(f"{title}: {', '.join(f'{name} {statistics.median(each):.1f} µs' for name, each in figures.items())}")
    with_apps = figures.pop("with apps")
    for name, baseline in figures.items():
        low, middle, high = ratio_quartiles(with_apps, baseline)
        print(f"  with apps, over {name}: {middle:.3f} (quartiles {low:.3f} to {high:.3f})", flush=True)


def main():
    page = make_page()
    tagged = page.replace(b"<head>", b"<head>" + tag())
    with tempfile.TemporaryDirectory() as folder, proxies(Path(folder), page) as servers:
        assert [fetch(port, host) for _, port, host in servers.values()] == [page, tagged, tagged]
        measure("Injection, 100 KB", servers, ROUNDS)
        del servers["nginx with sub_filter"]  # It cannot read a compressed page.
        assert [gzip.decompress(fetch(port, host, "/gzip")) for _, port, host in servers.values()] == [page, tagged]
        measure("Injection, 100 KB as gzip", servers, GZIP_ROUNDS, path="/gzip", connections=4)


if __name__ == "__main__":
    main()
