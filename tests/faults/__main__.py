"""`make soak`: the fault test for longer, with more traffic, while memory and descriptors are watched."""

import argparse
import os
import random
import sys
import tempfile
import time
from pathlib import Path

from tests.faults.faults import AT_THE_DATABASES, AT_THE_PROGRAMS
from tests.faults.growth import Growth
from tests.faults.site import Site
from tests.faults.trial import Trial
from tests.faults.verdict import edges_converge, nothing_is_lost

# After this share of the time the control plane's programs are left alive, so that a leak in one has time to show.
KILLING_SHARE = 1 / 3


def soak(folder, seed, seconds):
    with Site(folder).running() as site:
        trial = Trial(site, seed, visitors_pause=0.01)
        growth, rounds = Growth(), 0
        with trial.busy():
            began = time.monotonic()
            while (elapsed := time.monotonic() - began) < seconds:
                is_killing = elapsed < KILLING_SHARE * seconds
                plan = trial.plan_round([AT_THE_DATABASES, AT_THE_PROGRAMS] if is_killing else [AT_THE_DATABASES])
                print(f"{elapsed:5.0f} s  {'; '.join(name for name, *_ in plan)}", flush=True)
                trial.suffer(plan)
                growth.sample(each for name, each in site.processes.items() if name not in ("postgres", "redis"))
                rounds += 1
        trial.judge_the_traffic()
        entries = edges_converge(site)
        nothing_is_lost(site, trial.writer)
    print(f"\n{rounds} rounds. Every edge holds the same {entries:,} entries.")
    for what, tally in (("Writes", trial.writer.tally), ("Requests", trial.requests)):
        print(f"{what}: {', '.join(f'{count:,} {outcome}' for outcome, count in tally.most_common())}")
    return growth.trends()


def main():
    parser = argparse.ArgumentParser(prog="make soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    if os.geteuid() != 0:
        sys.exit("Only root may make namespaces and file systems.")
    folder = Path(tempfile.mkdtemp(prefix="selvedge-soak-"))
    print(f"Seed {options.seed}. The logs are in {folder}", flush=True)
    trends = soak(folder, options.seed, 60 * options.minutes)
    for name, (before, after) in trends.items():
        memory = f"{before.kib:9,.0f} → {after.kib:9,.0f} KiB"
        print(f"{name:24}{memory}{before.descriptors:6.0f} → {after.descriptors:3.0f} descriptors")
    if not any(name.startswith("api") for name in trends):
        sys.exit("That was too short to judge growth.")
    if growing := [name for name, trend in trends.items() if not trend.is_flat]:
        sys.exit(f"These grew: {', '.join(growing)}")


if __name__ == "__main__":
    main()
