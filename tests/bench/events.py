"""What security events cost: the edge's CPU time for each request, and the control plane's for each event."""

import re
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from selvedge.contract import events_pb2, firewall_pb2
from tests.bench.control_plane import three_edges
from tests.bench.measure import by_turns, cpu_seconds, microseconds_each, on_load_cpu, on_server_cpu
from tests.bench.proxy import BODY, BROWSER_FIELDS, CONNECTIONS, nginx
from tests.edge import scopes
from tests.edge.firewall_scopes import firewall, on, rule
from tests.edge.harness import LOOPBACK, Edge
from tests.support.waiting import wait_for

# Enough that none of them uses up its allowance of events.
EDGE_ZONES = 500
STACK_ZONES = 40
COLLECT_SECONDS = 0.05
QUERY = "?cloth=linen&colour=indigo&token=0123456789abcdef"
# For wrk: the zones take turns.
SCRIPT = """
local requests, turn = {}, 0
function init(args)
  for zone = 1, tonumber(args[1]) do
    wrk.headers["Host"] = "site" .. zone .. ".test"
    requests[zone] = wrk.format()
  end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
"""


def start_load(folder, port, path, zones, seconds):
    (folder / "zones.lua").write_text(SCRIPT)
    command = ["wrk", "--threads=1", f"--connections={CONNECTIONS}", f"--duration={seconds}s"]
    command += [f"--script={folder}/zones.lua", *(f"--header={field}" for field in BROWSER_FIELDS)]
    command += [f"http://{LOOPBACK}:{port}{path}{QUERY}", "--", str(zones)]
    return subprocess.Popen([*on_load_cpu(), *command], stdout=subprocess.PIPE, text=True)


@contextmanager
def logging_edge(folder):
    with (
        nginx(folder / "origin", on_load_cpu(), f"return 200 {BODY};") as (_, origin_port),
        Edge(folder, prefix=on_server_cpu(), addresses=[LOOPBACK]) as edge,
    ):
        origin, logging = scopes.origin(LOOPBACK, origin_port), firewall(rule(on("/logged"), firewall_pb2.LOG))
        names = [f"site{number}.test" for number in range(1, EDGE_ZONES + 1)]
        zones = [scopes.zone(name, entries=scopes.proxied(name, origin) | logging) for name in names]
        edge.push(scopes.platform(allowed=[f"{LOOPBACK}/32"]), scopes.organization(), *zones)
        yield edge


def measure_edge(folder):
    bookmark, totals = events_pb2.Collect(), {}

    def send(counts, path, zones):
        """It stands in for the collector meanwhile."""
        rings, load = [], start_load(folder, edge.http[1], path, zones, 1)
        while load.poll() is None:
            time.sleep(COLLECT_SECONDS)
            collected = worker.call(collect=bookmark).collected
            bookmark.run, bookmark.positions[:] = collected.run, collected.positions
            rings += collected.records
        report = load.communicate()[0]
        assert not re.search("Non-2xx|Socket errors", report), report
        requests = int(re.search(r"(\d+) requests in", report)[1])
        counts.update(requests=requests, events=len(events_pb2.Records.FromString(b"".join(rings)).events))
        return requests

    loads = {"no rule matches": ("/plain", EDGE_ZONES), "logged": ("/logged", EDGE_ZONES)}
    loads |= {"one zone, no rule matches": ("/plain", 1), "one zone, a logged flood": ("/logged", 1)}
    with logging_edge(folder) as edge, edge.connect() as worker:
        contenders = {
            name: partial(microseconds_each, edge.pid, partial(send, totals.setdefault(name, Counter()), *load))
            for name, load in loads.items()
        }
        costs = by_turns(contenders)
    print(f"The edge's CPU time for a browser's proxied request, over {EDGE_ZONES} zones or in one")
    for name, cost in costs.items():
        print(f"  {name}: {cost:.2f} µs; {totals[name]['events']:,} events of {totals[name]['requests']:,} requests")


def measure_collector(folder):
    with three_edges() as stack:
        for number in range(1, STACK_ZONES + 1):
            zone = stack.add_zone(f"site{number}.test", wait=0)
            stack.add_record(zone, "@", LOOPBACK, proxied=True, wait=0)
            rules = {"rules": [{"expression": on("/blocked"), "action": "block"}]}
            stack.api("PUT", f"/zones/{zone['id']}/rulesets/phases/http_request_firewall_custom/entrypoint", rules)

        def cpu():
            return {name: cpu_seconds(stack.pids[name]) for name in ("push", "postgres")}

        def stored():
            time.sleep(1)
            [(events, verdicts, dropped)] = stack.sql(
                "SELECT (SELECT count(*) FROM firewall_securityevent), sum(verdicts), sum(dropped) FROM firewall_tally"
            )
            return verdicts and verdicts >= sent and verdicts - dropped == events and events

        before = cpu()
        report = start_load(folder, stack.edges[0].http_port, "/blocked", STACK_ZONES, 10).communicate()[0]
        sent = int(re.search(r"(\d+) requests in", report)[1])
        events = wait_for(stored, "every verdict to be an event or counted as dropped")
        spent = {name: seconds - before[name] for name, seconds in cpu().items()}
    print(f"Collecting {events:,} events of {sent:,} blocked requests in {STACK_ZONES} zones")
    for name, seconds in spent.items():
        print(f"  {name}: {seconds / events * 1e6:.0f} µs each, or {events / seconds:,.0f} a second on one core")


def main():
    with tempfile.TemporaryDirectory() as folder:
        measure_edge(Path(folder))
        measure_collector(Path(folder))


if __name__ == "__main__":
    main()
