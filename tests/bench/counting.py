"""The share of a server's instructions that counting takes, by Valgrind's callgrind. The kernel's are not among them.

Counting is all that runs in and below three functions. The few instructions that note a request's times and bytes lie
elsewhere, and are taken for the rest. The edge's clock is slowed, though by less than Valgrind slows its work.
"""

import os
import re
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.bench.events import start_load
from tests.bench.measure import on_load_cpu
from tests.bench.proxy import BODY, nginx
from tests.edge import scopes
from tests.edge.harness import LOOPBACK, Edge
from tests.edge.metered_site import Collector
from tests.support.geoip import place, write_geoip
from tests.support.waiting import wait_for

GOAL_PERCENT = 3
ZONES = 500
SLOWDOWN = 10
# Just over one of the edge's periods of two seconds.
SECONDS = 2 * SLOWDOWN + 1
COUNTING = ("accounting_find_privacy", "accounting_end", "end_period")
LOADS = {
    "proxied, one zone": ("/catalog/linen", 1),
    "cache hits, one zone": ("/images/logo.png", 1),
    f"proxied, {ZONES} zones": ("/catalog/linen", ZONES),
    f"cache hits, {ZONES} zones": ("/images/logo.png", ZONES),
}


def under_callgrind(folder):
    """A command prefix. A child's count starts as it enters its sandbox, which is when it begins to serve."""
    library, source = folder / "under_valgrind.so", Path(__file__).with_name("under_valgrind.c")
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", f"-DSLOWDOWN={SLOWDOWN}", "-o", library, source], check=True)
    options = ["--quiet", "--vgdb=no", "--compress-strings=no", "--zero-before=seccomp_load"]
    return [
        "env",
        f"LD_PRELOAD={library}",
        "valgrind",
        "--tool=callgrind",
        *options,
        f"--callgrind-out-file={folder}/%p",
    ]


@contextmanager
def profiled_edge(folder):
    countries = write_geoip(folder / "countries.mmdb", {"127.0.0.0/8": place("PT", "EU")})
    flags = [f"--geoip={countries}", "--cache-disk=0"]
    with (
        nginx(folder / "origin", on_load_cpu(), f"expires 1d; return 200 {BODY};") as (_, origin_port),
        Edge(folder, flags=flags, prefix=under_callgrind(folder), addresses=[LOOPBACK], has_https=False) as edge,
    ):
        names = [f"site{number}.test" for number in range(1, ZONES + 1)]
        origin = scopes.origin(LOOPBACK, origin_port)
        zones = [scopes.zone(name, entries=scopes.proxied(name, origin)) for name in names]
        edge.push(scopes.platform(allowed=[f"{LOOPBACK}/32"]), scopes.organization(), *zones)
        yield edge


def take_profile(edge):
    """Callgrind writes it as the server ends, and the supervisor starts another."""
    server = edge.children()["server-0"]
    os.kill(server, signal.SIGTERM)
    wait_for(lambda: edge.children().get("server-0", server) != server)
    assert edge.ask("nowhere.test")
    return (edge.folder / str(server)).read_text()


def instructions_below(profile, function):
    calls = re.findall(rf"^cfn={function}(?:\.\S+)?\ncalls=.*\n\S+ (\d+)$", profile, re.MULTILINE)
    assert calls, f"{function} is not in the profile"
    return sum(map(int, calls))


def send(edge, path, zones, seconds):
    report = start_load(edge.folder, edge.http[1], path, zones, seconds).communicate()[0]
    assert "Non-2xx" not in report, report
    return int(re.search(r"(\d+) requests in", report)[1])


def main():
    print(f"Goal: counting adds under {GOAL_PERCENT}% to a server's instructions")
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        with profiled_edge(Path(name)) as edge:
            collector = Collector(edge)
            send(edge, *LOADS[f"cache hits, {ZONES} zones"], seconds=5)
            take_profile(edge)
            for title, load in LOADS.items():
                collector.collect().Clear()
                requests = send(edge, *load, SECONDS)
                collector.wait_for_requests(1)
                profile = take_profile(edge)
                counting = sum(instructions_below(profile, function) for function in COUNTING)
                rest = int(re.search(r"^totals: (\d+)", profile, re.MULTILINE)[1]) - counting
                print(
                    f"  {title}: {counting / requests:,.0f} added to {rest / requests:,.0f} for each request, or "
                    f"{counting / rest:.1%}, at {requests / SECONDS * SLOWDOWN:,.0f} requests a second by its clock",
                    flush=True,
                )


if __name__ == "__main__":
    main()
