"""Traffic and writes that go on while faults come and go, and the verdict on them."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from tests.faults.faults import AT_AN_EDGE
from tests.faults.visitors import Visitor
from tests.faults.writer import Writer
from tests.support.waiting import PATIENCE_SECONDS, wait_for

WRITE_PAUSE_SECONDS = 0.1
# Of the writer and of each visitor, while a round's faults hold.
WRITES, REQUESTS = 2, 15
MENDING_SECONDS = 2 * PATIENCE_SECONDS


class Trial:
    """The seed fixes the faults and their order. The last edge is never touched."""

    def __init__(self, site, seed, visitors_pause):
        self.site, self.chance = site, random.Random(seed)
        self.writer = Writer(site, seed)
        self.visitors = {edge: Visitor(site, edge, f"{seed} {edge.name}") for edge in site.edges}
        self.afterwards = []
        *self._victims, self.witness = site.edges
        self._visitors_pause = visitors_pause
        self._decks = {}

    @contextmanager
    def busy(self):
        stop = threading.Event()
        with ThreadPoolExecutor(1 + len(self.visitors)) as pool:
            try:
                with ExitStack() as not_yet_serving:
                    for edge in self.site.edges:
                        not_yet_serving.enter_context(edge.harmed())
                    self._runs = [pool.submit(self.writer.run, stop, WRITE_PAUSE_SECONDS)]
                    self._runs += [pool.submit(each.run, stop, self._visitors_pause) for each in self.visitors.values()]
                    self._wait_until_whole()
                yield
            finally:
                stop.set()
        for run in self._runs:
            run.result()

    def plan_round(self, at_the_control_plane):
        """A fault for each of two edges, and two in the control plane. Each kind comes once before any comes again."""
        plan = []
        for edge in self._victims:
            name = self._draw(AT_AN_EDGE)
            plan.append((f"{edge.name}: {name}", AT_AN_EDGE[name], edge))
        for faults in at_the_control_plane:
            name = self._draw(faults)
            plan.append((name, faults[name], None))
        return plan

    def _draw(self, faults):
        deck = self._decks.setdefault(tuple(faults), [])
        if not deck:
            deck += self.chance.sample(list(faults), len(faults))
        return deck.pop()

    def suffer(self, plan):
        """The faults begin in order and all hold together. The edges' come first, since they watch receipts."""
        with ExitStack() as faults:
            for _, fault, edge in plan:
                faults.enter_context(fault(self, edge))
            self._carry_on()
        self._wait_until_whole()
        while self.afterwards:
            assert self.afterwards.pop()()
        self.judge_the_traffic()

    @contextmanager
    def harming(self, edge):
        """Its visitors' failures are excused until it has recovered."""
        with edge.harmed():
            yield
            self._wait_until_serving(edge)

    def _wait_for(self, condition, what):
        def holds():
            for run in self._runs:
                if run.done():
                    run.result()
            return condition()

        wait_for(holds, what, seconds=MENDING_SECONDS, pause=0.05)

    def _carry_on(self):
        spared = [visitor.tally for edge, visitor in self.visitors.items() if edge.harms % 2 == 0]
        goals = [(tally, tally.total() + REQUESTS) for tally in spared]
        # Otherwise a write waits 20 seconds for it.
        if self.site.processes["postgres"].is_running:
            goals.append((self.writer.tally, self.writer.tally.total() + WRITES))
        self._wait_for(lambda: self._failures() or all(tally.total() >= goal for tally, goal in goals), "traffic")

    def _wait_until_serving(self, edge):
        visitor = self.visitors[edge]
        visitor.good_in_a_row = 0

        def is_serving():
            self.site.revive()
            return visitor.good_in_a_row >= REQUESTS

        self._wait_for(is_serving, f"{edge.name} to serve")

    def _wait_until_whole(self):
        writes = self.writer.tally.total()

        def is_live():
            self.site.revive()
            return self.writer.tally.total() > writes + 1 and self.writer.last_receipt == "3/3"

        self._wait_for(is_live, "a change to reach every edge")
        for edge in self.site.edges:
            if edge.harms % 2:
                self._wait_until_serving(edge)
        assert [name for name, process in self.site.processes.items() if not process.is_running] == []

    def _failures(self):
        return [failure for visitor in self.visitors.values() for failure in visitor.failures]

    def judge_the_traffic(self):
        assert not self._failures(), f"unharmed edges failed requests: {self._failures()[:10]}"
        assert not self.writer.broken_promises, self.writer.broken_promises[:10]

    @property
    def requests(self):
        return sum((visitor.tally for visitor in self.visitors.values()), Counter())
