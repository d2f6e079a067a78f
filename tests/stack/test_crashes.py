"""Nothing is lost or half applied when a part dies."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
import redis

from selvedge_deploy.demo import HOST
from selvedge_deploy.processes import Child
from tests.support.conformance import IS_THOROUGH
from tests.support.stack import CONTROL_PLANE
from tests.support.waiting import wait_for


class Ledger:
    """A zone whose names all change together, so that an edge that mixes two changes gives itself away."""

    def __init__(self, stack, size=40):
        self.stack = stack
        self.path = f"/zones/{stack.add_zone()['id']}/dns_records/batch"
        posts = [{"name": f"n{index}", "type": "TXT", "content": "0"} for index in range(size)]
        self.records = stack.api("POST", self.path, {"posts": posts})["posts"]
        self.number = 0

    def advance(self, **options):
        self.number += 1
        patches = [{"id": record["id"], "content": str(self.number)} for record in self.records]
        return self.stack.call("POST", self.path, {"patches": patches}, **options)

    def read(self, edge):
        """The number at each name, asked one after another. A name that gets no answer is left out."""
        answers = (edge.values(record["name"], "TXT") for record in self.records)
        return [int(text.strip('"')) for (text,) in (answer for answer in answers if answer is not None)]

    def is_at(self, number, edge):
        return self.read(edge) == [number] * len(self.records)

    def wait_until_live(self, saved):
        wait_for(lambda: set(self.stack.edge_states(saved).values()) == {"serving"}, "the receipt")
        assert all(self.is_at(self.number, edge) for edge in self.stack.edges)


@pytest.fixture
def ledger(stack):
    yield Ledger(stack)
    stack.wait_until_whole()


@contextmanager
def stalled_at(stack, table):
    """Hold up whoever writes to the table. Yields a function that waits until somebody does."""
    with psycopg.connect(stack.environment["SELVEDGE_DATABASE_URL"]) as connection:
        connection.execute(f"LOCK TABLE {table} IN SHARE MODE")
        blocked = "SELECT FROM pg_locks WHERE relation = %s::regclass AND NOT granted"
        yield lambda: wait_for(lambda: stack.sql(blocked, table), f"a write to {table}")


def test_a_change_survives_the_publish_worker_dying_in_its_transaction(stack, ledger):
    with stalled_at(stack, "fleet_entry") as wait_for_the_worker:
        saved = ledger.advance(wait=0)
        wait_for_the_worker()
        stack.crash("publish")
        assert stack.change(saved)["status"] == "publishing"
        assert all(ledger.is_at(0, edge) for edge in stack.edges)
    ledger.wait_until_live(saved)


def test_a_change_survives_the_push_worker_dying_between_edges(stack, ledger):
    with stack.frozen("edge-3"):
        saved = ledger.advance(wait=0)
        wait_for(lambda: ledger.is_at(1, stack.edges[0]), "the first edge")
        stack.crash("push")
        assert stack.edge_states(saved)["edge-3"] != "serving"
    ledger.wait_until_live(saved)


def test_a_receipt_survives_the_push_worker_dying_before_it_is_written(stack, ledger):
    with stalled_at(stack, "fleet_holding") as wait_for_the_worker:
        saved = ledger.advance(wait=0)
        wait_for_the_worker()
        stack.crash("push")
    ledger.wait_until_live(saved)


def test_a_change_survives_an_edge_dying_with_it_unread(stack, ledger):
    with stack.frozen("edge-2"):
        saved = ledger.advance(wait=0)
        wait_for(lambda: ledger.is_at(1, stack.edges[0]), "the first edge")
        stack.crash("edge-2")
    ledger.wait_until_live(saved)


def test_an_edge_killed_in_a_stream_of_changes_comes_back_whole_with_all_it_acknowledged(stack, ledger):
    edge, chance, enough = stack.edges[1], random.Random(1), threading.Event()
    acknowledged = [0]

    def write():
        while not enough.is_set():
            saved = ledger.advance()
            if saved.headers["Selvedge-Live"] == "3/3":
                acknowledged.append(ledger.number)
        return saved

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        try:
            for _ in range(8 if IS_THOROUGH else 1):
                target = len(acknowledged) + 2
                wait_for(lambda target=target: len(acknowledged) >= target or writing.done(), "changes to flow")
                enough.wait(chance.uniform(0, 0.1))  # so that each kill meets another step of the push
                with stack.frozen("push"):
                    promised = acknowledged[-1]
                    stack.crash(edge.name)
                    wait_for(lambda: ledger.read(edge), "the edge to answer")
                    (number,) = set(ledger.read(edge))
                    assert number >= promised
        finally:
            enough.set()
    ledger.wait_until_live(writing.result())


def test_a_change_survives_redis_being_flushed_with_its_message(stack, ledger):
    with stack.down("publish"), redis.from_url(stack.environment["SELVEDGE_REDIS_URL"]) as broker:
        saved = ledger.advance(wait=0)
        assert broker.llen("publish") > 0
        broker.flushall()
    ledger.wait_until_live(saved)


def test_a_change_saved_while_redis_is_down_goes_live_when_it_is_back(stack, ledger):
    with stack.down("redis"):
        saved = ledger.advance(wait=0)
    ledger.wait_until_live(saved)


def test_everything_carries_on_after_postgres_is_killed(stack, ledger):
    others = {name: pid for name, pid in stack.pids.items() if name != "postgres"}
    with stack.down("postgres"):
        assert all(ledger.is_at(0, edge) for edge in stack.edges)
    stack.wait_until_whole()
    ledger.wait_until_live(ledger.advance())
    assert others.items() <= stack.pids.items()


def test_an_edge_starts_and_serves_with_the_control_plane_down(stack, ledger, tmp_path):
    edge = stack.edges[0]
    command = Path(f"/proc/{stack.pids[edge.name]}/cmdline").read_text().rstrip("\0").split("\0")
    by_hand = Child(edge.name, command, tmp_path / "edge.log")
    with stack.down(*CONTROL_PLANE, "redis", edge.name):
        by_hand.start()
        try:
            by_hand.wait_until(lambda: ledger.read(edge))
            assert ledger.is_at(0, edge)
            assert edge.fetch(HOST)[0] == 200
        finally:
            by_hand.stop()


@pytest.mark.parametrize("damage", ["removed", "truncated"])
def test_an_edge_that_lost_its_store_is_filled_again(stack, ledger, damage):
    edge = stack.edges[2]
    store = stack.data_dir / "edges" / edge.name
    with stack.down(edge.name):
        for path in filter(Path.is_file, store.iterdir()):
            if damage == "removed":
                path.unlink()
            else:
                path.write_bytes(path.read_bytes()[:10_000])
    wait_for(lambda: edge.values(ledger.records[0]["name"], "TXT") and edge.values(HOST), "the edge to be filled")
    assert ledger.is_at(0, edge)
    assert edge.fetch(HOST)[0] == 200


def test_stack_json_follows_a_restarted_edge(stack):
    before = stack.info["edges"][0]["pid"]
    stack.crash("edge-1")
    wait_for(lambda: stack.info["edges"][0]["pid"] == stack.pids["edge-1"] != before, "stack.json")
    stack.wait_until_whole()
    assert b"edge-1" in Path(f"/proc/{stack.info['edges'][0]['pid']}/cmdline").read_bytes()
