"""Steady traffic to one edge. Nothing is asked twice, so every lost packet or dropped connection is a failure."""

import random
from collections import Counter

from tests.faults.edges import FAILURES, REPLY_SECONDS
from tests.faults.site import HOST, page

REQUESTS_PER_CONNECTION = 20
# More than fit the edge's cache, so that it keeps evicting.
FILES = 5000


class WrongAnswer(Exception):
    pass


class Visitor:
    def __init__(self, site, edge, seed):
        self.edge = edge
        self.tally = Counter()
        self.failures = []
        self.good_in_a_row = 0
        self._site = site
        self._chance = random.Random(seed)
        self._connections = {}

    def run(self, stop, pause):
        steps = (self._resolve, self._fetch_plainly, self._fetch_securely)
        with self._site.network.internet.entered():
            while not stop.wait(pause):
                for step in steps:
                    self._try(step)
        self._hang_up()

    def _try(self, step):
        harms = self.edge.harms
        try:
            step()
        except (*FAILURES, WrongAnswer) as error:
            self.good_in_a_row = 0
            self._hang_up()
            if self.edge.was_spared_since(harms):
                self.failures.append(f"{self.edge.name}, {step.__name__}: {error!r}")
            else:
                self.tally["failed at a harmed edge"] += 1
        else:
            self.good_in_a_row += 1
            self.tally["answered"] += 1

    @property
    def _patience(self):
        return 1 if self.edge.harms % 2 else REPLY_SECONDS

    def _resolve(self):
        addresses = self.edge.ask(HOST, "A", self._patience)
        if not addresses or addresses - {edge.host.public_address for edge in self._site.edges}:
            raise WrongAnswer(addresses)

    def _fetch_plainly(self):
        self._fetch(None)

    def _fetch_securely(self):
        self._fetch(self._site.tls)

    def _fetch(self, tls):
        if tls not in self._connections:
            self._connections[tls] = self.edge.connect(HOST, tls, self._patience)
        connection = self._connections[tls]
        connection.sock.settimeout(self._patience)
        path = f"/{self._chance.randrange(FILES)}.{self._chance.choice(['css', 'html'])}"
        connection.request("GET", path, headers={"Host": HOST})
        response = connection.getresponse()
        if (response.status, response.read()) != (200, page(path)):
            raise WrongAnswer(f"{path}: {response.status}")
        if response.will_close or self._chance.randrange(REQUESTS_PER_CONNECTION) == 0:
            self._connections.pop(tls).close()

    def _hang_up(self):
        while self._connections:
            self._connections.popitem()[1].close()
