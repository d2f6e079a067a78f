"""With 100 real edges: a change, an idle control plane, and the loss of one push worker in three."""

import argparse

from tests.bench.control_plane import percentile, record_to_change, three_edges, time_change, wait_until_live
from tests.bench.filling import add_copies, add_original
from tests.bench.fleets import Reinforcements
from tests.bench.measure import cpu_seconds, idle_shares, memory_megabytes

WARM_UP = 5
WORKERS = 3


def time_changes(stack, more, record, samples):
    def spent():
        workers = [stack.pids["push"], *(worker.pid for worker in more.workers)]
        return sum(map(cpu_seconds, workers)), cpu_seconds(stack.pids["postgres"])

    for _ in range(WARM_UP):
        time_change(stack, *record)
    before = spent()
    times = [time_change(stack, *record) for _ in range(samples)]
    push, database = (1000 * (after - earlier) / samples for earlier, after in zip(before, spent(), strict=True))
    p50, p99 = (1000 * percentile(times, share) for share in (0.5, 0.99))
    print(f"{len(stack.edges)} edges, push workers: {len(more.workers) + 1}. A change reaches all in", end=" ")
    print(f"p50 {p50:.0f} ms, p99 {p99:.0f} ms (goal: 1 s)")
    print(f"  CPU time for each: push {push:.0f} ms, PostgreSQL {database:.0f} ms", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=100, help="from 3")
    parser.add_argument("--zones", type=int, default=100)
    parser.add_argument("--samples", type=int, default=100)
    parser.add_argument("--losses", type=int, default=3)
    options = parser.parse_args()
    with three_edges() as stack, Reinforcements(stack) as more:
        original_id = add_original(stack)
        add_copies(stack, original_id, range(1, options.zones))
        record = record_to_change(stack, {"id": original_id.hex})
        more.add_edges(options.edges - len(stack.edges))
        more.wait_until_shared()
        wait_until_live()
        time_changes(stack, more, record, options.samples)
        print(f"  Idle, share of a core: {idle_shares(stack, 'push', 'postgres', 'edge-1')}")
        print(f"  The push worker has {memory_megabytes(stack.pids['push']):.0f} MB", flush=True)
        more.add_workers(WORKERS - 1)
        time_changes(stack, more, record, options.samples)
        delays = [more.time_loss(*record)]
        while len(delays) < options.losses:
            more.add_workers(1)
            delays.append(more.time_loss(*record))
        print(f"Losing one of them delays its edges by {max(delays):.2f} s at worst of {len(delays)} (goal: 5 s)")


if __name__ == "__main__":
    main()
