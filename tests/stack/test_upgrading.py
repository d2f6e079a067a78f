"""`selvedge up` upgrades its edges while they serve."""

import os
import signal

from selvedge_deploy.demo import HOST
from tests.support.stack import is_alive
from tests.support.waiting import wait_for


def test_stack_replaces_its_edges_on_a_signal_and_says_so(stack):
    def pids():
        return {edge["pid"] for edge in stack.info["edges"]}

    def serve_until_replaced():
        assert [edge.fetch(HOST)[0] for edge in stack.edges] == [200] * len(stack.edges)
        return not pids() & before

    before = pids()
    os.kill(stack.pids["stack"], signal.SIGUSR2)
    wait_for(serve_until_replaced, "new edges", pause=0.1)
    assert all(map(is_alive, pids()))
    stack.wait_until_whole()
    zone = stack.add_zone()
    stack.add_record(zone, "new", "192.0.2.1")
    assert all(edge.values(f"new.{zone['name']}", "A") == {"192.0.2.1"} for edge in stack.edges)
