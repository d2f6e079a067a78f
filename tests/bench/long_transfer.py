"""How much an edge's memory grows while it passes 5 GB from a fast origin to a visitor that keeps it waiting."""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from tests.bench.measure import memory_megabytes
from tests.edge.cached_site import CLOSE, FRESH, CachedSite
from tests.edge.harness import LOOPBACK, Edge
from tests.edge.http_fixtures import Proxy
from tests.edge.http_peers import CHUNKED, LAST_CHUNK, OK, chunk, head

PIECE = bytes(1_000_000)
STALLS = 50
STALL_SECONDS = 0.1
# Title: the path, and whether the origin leaves the length unsaid.
CASES = {
    "with a length, at a path that is cached": ("/film.mp4", False),
    "chunked, at a path that is not": ("/export", True),
    "chunked, at a path that is cached": ("/live.mp4", True),
}


def send(origin, pieces, is_chunked):
    link = origin.take_request()
    link.send(head(OK, FRESH, CLOSE, CHUNKED if is_chunked else f"Content-Length: {pieces * len(PIECE)}"))
    piece = chunk(PIECE) if is_chunked else PIECE
    for _ in range(pieces):
        link.send(piece)
    link.send(LAST_CHUNK if is_chunked else b"")


def greatest_growth(site, path, pieces, is_chunked):
    """In MB. It is read at the end of each stall, when every buffer on the way is full."""
    pid = site.proxy.edge.pid
    site.fetch("/warm.png", b"warm", FRESH)
    before = peak = memory_megabytes(pid)
    visitor = site.ask(path, receive_buffer=1 << 16)
    with ThreadPoolExecutor(1) as origin:
        sending = origin.submit(send, site.origin, pieces, is_chunked)
        assert visitor.read_head().status == 200
        total, received, next_stall = pieces * len(PIECE), 0, 0
        while received < total:
            if received >= next_stall:
                time.sleep(STALL_SECONDS)
                peak = max(peak, memory_megabytes(pid))
                next_stall += total // STALLS
            data = visitor.read_chunk() if is_chunked else visitor.read(len(PIECE))
            assert data, f"the transfer ended after {received} bytes"
            received += len(data)
        sending.result()
    return peak - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=5000)
    size = parser.parse_args().megabytes
    print("Goal: under 10 MB. A body of unknown length that may be cached also uses the cache, until it outgrows that.")
    for title, (path, is_chunked) in CASES.items():
        with ExitStack() as cleanup:
            edge = cleanup.enter_context(
                Edge(cleanup.enter_context(tempfile.TemporaryDirectory()), addresses=[LOOPBACK])
            )
            growth = greatest_growth(CachedSite(Proxy(edge, None, cleanup)), path, size, is_chunked)
        print(f"{size} MB, {title}: the edge grew by {growth:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
