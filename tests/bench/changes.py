"""From an API call to served on three edges, with few zones and with many."""

import argparse
import os
import random

import django
from django.db import transaction

from tests.bench.control_plane import percentile, record_to_change, three_edges, time_change, wait_until_live

ZONES_CHANGED = 10
WARM_UP = 30
ZONES_PER_TRANSACTION = 100
RECORDS = [
    {"name": "@", "type": "A", "content": "198.51.100.1"},
    {"name": "www", "type": "A", "content": "198.51.100.1"},
    {"name": "mail", "type": "A", "content": "198.51.100.25"},
    {"name": "@", "type": "MX", "content": "mail.example.net", "priority": 10},
    {"name": "@", "type": "TXT", "content": "v=spf1 mx -all"},
]


def add_zones(stack, numbers, records=RECORDS):
    """Through the actions that the API calls. The stack's own workers publish and push them."""
    from selvedge.changes.actors import SYSTEM
    from selvedge.dns.actions import Batch, edit_records
    from selvedge.organizations.models import Organization
    from selvedge.zones.actions import create_zone

    organization = Organization.objects.get(id=stack.account)
    for start in range(0, len(numbers), ZONES_PER_TRANSACTION):
        with transaction.atomic():
            for number in numbers[start : start + ZONES_PER_TRANSACTION]:
                zone = create_zone(organization, f"site{number}.test", actor=SYSTEM)
                edit_records(zone, Batch(posts=records), actor=SYSTEM)
    wait_until_live()


def measure(stack, zones, samples):
    names = [f"site{number}.test" for number in random.Random(zones).sample(range(zones), ZONES_CHANGED)]
    records = [record_to_change(stack, stack.api("GET", "/zones", params={"name": name})[0]) for name in names]
    times = [time_change(stack, *records[turn % ZONES_CHANGED]) for turn in range(WARM_UP + samples)][WARM_UP:]
    for path, _ in records:
        stack.call("DELETE", path)
    p50, p99, worst = (1000 * percentile(times, share) for share in (0.5, 0.99, 1))
    print(f"{zones:>7,} {samples:>8} {p50:>7.1f} {p99:>7.1f} {worst:>8.1f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--zones", type=int, nargs="+", default=[10, 10_000], help="ascending, from 10")
    parser.add_argument("--samples", type=int, default=500)
    options = parser.parse_args()
    with three_edges() as stack:
        os.environ.update(stack.environment)
        django.setup()
        print("API call to served on three edges (goal: p50 under 50 ms, p99 under 250 ms)")
        print(f"{'zones':>7} {'changes':>8} {'p50 ms':>7} {'p99 ms':>7} {'worst ms':>8}", flush=True)
        for have, want in zip([0, *options.zones], options.zones, strict=False):
            add_zones(stack, range(have, want))
            measure(stack, want, options.samples)


if __name__ == "__main__":
    main()
