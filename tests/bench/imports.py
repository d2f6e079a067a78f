"""A large import until it is live on three edges, and what other zones' changes feel of it."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor

from tests.bench.control_plane import percentile, record_to_change, three_edges, time_change
from tests.support.waiting import wait_for

PAUSE_SECONDS = 0.1
# Six in ten are A records. Each has a name of its own, which is the dearest case.
KINDS = [
    *["A 198.51.100.{byte}"] * 6,
    "AAAA 2001:db8::{byte:x}",
    "CNAME host{number}.example.net.",
    "MX 10 mail{byte}.example.net.",
    'TXT "site-verification={number:040x}"',
]


def zone_file(records):
    lines = (f"host{n} 300 IN {KINDS[n % len(KINDS)].format(number=n, byte=n % 250 + 1)}\n" for n in range(records))
    return "".join(lines).encode()


def time_import(stack, zone, content, records):
    started = time.perf_counter()
    saved = stack.call("POST", f"/zones/{zone['id']}/dns_records/import", files={"file": ("zone.txt", content)})
    wait_for(lambda: set(stack.edge_states(saved).values()) == {"serving"}, "the import", seconds=600)
    seconds = time.perf_counter() - started
    assert saved.json()["result"]["recs_added"] == records
    for number in range(0, records, len(KINDS) * 97):
        assert stack.answers(f"host{number}.{zone['name']}") == [{f"198.51.100.{number % 250 + 1}"}] * 3
    return seconds


def measure(stack, records, other_record):
    """The import's seconds, and those of each change that was made to another zone meanwhile."""
    others = []
    with ThreadPoolExecutor(1) as pool:
        importing = pool.submit(time_import, stack, stack.add_zone(), zone_file(records), records)
        while not others or not importing.done():
            others.append(time_change(stack, *other_record))
            time.sleep(PAUSE_SECONDS)
    return importing.result(), others


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, nargs="+", default=[10_000, 100_000])
    sizes = parser.parse_args().records
    with three_edges() as stack:
        other_record = record_to_change(stack, stack.add_zone())
        measure(stack, 2000, other_record)  # so that the first figure does not pay for cold workers
        print("Import until served on three edges (goal: 100,000 in under 60 s and 12 times 10,000; others under 1 s)")
        print(f"{'records':>8} {'seconds':>8} {'ratio':>6} {'other changes':>14} {'p50 ms':>7} {'worst ms':>9}")
        first = None
        for records in sizes:
            seconds, others = measure(stack, records, other_record)
            first = first or seconds
            p50, worst = 1000 * percentile(others, 0.5), 1000 * max(others)
            row = f"{records:>8,} {seconds:>8.2f} {seconds / first:>6.1f} {len(others):>14} {p50:>7.0f} {worst:>9.0f}"
            print(row, flush=True)


if __name__ == "__main__":
    main()
