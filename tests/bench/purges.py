"""From the API call that purges a tag to its receipt from three edges, each of which holds many objects with it."""

import argparse
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.bench.control_plane import percentile, three_edges
from tests.bench.proxy import nginx

ORIGIN = 'add_header Cache-Control max-age=86400; add_header Cache-Tag "catalogue, shop"; return 200 "an object";'
MOST_MARKS, MOST_IN_A_PURGE = 20_000, 500


def statuses(stack, host, objects):
    """Asks each edge for every object, and counts the values of CF-Cache-Status."""
    counted = Counter()
    for edge in stack.edges:
        command = ["curl", "--silent", "--fail", "--noproxy", "*", "--parallel", "--parallel-max", "16"]
        command += ["--header", f"Host: {host}", "--output", "/dev/null", "--write-out", "%header{cf-cache-status}\n"]
        address = f"http://127.0.0.1:{edge.http_port}/[1-{objects}].css"
        counted.update(subprocess.run([*command, address], check=True, capture_output=True, text=True).stdout.split())
    return counted


def purge(stack, zone, tags):
    """Seconds to the receipt."""
    started = time.perf_counter()
    saved = stack.call("POST", f"/zones/{zone['id']}/purge_cache", {"tags": tags})
    seconds = time.perf_counter() - started
    assert saved.headers["Selvedge-Live"] == "3/3", saved.headers
    return seconds


def measure(stack, zone, case, objects, samples):
    """Before a purge the edges must hold the objects, but for the odd eviction. Afterwards each must be a miss."""
    times, total = [], objects * len(stack.edges)
    statuses(stack, zone["name"], objects)
    for _ in range(samples):
        assert (found := statuses(stack, zone["name"], objects))["HIT"] >= 0.99 * total, found
        times.append(purge(stack, zone, ["catalogue"]))
        assert (found := statuses(stack, zone["name"], objects)) == {"MISS": total}, found
    p50, worst = (1000 * percentile(times, share) for share in (0.5, 1))
    print(f"{case:<24} {objects:>8,} {samples:>7} {p50:>7.1f} {worst:>8.1f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=100_000, help="on each edge")
    parser.add_argument("--samples", type=int, default=3, help="with that many objects")
    options = parser.parse_args()
    with (
        three_edges() as stack,
        tempfile.TemporaryDirectory() as folder,
        nginx(Path(folder, "origin"), [], ORIGIN) as (_, port),
    ):
        zone = stack.add_zone()
        stack.add_record(zone, "@", "127.0.0.1", proxied=True, settings={"origin_port": port})
        print("Purging a tag, from the API call to its receipt from three edges (goal: under 250 ms)")
        print(f"{'earlier marks':<24} {'objects':>8} {'purges':>7} {'p50 ms':>7} {'worst ms':>8}", flush=True)
        measure(stack, zone, "none", 10, 50)
        measure(stack, zone, "none", options.objects, options.samples)
        for first in range(0, MOST_MARKS, MOST_IN_A_PURGE):
            purge(stack, zone, [f"product-{number}" for number in range(first, first + MOST_IN_A_PURGE)])
        measure(stack, zone, f"{MOST_MARKS:,}, the most", 10, 50)


if __name__ == "__main__":
    main()
