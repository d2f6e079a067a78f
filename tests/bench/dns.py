"""CPU time for each DNS answer, beside NSD's and Knot's."""

import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tests.bench.dns_zones import Population
from tests.bench.measure import by_turns, microseconds_each, on_load_cpu, on_server_cpu, print_ratio
from tests.edge.harness import LOOPBACK, Edge
from tests.edge.peers import knot, nsd
from tests.edge.scopes import zone

QUERIES = 200_000
ROUNDS = 5
CHANGES_PER_SECOND = 10


def send_load(client, port, cases):
    return int(subprocess.run([*on_load_cpu(), client, str(port), cases], check=True, stdout=subprocess.PIPE).stdout)


@contextmanager
def changing(edge):
    """Each change empties the servers' memos."""
    is_over = threading.Event()

    def change():
        with edge.connect() as worker:
            while not is_over.wait(1 / CHANGES_PER_SECOND):
                worker.offer(zone("busy.test"))

    with ThreadPoolExecutor() as pool:
        changes = pool.submit(change)
        try:
            yield
        finally:
            is_over.set()
        changes.result()


def compare(title, population, folder, client):
    folder.mkdir()
    cases = folder / "cases"
    with (
        Edge(folder, prefix=on_server_cpu(), addresses=[LOOPBACK]) as edge,
        nsd(folder / "nsd", population.zones, on_server_cpu()) as first,
        knot(folder / "knot", population.zones, on_server_cpu()) as second,
    ):
        population.push_to(edge)
        servers = {
            "Selvedge": (edge.pid, edge.dns[1]),
            "NSD": (first.pid, first.port),
            "Knot": (second.pid, second.port),
        }
        contenders = {
            name: partial(microseconds_each, pid, partial(send_load, client, port, cases))
            for name, (pid, port) in servers.items()
        }
        for spread, skewed in {"all names equally popular": False, "popularity by Zipf's law": True}.items():
            cases.write_bytes(population.cases(QUERIES, skewed=skewed))
            print_ratio(f"DNS, {title}, {spread}", by_turns(contenders, ROUNDS))
        with changing(edge):
            work = f"DNS, {title}, {spread}, the edge alone taking {CHANGES_PER_SECOND} changes a second"
            print_ratio(work, by_turns(contenders, ROUNDS))


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        client = folder / "dns_load"
        subprocess.run(["cc", "-O2", "-o", client, Path(__file__).with_name("dns_load.c")], check=True)
        compare("one zone of 10,000 names", Population(1, 10_000), folder / "one", client)
        compare("10,000 zones of 10 names", Population(10_000, 10), folder / "many", client)


if __name__ == "__main__":
    main()
