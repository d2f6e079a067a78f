"""Several push workers share the fleet."""

from pathlib import Path

import pytest

from selvedge_deploy.processes import Child
from tests.support.stack import outside_environment
from tests.support.waiting import wait_for

SHARES = """
    SELECT count(*) FROM fleet_edge WHERE link_is_up AND lease_ends_on > now() GROUP BY lease_holder ORDER BY 1
"""


@pytest.fixture
def second_worker(stack, tmp_path):
    command = Path(f"/proc/{stack.pids['push']}/cmdline").read_text().rstrip("\0").split("\0")
    worker = Child("the second push worker", command, tmp_path / "push.log", outside_environment() | stack.environment)
    worker.start()
    yield worker
    worker.stop()
    wait_for(lambda: stack.sql(SHARES) == [(3,)], "one worker to hold all")
    stack.wait_until_whole()


def test_a_frozen_workers_edges_go_to_the_other_and_it_gets_a_share_again_when_it_wakes(stack, second_worker):
    def change_reaches_all(name, address):
        saved = stack.add_record(zone, name, address)
        wait_for(lambda: set(stack.edge_states(saved).values()) == {"serving"}, "the receipt")
        wait_for(lambda: stack.change(saved)["live_after_ms"] is not None, "the time of its arrival")
        assert stack.answers(f"{name}.{zone['name']}") == [{address}] * 3

    zone = stack.add_zone()
    second_worker.wait_until(lambda: stack.sql(SHARES) == [(1,), (2,)])
    change_reaches_all("shared", "198.51.100.1")
    with stack.frozen("push"):
        change_reaches_all("frozen", "198.51.100.2")
    wait_for(lambda: stack.sql(SHARES) == [(1,), (2,)], "the edges to be shared again")
    change_reaches_all("woken", "198.51.100.3")
