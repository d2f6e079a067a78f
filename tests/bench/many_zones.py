"""With 100,000 zones and a million records: a change, a new edge, an idle control plane, and a lost push worker."""

import argparse
import time
from contextlib import suppress

from tests.bench.control_plane import percentile, record_to_change, three_edges, time_change, wait_until_live
from tests.bench.filling import RECORDS, add_copies, add_original, zone_name
from tests.bench.fleets import Reinforcements
from tests.bench.measure import cpu_seconds, idle_shares, memory_megabytes
from tests.support.waiting import wait_for

FEW = 10
WARM_UP = 30
SPOT_CHECKS = 1000
PARTS = ("api", "publish", "push", "postgres", "edge-1")


def time_changes(stack, zones, samples):
    """Prints the percentiles, and returns the median."""
    names = [zone_name(number) for number in range(0, zones, zones // FEW)]
    records = [record_to_change(stack, stack.api("GET", "/zones", params={"name": name})[0]) for name in names]
    for turn in range(WARM_UP):
        time_change(stack, *records[turn % FEW])
    before = {name: cpu_seconds(stack.pids[name]) for name in PARTS}
    times = [time_change(stack, *records[turn % FEW]) for turn in range(samples)]
    costs = {name: 1000 * (cpu_seconds(stack.pids[name]) - before[name]) / samples for name in PARTS}
    for path, _ in records:
        stack.call("DELETE", path)
    p50, p99 = (1000 * percentile(times, share) for share in (0.5, 0.99))
    print(f"{zones:,} zones: a change reaches three edges in p50 {p50:.0f} ms, p99 {p99:.0f} ms", flush=True)
    print("  CPU time for each:", ", ".join(f"{name} {cost:.1f} ms" for name, cost in costs.items()))
    print(f"  Idle, share of a core: {idle_shares(stack, 'push', 'publish', 'postgres')}", flush=True)
    print(f"  The push worker has {memory_megabytes(stack.pids['push']):.0f} MB", flush=True)
    return p50


def time_new_edge(stack, more, zones):
    def is_healthy():
        time.sleep(0.1)
        with suppress(ConnectionError):
            return stack.edges[-1].fetch("edge", "/cdn-cgi/health")[0] == 200

    began, before = time.perf_counter(), {name: cpu_seconds(stack.pids[name]) for name in ("push", "postgres")}
    more.add_edges(1)
    wait_for(is_healthy, "the new edge to be healthy", seconds=1800)
    seconds = time.perf_counter() - began
    costs = {name: cpu_seconds(stack.pids[name]) - earlier for name, earlier in before.items()}
    costs["the edge"] = cpu_seconds(more.edges[-1].pid)
    for number in range(0, zones, max(zones // SPOT_CHECKS, 1)):
        assert stack.edges[-1].values(f"mail.{zone_name(number)}") == {"198.51.100.25"}
    print(f"A new edge serves all after {seconds:.1f} s (goal: 60 s)")
    print("  CPU time:", ", ".join(f"{name} {cost:.1f} s" for name, cost in costs.items()), flush=True)


def print_sizes(stack, more):
    [(table, rows)] = stack.sql("SELECT pg_total_relation_size('fleet_holding'), count(*) FROM fleet_holding")
    store = (more.folder / stack.edges[-1].name / "data.mdb").stat().st_size
    print(f"Its store has {store / 1e6:.0f} MB. Receipts take {table / rows:.0f} bytes for each zone and edge")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--zones", type=int, default=100_000, help=f"of {len(RECORDS)} records each")
    parser.add_argument("--samples", type=int, default=300)
    options = parser.parse_args()
    with three_edges() as stack, Reinforcements(stack) as more:
        original_id = add_original(stack)
        add_copies(stack, original_id, range(1, FEW))
        wait_until_live()
        with_few = time_changes(stack, FEW, options.samples)
        add_copies(stack, original_id, range(FEW, options.zones))
        wait_until_live()
        stack.sql("VACUUM ANALYZE")  # which would otherwise run during the measurement
        stack.sql("CHECKPOINT")
        print(f"Ratio of the medians: {time_changes(stack, options.zones, options.samples) / with_few:.2f} (goal: 1.5)")
        time_new_edge(stack, more, options.zones)
        wait_until_live()
        print_sizes(stack, more)
        more.add_workers(1)
        record = record_to_change(stack, {"id": original_id.hex})
        print(f"Losing one of two push workers delays its edges by {more.time_loss(*record):.2f} s (goal: 5 s)")


if __name__ == "__main__":
    main()
