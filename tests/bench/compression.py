"""CPU time and size for a 100 KB text: compressed as it passes, beside nginx's gzip, and from the cache."""

import gzip
import statistics
import tempfile
import urllib.request
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import brotli
import zstandard

from tests.bench.injection import make_page
from tests.bench.measure import figures_by_turns, microseconds_each, on_load_cpu, on_server_cpu, ratio_quartiles
from tests.bench.proxy import HOST, PROXY_LOCATION, UPSTREAM, nginx, send_load
from tests.edge import scopes
from tests.edge.delivery_scopes import delivery
from tests.edge.harness import LOOPBACK, Edge

ROUNDS = 5
UNPACKERS = {
    "identity": bytes,
    "gzip": gzip.decompress,
    "br": brotli.decompress,
    "zstd": partial(zstandard.decompress, max_output_size=1 << 20),
}
# Its default level, which is also its quickest.
GZIP = "gzip on; gzip_comp_level 1; proxy_buffer_size 36k; proxy_buffers 8 36k;"


@contextmanager
def proxies(folder, page):
    """Yields the edge's process id and port, and nginx's."""
    folder.chmod(0o755)
    (folder / "page").write_bytes(page)
    files = f"root {folder}; types {{}} default_type text/html; sendfile on; expires 1h; try_files /page =404;"
    with ExitStack() as stack:
        _, origin_port = stack.enter_context(nginx(folder / "origin", on_load_cpu(), files))
        upstream = UPSTREAM.format(address=LOOPBACK, port=origin_port)
        peer = stack.enter_context(nginx(folder / "peer", on_server_cpu(), PROXY_LOCATION + GZIP, upstream))
        edge = stack.enter_context(Edge(folder, prefix=on_server_cpu(), addresses=[LOOPBACK]))
        entries = scopes.proxied(HOST, scopes.origin(LOOPBACK, origin_port)) | delivery(offers_brotli=True)
        edge.push(
            scopes.platform(allowed=[f"{LOOPBACK}/32"]),
            scopes.organization(),
            scopes.zone("site.test", entries=entries),
        )
        yield (edge.pid, edge.http[1]), peer


def checked_size(port, path, coding, page):
    request = urllib.request.Request(
        f"http://{LOOPBACK}:{port}{path}", headers={"Host": HOST, "Accept-Encoding": coding}
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        body = response.read()
    assert UNPACKERS[coding](body) == page
    return len(body)


def measure(title, page, path, cases):
    """The first case is the baseline."""
    sizes, contenders = {}, {}
    for name, ((pid, port), coding) in cases.items():
        sizes[name] = checked_size(port, path, coding, page)
        load = partial(send_load, port, [f"Accept-Encoding: {coding}"], path=path, seconds=1, connections=8)
        contenders[name] = partial(microseconds_each, pid, load)
    figures = figures_by_turns(contenders, ROUNDS)
    baseline = next(iter(cases))
    print(title)
    for name, each in figures.items():
        low, middle, high = ratio_quartiles(each, figures[baseline])
        ratio = "" if name == baseline else f", {middle:.2f} of the first (quartiles {low:.2f} to {high:.2f})"
        print(f"  {name}: {sizes[name]:,} bytes in {statistics.median(each):.0f} µs{ratio}", flush=True)


def main():
    page = make_page()
    with tempfile.TemporaryDirectory() as folder, proxies(Path(folder), page) as (edge, peer):
        codings = {coding: (edge, coding) for coding in ("gzip", "br", "zstd")}
        measure("Compression in passing, 100 KB", page, "/", {"nginx's gzip": (peer, "gzip")} | codings)
        measure("From the cache, 100 KB", page, "/page.css", {"uncompressed": (edge, "identity")} | codings)


if __name__ == "__main__":
    main()
