"""What a zone that is being imported uses of its organization: lists, and pools with their monitors."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from selvedge_deploy.client import Refusal
from selvedge_deploy.configuration.remote import SMALL_PAGE, Json, RemoteZone
from selvedge_deploy.configuration.sections.listed import with_pools

_TEXT_OR_LIST = re.compile(r'"(?:[^"\\]|\\.)*"|\$([A-Za-z0-9_.]+)')
_ITEMS_AT_ONCE = 5000


class Borrowed:
    """One that the target has by the same name is used as it is, since other zones may rely on it."""

    def __init__(self, source: RemoteZone, target: RemoteZone) -> None:
        self._source, self._target = source, target
        self.notes: list[str] = []
        self.left: list[str] = []
        self.unchecked: list[str] = []

    def bring(self, sections: Mapping[str, Any]) -> None:
        for name in sorted(_lists_named(sections)):
            with self._trying(f"The list ${name}"):
                self._bring_list(name)
        for name in sorted(_pools_named(sections) & self._source.pools.keys()):
            with self._trying(f"The pool {name}"):
                self._bring_pool(self._source.pools[name])
        try:
            rulesets = self._source.client.listing(f"{self._source.account_path}/rulesets", per_page=SMALL_PAGE)
            if phases := sorted(ruleset["phase"] for ruleset in rulesets if ruleset["kind"] == "root"):
                self.left.append(f"The account's own rules in {', '.join(phases)}: They would hold for all zones here.")
        except Refusal as refusal:
            if not refusal.is_out_of_reach:
                raise
            self.unchecked.append("rules of its account")

    @contextmanager
    def _trying(self, subject: str) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            if not refusal.is_out_of_reach:
                raise
            self.left.append(f"{subject}: {refusal}")

    def _bring_list(self, name: str) -> None:
        here, there = (_list_named(zone, name) for zone in (self._target, self._source))
        if here:
            self.notes.append(f"Uses the list ${name} that the organization has already.")
        elif there:
            path = f"{self._source.account_path}/rules/lists/{there['id']}/items"
            self._add_list(there, list(self._source.client.listing(path, per_page=500)))
            self.notes.append(f"Copied the list ${name}.")

    def _add_list(self, described: Json, items: list[Json]) -> None:
        """Part of a list would let a rule look as if it had come whole."""
        client, lists = self._target.client, f"{self._target.account_path}/rules/lists"
        path = f"{lists}/{client.call('POST', lists, json=described)['id']}"
        try:
            for start in range(0, len(items), _ITEMS_AT_ONCE):
                client.call("POST", f"{path}/items", json=items[start : start + _ITEMS_AT_ONCE])
        except BaseException:
            client.call("DELETE", path)
            raise

    def _bring_pool(self, pool: Json) -> None:
        if pool["name"] in self._target.pools:
            self.notes.append(f"Uses the pool {pool['name']} that the organization has already.")
            return
        client, balancing = self._target.client, f"{self._target.account_path}/load_balancers"
        monitor = None
        if pool.get("monitor"):
            path = f"{self._source.account_path}/load_balancers/monitors/{pool['monitor']}"
            monitor = client.call("POST", f"{balancing}/monitors", json=self._source.client.call("GET", path))["id"]
        try:
            # Every edge checks for itself here, wherever the source checked from.
            client.call("POST", f"{balancing}/pools", json={**pool, "monitor": monitor, "check_regions": None})
        except Refusal:
            if monitor:
                client.call("DELETE", f"{balancing}/monitors/{monitor}")
            raise
        self.notes.append(f"Copied the pool {pool['name']}.")


def _list_named(zone: RemoteZone, name: str) -> Json | None:
    lists = zone.client.listing(f"{zone.account_path}/rules/lists")
    return next((each for each in lists if each["name"] == name), None)


def _lists_named(sections: Mapping[str, Any]) -> set[str]:
    rulesets = [*sections.get("rules", {}).values(), *(each["rules"] for each in sections.get("rulesets", {}).values())]
    return {
        name
        for rules in rulesets
        for rule in rules
        for text in (rule["expression"], rule.get("ratelimit", {}).get("counting_expression", ""))
        for name in _TEXT_OR_LIST.findall(text)
        if name
    }


def _pools_named(sections: Mapping[str, Any]) -> set[str]:
    names = set()

    def note(name: str) -> str:
        names.add(name)
        return name

    for balancer in sections.get("load_balancers", ()):
        with_pools(balancer, note)
    return names
