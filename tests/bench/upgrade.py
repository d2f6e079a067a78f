"""Failed requests while an edge under load is upgraded again and again, with other numbers of cores too."""

import argparse
import re
import signal
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle, islice

from selvedge_deploy.takeovers import Takeovers
from tests.bench.proxy import HOST
from tests.bench.tls_servers import tls_servers
from tests.edge.harness import LOOPBACK
from tests.support.waiting import wait_for

CORES = (2, 2, 1, 3, 1)
QUERIES_PER_SECOND = 10_000


def count_of(pattern, report):
    return sum(map(int, re.findall(pattern, report)))


def wrk(edge, *fields):
    def tally(report):
        errors = count_of(r"(?:connect|read|write|timeout) (\d+)", report) + count_of(r"3xx responses: (\d+)", report)
        return count_of(r"(\d+) requests in", report), errors

    command = ["wrk", "--threads=1", "--connections=32", "--duration=1h", "--timeout=10s"]
    command += [f"--header={field}" for field in (f"Host: {HOST}", *fields)]
    return [*command, f"http://{LOOPBACK}:{edge.http[1]}/"], tally


def dnsperf(edge, names):
    def tally(report):
        return count_of(r"Queries completed:\s+(\d+)", report), count_of(r"Queries lost:\s+(\d+)", report)

    command = ["dnsperf", "-s", LOOPBACK, "-p", str(edge.dns[1]), "-d", names, "-c", "16", "-l", "3600"]
    return [*command, "-Q", str(QUERIES_PER_SECOND)], tally


def curl(edge, ca_file, version):
    """Unlike h2load, it follows GOAWAY to a new connection, as browsers do. It reports on standard error."""

    def tally(report):
        outcomes = re.findall(r"^outcome (.*)\n", report, re.MULTILINE)
        return len(outcomes), len(outcomes) - outcomes.count(f"200 {version} 0")

    command = ["curl", "--silent", "--noproxy", "*", f"--http{version}", "--parallel", "--parallel-max", "16"]
    command += ["--cacert", ca_file, "--connect-to", f"::{LOOPBACK}:{edge.https[1]}", "--output", "/dev/null"]
    command += ["--write-out", "%{stderr}outcome %{http_code} %{http_version} %{exitcode}\n"]
    return [*command, f"https://{HOST}/?[1-100000000]"], tally


def upgrade(edge, takeovers, cores):
    """Returns how long that took, and then how long the predecessor did."""
    began = time.monotonic()
    takeovers.replace(edge.process, [*edge.process.command, f"--cores={cores}"])
    taken_over = time.monotonic()
    wait_for(lambda: takeovers.tend() or not takeovers.leaving, "the predecessor to drain")
    return taken_over - began, time.monotonic() - taken_over


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--upgrades", type=int, default=20)
    upgrades = parser.parse_args().upgrades
    print("Goal: no request fails")
    with (
        tls_servers() as servers,
        closing(Takeovers()) as takeovers,
        servers.whole_edge([servers.authority.issue(HOST)]) as edge,
        ThreadPoolExecutor(5) as readers,
    ):
        names = servers.folder / "names"
        names.write_text(f"{HOST} A\n")
        loads = {
            "DNS by UDP": dnsperf(edge, names),
            "HTTP/1.1, kept alive": wrk(edge),
            "HTTP/1.1, a connection for each": wrk(edge, "Connection: close"),
            "HTTP/1.1 over TLS": curl(edge, servers.ca_file, "1.1"),
            "HTTP/2": curl(edge, servers.ca_file, "2"),
        }
        clients = {
            title: subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
            for title, (command, _) in loads.items()
        }
        reports = {title: readers.submit(client.communicate) for title, client in clients.items()}
        try:
            times = [upgrade(edge, takeovers, cores) for cores in islice(cycle(CORES), upgrades)]
        finally:
            for client in clients.values():
                client.send_signal(signal.SIGINT)
        tallies = {title: tally(reports[title].result()[0]) for title, (_, tally) in loads.items()}

    taking, draining = map(statistics.median, zip(*times, strict=True))
    print(f"{upgrades} upgrades. Medians: {taking:.2f} s to take over, {draining:.2f} s to drain")
    for title, (count, failed) in tallies.items():
        print(f"{title}: {failed} of {count:,} failed")
    if any(failed or not count for count, failed in tallies.values()):
        sys.exit(1)


if __name__ == "__main__":
    main()
