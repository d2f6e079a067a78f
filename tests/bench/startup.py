"""How soon a full edge serves after starting, in how much memory, and how long a huge update holds up small ones."""

import socket
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import dns.message
import dns.rcode

from selvedge.contract import edge_pb2 as pb
from tests.bench.dns_zones import Population
from tests.bench.measure import memory_megabytes
from tests.edge.harness import Edge, framed
from tests.edge.scopes import zone

STARTS = 5
CORES = 2


def has_answer(edge, query):
    with socket.socket(type=socket.SOCK_DGRAM) as client, suppress(ConnectionRefusedError):
        client.settimeout(10)
        client.connect(edge.dns)
        client.send(query)
        return client.recv(512)[3] == dns.rcode.NOERROR
    return False


def time_start(edge, name):
    """Seconds until the first answer, and until workers are taken, which is after the store has been checked."""
    query = dns.message.make_query(name, "A").to_wire()
    edge.stop()
    began = time.perf_counter()
    edge.process.start()
    while not has_answer(edge, query):
        time.sleep(0.001)
    serving = time.perf_counter() - began
    edge.inventory()
    return serving, time.perf_counter() - began


def measure_start(edge):
    population = Population(10_000, 10)
    population.push_to(edge)
    starts = [time_start(edge, population.hosts[0].name) for _ in range(STARTS)]
    serving, checked = (statistics.median(seconds) * 1000 for seconds in zip(*starts, strict=True))
    for host in population.hosts:
        assert has_answer(edge, dns.message.make_query(host.name, "A").to_wire())
    print(
        f"Start with 10,000 zones of 10 names, {CORES} cores: serving after {serving:.0f} ms, "
        f"store checked after {checked:.0f} ms, {memory_megabytes(edge.pid):.0f} MB once every name has been asked for",
        flush=True,
    )


def measure_hold_up(edge):
    [(apex, records)] = Population(1, 100_000).zones.items()
    request = framed(updates=pb.Updates(updates=[zone(apex, records).whole()]))
    small = zone("small.test", "www A 192.0.2.1").whole()

    def send_huge():
        with edge.connect() as worker:
            worker.socket.sendall(request)
            return worker.receive().results.results[0].outcome

    for occasion in ("Adding", "Replacing"):
        waits = []
        with edge.connect() as worker, ThreadPoolExecutor() as pool:
            huge = pool.submit(send_huge)
            while not huge.done():
                began = time.perf_counter()
                worker.offer(small)
                waits.append(time.perf_counter() - began)
        assert huge.result() == pb.Result.APPLIED
        print(f"{occasion} a zone of 100,000 names holds other updates up for {max(waits) * 1000:.0f} ms", flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder, Edge(folder, cores=CORES) as edge:
        measure_start(edge)
        measure_hold_up(edge)


if __name__ == "__main__":
    main()
