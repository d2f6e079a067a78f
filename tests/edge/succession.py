"""Upgrading an edge of the harness."""

import subprocess
from contextlib import closing, contextmanager

import pytest

from selvedge_deploy.errors import StackError
from selvedge_deploy.takeovers import Takeovers
from tests.edge.harness import Edge
from tests.support.waiting import wait_for


class Upgrades:
    def __init__(self, edge, takeovers):
        self.edge, self.takeovers = edge, takeovers

    def succeed(self, *flags):
        """Returns the predecessor, once its servers take nothing new."""
        servers = [pid for name, pid in self.edge.children().items() if name.startswith("server-")]
        self.takeovers.replace(self.edge.process, [*self.edge.process.command, *flags])
        wait_for(lambda: not listening_among(servers), "the old servers to drain")
        return self.takeovers.leaving[-1]

    def fail(self, *flags):
        """Returns what the successor said."""
        before = self.edge.pid, len(self.edge.log)
        with pytest.raises(StackError):
            self.takeovers.replace(self.edge.process, [*self.edge.process.command, *flags])
        assert self.edge.pid == before[0]
        return self.edge.log[before[1] :]


def listening_among(pids):
    listing = subprocess.run(["ss", "-Hltnp"], capture_output=True, text=True, check=True).stdout
    return [pid for pid in pids if f"pid={pid}," in listing]


def exit_status_of(child):
    wait_for(lambda: not child.is_running, "the edge to end")
    return child.reap()


@contextmanager
def upgradable(folder, **options):
    with closing(Takeovers()) as takeovers, Edge(folder, **options) as edge:
        yield Upgrades(edge, takeovers)
