"""How soon a request shows in its zone's chart, and how quickly charts load over a busy month."""

import json
import random
import statistics
import time
from datetime import timedelta

from tests.bench.control_plane import three_edges
from tests.support.waiting import wait_for
from tests.support.web import serving

PROBES = 10
LOADS = 15
ZONES = 100
# 100 million in 30 days.
REQUESTS_A_MINUTE = 2315
STATUSES = (200, 204, 206, 301, 302, 304, 400, 401, 403, 404, 429, 499, 500, 502, 522)
LATENCY_BUCKETS = 50
VALUES_IN_A_LIST = 100
SPANS = {
    timedelta(minutes=1): timedelta(hours=25),
    timedelta(hours=1): timedelta(days=31),
    timedelta(days=1): timedelta(days=31),
}
PERIODS = {"30 days": -30 * 24 * 60, "24 hours": -24 * 60}

# Rows of one span for those zones, as far back as that age.
_STARTS = """
    FROM unnest(%s::uuid[]) AS zone_id,
         generate_series(date_bin(%s, now() - %s, '1970-01-01Z'), now(), %s) AS start
"""


def measure_delay(stack):
    zone, chance, delays = stack.add_zone(), random.Random(9), []

    def counted():
        chart = stack.api("GET", f"/zones/{zone['id']}/analytics/dashboard", params={"since": -30})
        return chart["totals"]["requests"]["all"]

    with serving(lambda request: (200, {}, b"fine")) as port:
        stack.add_record(zone, "@", "127.0.0.1", proxied=True, settings={"origin_port": port})
        for sent in range(1, PROBES + 1):
            time.sleep(chance.random())  # out of step with the collector
            started = time.perf_counter()
            assert chance.choice(stack.edges).fetch(zone["name"])[0] == 200
            wait_for(lambda sent=sent: counted() == sent, "the request in the chart", pause=0.1)
            delays.append(time.perf_counter() - started)
    print(f"From a request to its chart: {statistics.median(delays):.1f} s, and at most {max(delays):.1f} s")


def counts_of(requests):
    counts = {"requests": requests, "cached_requests": requests // 2, "bytes": 40_000 * requests, "threats": 1}
    counts |= {f"status {status}": requests // len(STATUSES) for status in STATUSES}
    return counts | {f"us {each}000 {each + 1}000": requests // LATENCY_BUCKETS for each in range(LATENCY_BUCKETS)}


def fill(stack, zone_ids):
    """Writes the roll-ups that a month of such traffic in each zone would leave. Sending it would take days."""
    lists = {
        "paths": [f"/shop/linen/{each}" for each in range(VALUES_IN_A_LIST)],
        "addresses": [f"192.0.2.{each}" for each in range(VALUES_IN_A_LIST)],
        "countries": [chr(65 + each // 26) + chr(65 + each % 26) for each in range(VALUES_IN_A_LIST)],
    }
    for span, age in SPANS.items():
        requests = REQUESTS_A_MINUTE * (span // timedelta(minutes=1))
        for owners, total in ((zone_ids, requests), ([stack.account], requests * len(zone_ids))):
            insert = "INSERT INTO analytics_rollup (organization_id, zone_id, span, start, counts)"
            select = f"SELECT %s, zone_id, %s, start, %s {_STARTS} ON CONFLICT DO NOTHING"
            stack.sql(f"{insert} {select}", stack.account, span, json.dumps(counts_of(total)), owners, span, age, span)
        for topic, values in lists.items():
            entries = json.dumps({value: [requests // len(values)] * 2 for value in values})
            insert = "INSERT INTO analytics_toplist (organization_id, zone_id, span, start, topic, entries)"
            select = f"SELECT %s, zone_id, %s, start, %s, %s {_STARTS}"
            # Zones tie, so the first by id count as the busiest, and only their lists are read.
            stack.sql(f"{insert} {select}", stack.account, span, topic, entries, zone_ids[:20], span, age, span)
    stack.sql("ANALYZE analytics_rollup, analytics_toplist")


def measure_loading(stack):
    zone_ids = sorted(stack.add_zone(wait=0)["id"] for _ in range(ZONES))
    stack.wait_until_whole()
    fill(stack, zone_ids)
    for name, holder in (("A zone", f"/zones/{zone_ids[0]}"), (f"{ZONES} zones", f"/accounts/{stack.account}")):
        for period, since in PERIODS.items():
            seconds, answers = {"dashboard": [], "top": []}, {}
            for route, times in seconds.items():
                for _ in range(LOADS):
                    started = time.perf_counter()
                    answers[route] = stack.api("GET", f"{holder}/analytics/{route}", params={"since": since})
                    times.append(time.perf_counter() - started)
            assert answers["top"]["paths"]["entries"]
            chart, top = (1000 * statistics.median(times) for times in seconds.values())
            requests = answers["dashboard"]["totals"]["requests"]["all"]
            print(
                f"{name}, {period}, {requests:,} requests: the chart in {chart:.0f} ms, the top lists in {top:.0f} ms"
            )


def main():
    with three_edges() as stack:
        measure_delay(stack)
        measure_loading(stack)


if __name__ == "__main__":
    main()
