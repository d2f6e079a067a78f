"""A tenant who keeps making changes, and remembers what was promised."""

import itertools
import random
from collections import Counter
from typing import NamedTuple

from tests.faults.edges import FAILURES
from tests.faults.site import ZONES

MOST_RECORDS = 60


class Record(NamedTuple):
    path: str
    text: str


class Writer:
    """A write without an answer may or may not have happened, so its name is in doubt and is never written again."""

    def __init__(self, site, seed):
        self.tally = Counter()
        self.broken_promises = []
        self.records = {}
        self.deleted = set()
        self.changes = []
        self.last_receipt = None
        self._site = site
        self._chance = random.Random(seed)
        self._numbers = itertools.count(1)

    def run(self, stop, pause):
        while not stop.wait(pause):
            write = self._add
            if self.records:
                grow = self._add if len(self.records) < MOST_RECORDS else self._delete
                write = self._chance.choice([grow, grow, self._edit, self._edit, self._delete, self._edit_website])
            write(str(next(self._numbers)))

    def _add(self, text):
        zone = self._chance.choice(ZONES)
        name, path = f"n{text}.{zone}", f"/zones/{self._site.zones[zone]}/dns_records"
        if saved := self._write("POST", path, {"name": name, "type": "TXT", "content": text}, (name, {text})):
            self.records[name] = Record(f"{path}/{saved.json()['result']['id']}", text)

    def _edit(self, text):
        name, record = self._take()
        if self._write("PATCH", record.path, {"content": text}, (name, {text})):
            self.records[name] = Record(record.path, text)

    def _delete(self, _):
        name, record = self._take()
        if self._write("DELETE", record.path, None, (name, set())):
            self.deleted.add(name)

    def _edit_website(self, text):
        """So that edges keep loading and dropping what visitors' requests are using."""
        zone = f"/zones/{self._site.zones[ZONES[0]]}"
        header = {"headers": {"X-Edition": {"operation": "set", "value": text}}}
        phase, rule = self._chance.choice(
            [
                ("http_response_headers_transform", {"action": "rewrite", "action_parameters": header}),
                ("http_request_firewall_custom", {"action": "block"}),
            ]
        )
        expression = "true" if rule["action"] == "rewrite" else f'http.request.uri.path matches "^/private-{text}"'
        self._write("PUT", f"{zone}/rulesets/phases/{phase}/entrypoint", {"rules": [rule | {"expression": expression}]})

    def _take(self):
        name = self._chance.choice(list(self.records))
        return name, self.records.pop(name)

    def _write(self, method, path, body, promise=None):
        harms = [edge.harms for edge in self._site.edges]
        saved = self._site.call(method, path, body, wait=1)
        self.last_receipt = saved and saved.headers.get("Selvedge-Live")
        if saved:
            self.changes.append(saved.headers["Selvedge-Change"])
        if promise and self.last_receipt == "3/3":
            self._hold_to(*promise, harms)
        self.tally["acknowledged" if saved else "unanswered"] += 1
        return saved

    def _hold_to(self, name, texts, harms):
        """A receipt for every edge means that the very next query sees the change."""
        for edge, before in zip(self._site.edges, harms, strict=True):
            if edge.was_spared_since(before):
                try:
                    with self._site.network.internet.entered():
                        answer = edge.ask(name, "TXT")
                except FAILURES as error:
                    answer = error
                if answer != texts and edge.was_spared_since(before):
                    self.broken_promises.append(
                        f"{edge.name} answered {answer!r} for {name}, which was live as {texts}"
                    )
