"""More edges and push workers than `selvedge up` starts, and the timing of a worker's loss."""

import os
import signal
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import django

from selvedge_deploy.processes import Child, stop_together
from selvedge_deploy.programs import edge_binary
from tests.bench.control_plane import next_address
from tests.edge.harness import LOOPBACK, free_port
from tests.support.stack import Edge, outside_environment
from tests.support.waiting import wait_for

LOOK_SECONDS = 0.05
_SHARES = "SELECT count(*) FROM fleet_edge WHERE link_is_up AND lease_ends_on > now() GROUP BY lease_holder"


class Reinforcements(ExitStack):
    """Processes that run beside a stack until the end of `with`."""

    def __init__(self, stack):
        super().__init__()
        self.stack, self.folder = stack, stack.data_dir.parent
        self.edges, self.workers = [], []
        self.callback(stop_together, self.edges)
        self.callback(stop_together, self.workers)
        os.environ.update(stack.environment)
        django.setup()

    def add_edges(self, count):
        """Enrols them and starts them with empty stores. They join `stack.edges`."""
        from selvedge.changes.actors import SYSTEM
        from selvedge.changes.recording import changing
        from selvedge.changes.scopes import PLATFORM
        from selvedge.fleet.actions import set_edge
        from selvedge.tls.edge_files import write_identity

        with changing(PLATFORM, actor=SYSTEM):
            for _ in range(count):
                name = f"edge-{len(self.stack.edges) + 1}"
                addresses = {kind: f"{LOOPBACK}:{free_port()}" for kind in ("dns", "http", "https", "control")}
                # Without an address nobody probes it. A whole fleet's probes would fill this one machine's cores.
                edge = set_edge(name, addresses["control"], [], actor=SYSTEM)
                self._start_edge(name, addresses, write_identity(edge, self.folder / "identities", actor=SYSTEM))
                self.stack.edges.append(Edge({"name": name, **addresses}, self.stack.info["ca"]))

    def _start_edge(self, name, addresses, identity):
        files = {"store": self.folder / name, "ca": identity.ca, "cert": identity.certificate, "key": identity.key}
        flags = {"name": name, "cores": "1", "resolver": self.stack.resolver.address, **addresses, **files}
        command = [edge_binary(), *(word for flag, value in flags.items() for word in (f"--{flag}", value))]
        log = self.folder / f"{name}.log"
        self.edges.append(Child(name, command, log, outside_environment(), orphan_signal=signal.SIGTERM))
        self.edges[-1].start()

    def add_workers(self, count):
        """Returns once the edges are shared among all."""
        arguments = Path(f"/proc/{self.stack.pids['push']}/cmdline").read_text().rstrip("\0").split("\0")[1:]
        for _ in range(count):
            name = f"push-{len(self.workers) + 2}"
            self.workers.append(Child(name, [sys.executable, *arguments], self.folder / f"{name}.log", os.environ))
            self.workers[-1].start()
        self.wait_until_shared()

    def wait_until_shared(self):
        def is_shared():
            time.sleep(0.2)
            shares = [count for (count,) in self.stack.sql(_SHARES)]
            is_even = len(shares) == len(self.workers) + 1 and max(shares) < edges / len(shares) + 1
            return is_even and sum(shares) == edges

        edges = len(self.stack.edges)
        wait_for(is_shared, "the workers to share the edges", seconds=300)

    def time_loss(self, path, name):
        """Seconds from killing a worker just after it has renewed its leases until all edges serve a later change."""
        lost = self.workers.pop()
        # The newest worker has had the fewest turns.
        turns = "SELECT min(turn) FROM fleet_pushworker WHERE present_until > now()"
        before = self.stack.sql(turns)
        wait_for(lambda: self.stack.sql(turns) != before, "a renewal")
        began, address = time.perf_counter(), next_address()
        os.kill(lost.pid, signal.SIGKILL)
        self.stack.call("PATCH", path, {"content": address}, wait=0)
        for edge in self.stack.edges:
            wait_for(lambda edge=edge: edge.values(name) == {address} or time.sleep(LOOK_SECONDS), edge.name)
        seconds = time.perf_counter() - began
        lost.reap()
        self.wait_until_shared()
        return seconds
