"""From the operator's call that adds one rule to its blocking in every zone, on three edges."""

import argparse
import os
import random
import time

import django

from tests.bench.changes import add_zones
from tests.bench.control_plane import percentile, three_edges
from tests.support.web import serving

ZONES_TRIED = 10
PHASE = "http_request_firewall_custom"


def time_rule(stack, rules_path, hosts, path):
    """Seconds to the receipt. The zones that are tried must then block on every edge, at the first try."""

    def statuses():
        return {edge.fetch(host, path)[0] for edge in stack.edges for host in hosts}

    assert statuses() == {200}
    rule = {"expression": f'http.request.uri.path matches "^{path}$"', "action": "block"}
    started = time.perf_counter()
    saved = stack.call("POST", rules_path, rule)
    seconds = time.perf_counter() - started
    assert saved.headers["Selvedge-Live"] == "3/3", saved.headers
    assert statuses() == {403}
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--zones", type=int, default=1000, help=f"at least {ZONES_TRIED}")
    parser.add_argument("--samples", type=int, default=20)
    options = parser.parse_args()
    with three_edges() as stack, serving(lambda _: (200, {}, b"")) as origin_port:
        os.environ.update(stack.environment)
        django.setup()
        site = {"name": "@", "type": "A", "content": "127.0.0.1", "proxied": True}
        add_zones(stack, range(options.zones), [{**site, "settings": {"origin_port": origin_port}}])
        ruleset = stack.api("PUT", f"/operator/rulesets/phases/{PHASE}/entrypoint", {"rules": []})
        chance, times = random.Random(options.zones), []
        for turn in range(options.samples):
            hosts = [f"site{number}.test" for number in chance.sample(range(options.zones), ZONES_TRIED)]
            times.append(time_rule(stack, f"/operator/rulesets/{ruleset['id']}/rules", hosts, f"/flaw{turn}"))
    print("An operator's rule, from the API call to blocking on three edges (goal: under 5,000 ms)")
    print(f"{'zones':>7} {'rules':>6} {'p50 ms':>7} {'worst ms':>8}")
    print(f"{options.zones:>7,} {options.samples:>6} {1000 * percentile(times, 0.5):>7.1f} {1000 * max(times):>8.1f}")


if __name__ == "__main__":
    main()
