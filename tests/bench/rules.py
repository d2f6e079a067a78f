"""What custom rules add to the CPU time of a proxied request, and the most that hostile ones can cost."""

import random
import re
import resource
import statistics
import subprocess
import tempfile
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from ipaddress import IPv4Address
from itertools import pairwise
from pathlib import Path
from uuid import uuid4

from selvedge.contract import events_pb2
from selvedge.rules.language import NamedList, compile_expression
from tests.bench.custom_rules import RULES
from tests.bench.hostile_rules import CASES, HARD_TO_LOAD
from tests.bench.measure import figures_by_turns, microseconds_each, on_load_cpu, on_server_cpu, ratio_quartiles
from tests.bench.owasp_requests import browsing
from tests.bench.proxy import BODY, CONNECTIONS, HOST, nginx
from tests.edge import firewall_scopes, scopes
from tests.edge.firewall_scopes import FIREWALL_KEY, address_list, firewall, rule
from tests.edge.harness import LOOPBACK, Edge
from tests.support.geoip import place, write_geoip

ROUNDS = 60
ROUND_SECONDS = 0.25
SIZES = (1200, 12_000, 120_000)
# Each request in the file ends with a NUL.
WRK_SCRIPT = """
local requests, sent = {}, 0
function init(arguments)
  for text in io.open(arguments[1]):read("*a"):gmatch("(%Z+)%z") do requests[#requests + 1] = text end
end
function request()
  sent = sent % #requests + 1
  return requests[sent]
end
"""


def made_by(make_request, count):
    chance = random.Random(1)
    return [make_request(chance) for _ in range(count)]


def send_for_a_time(port, script, load):
    # wrk takes only whole seconds, but also reports when it is interrupted.
    command = ["timeout", "--signal=INT", "--preserve-status", str(ROUND_SECONDS)]
    command += ["wrk", "--threads=1", f"--connections={CONNECTIONS}", "--duration=1s", f"--script={script}"]
    command += [f"http://{LOOPBACK}:{port}/", "--", load]
    report = subprocess.run([*on_load_cpu(), *command], check=True, capture_output=True, text=True).stdout
    assert not re.search("Non-2xx|Socket errors", report), report
    return int(re.search(r"(\d+) requests in", report)[1])


def addresses(count, parity):
    """Those of the other parity fall between them."""
    return [IPv4Address(10 << 24 | number << 1 | parity) for number in random.Random(1).sample(range(1 << 23), count)]


def organization():
    scope = scopes.organization()
    scope.entries |= address_list("banned", *addresses(100_000, 0)) | address_list("proxies", *addresses(100, 0))
    scope.entries |= address_list("office", "10.1.0.0/24")
    return scope


def forwarded(visitors, chance):
    return browsing(chance).replace(b"\r\n", f"\r\nX-Forwarded-For: {visitors.pop()}\r\n".encode(), 1)


def status_of(edge, path):
    with closing(HTTPConnection(*edge.http)) as connection:
        connection.request("GET", path, headers={"Host": HOST, "User-Agent": "Mozilla/5.0", "Accept": "*/*"})
        return connection.getresponse().status


def compare(edge, site, requests, firewalls):
    """One process serves them all, by turns."""
    script, load = edge.folder / "replay.lua", edge.folder / "requests"
    script.write_text(WRK_SCRIPT)
    load.write_bytes(b"".join(request + b"\0" for request in requests))

    def cost(entries):
        edge.push(site.delta({FIREWALL_KEY: None} | entries))
        assert (status_of(edge, "/"), status_of(edge, "/xmlrpc.php")) == (200, 403 if entries else 200)
        return microseconds_each(edge.pid, partial(send_for_a_time, edge.http[1], script, load))

    costs = figures_by_turns({name: partial(cost, entries) for name, entries in firewalls.items()}, ROUNDS)
    (first, baseline), *others = costs.items()
    print(f"A browser's GET with {first}: {statistics.median(baseline):.2f} µs", flush=True)
    for name, figures in others:
        low, middle, high = (ratio - 1 for ratio in ratio_quartiles(figures, baseline))
        print(f"  with {name}: {middle:+.1%} (quartiles {low:+.1%} and {high:+.1%})", flush=True)


def measure_ordinary_rules(folder):
    assert len(set(RULES)) == 100, len(set(RULES))
    geoip = write_geoip(folder / "places.mmdb", {"127.0.0.0/8": place("DE", "EU") | {"autonomous_system_number": 3320}})
    probe = rule('http.request.uri.path eq "/xmlrpc.php"')
    with (
        nginx(folder / "origin", on_load_cpu(), f"return 200 {BODY};") as (_, origin_port),
        Edge(folder, prefix=on_server_cpu(), addresses=[LOOPBACK], flags=["--geoip", geoip]) as edge,
    ):
        site = scopes.zone("site.test", entries=scopes.proxied(HOST, scopes.origin(LOOPBACK, origin_port)))
        edge.push(scopes.platform(allowed=[f"{LOOPBACK}/32"]), organization(), site)
        firewalls = {"no firewall": {}, "1 rule": firewall(probe), "100 rules": firewall(*map(rule, RULES))}
        compare(edge, site, made_by(browsing, 1000), firewalls)

        firewalls = {
            f"a list of {size}": firewall(probe, rule(f"ip.src in ${name}"), trusted_proxies=[LOOPBACK])
            for name, size in (("proxies", "100"), ("banned", "100,000"))
        }
        compare(edge, site, made_by(partial(forwarded, addresses(10_000, 1)), 10_000), firewalls)


def try_out(rules, visits):
    """The CPU seconds of `selvedge-edge try`, and its report."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    report = firewall_scopes.trial(rules, *visits)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert not report.HasField("refusal"), report.refusal
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, report


def judging_cost(rules, body):
    """Milliseconds for each request, and whether the work budget ended it."""
    visit = firewall_scopes.visit("/", ("Content-Type", "application/x-www-form-urlencoded"), body=body.encode())
    loading, report = try_out(rules, [visit])
    count = 1
    while (spent := try_out(rules, [visit] * (1 + count))[0] - loading) < 0.1 and count * len(body) < 4_000_000:
        count *= 4
    sources = [verdict.source for verdict in report.outcomes[0].verdicts]
    assert sources in ([], [events_pb2.Verdict.WORK_BUDGET])
    return spent / count * 1000, bool(sources)


def hostile_rule(text):
    """Any list that it names is one of AS numbers."""
    blocking = rule("true")
    blocking.expression.CopyFrom(compile_expression(text, find_list=lambda _: NamedList(uuid4(), "asn")).message)
    return blocking


def measure_hostile_rules():
    for title, (texts, make_body) in CASES.items():
        rules = firewall(*map(hostile_rule, texts))
        costs = [judging_cost(rules, make_body(size)) for size in SIZES]
        listed = ", ".join(
            f"{size / 1000:g} KB {spent:.2f} ms{' (budget spent)' * is_cut}"
            for size, (spent, is_cut) in zip(SIZES, costs, strict=True)
        )
        growth = " and ".join(f"{larger / smaller:.1f}" for (smaller, _), (larger, _) in pairwise(costs))
        print(f"Hostile rules, {title}: {listed}; {growth} times the CPU", flush=True)
    for title, texts in HARD_TO_LOAD.items():
        seconds, _ = try_out(firewall(*map(rule, texts)), [])
        print(f"Loading {title}: {seconds * 1000:.0f} ms", flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        measure_ordinary_rules(Path(folder))
    measure_hostile_rules()


if __name__ == "__main__":
    main()
