"""Sections that are lists of things, each with a route of its own."""

import re
from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from ipaddress import ip_network
from typing import Any, ClassVar

from selvedge_deploy.client import Refusal
from selvedge_deploy.configuration.differences import Difference
from selvedge_deploy.configuration.nodes import Place
from selvedge_deploy.configuration.plans import Fault, Stage, Write
from selvedge_deploy.configuration.remote import Json
from selvedge_deploy.configuration.sections.base import Section, lean, pair, unpaired, whole
from selvedge_deploy.configuration.sections.names import relative
from selvedge_deploy.configuration.shapes import Fields, ListOf, MapOf


class Collection(Section):
    item: ClassVar[Fields]
    path: ClassVar[str]
    query: ClassVar[Mapping[str, Any]] = {}
    replacing: ClassVar[str] = "PUT"
    defaults: ClassVar[Mapping[str, Any]] = {}
    # Cloudflare's fields that Selvedge lacks. An import passes them on, so that they are refused and not dropped.
    foreign: ClassVar[Sequence[str]] = ()

    def __init_subclass__(cls) -> None:
        cls.shape = ListOf(cls.item)

    @abstractmethod
    def label(self, item: Json) -> str: ...

    def identity(self, item: Json) -> Hashable:
        """An item that has a present one's takes its place, and keeps its id."""
        return self.label(item)

    def rows(self) -> list[Json]:
        return self.zone.listing(self.path, **self.query)

    def portable(self, row: Json) -> Json:
        return lean(row, self.defaults, [*self.item.shapes, *self.foreign])

    def body(self, item: Json, place: Place) -> Json:
        return item

    @cached_property
    def _rows(self) -> list[Json]:
        return self.rows()

    def present(self) -> list[Json]:
        return [self.portable(row) for row in self._rows]

    def plan(self, wanted: list[Json]) -> list[Write]:
        present, wanted = self.present(), [self.portable(item) for item in wanted]
        pairs, writes = pair(present, wanted, whole, self.identity), []
        for index in unpaired(present, pairs):
            gone = Difference(self.name, self.label(present[index]), present[index], None)
            writes.append(Write("DELETE", self._path(index), None, (self.name,), [gone], stage=Stage.MAKING_ROOM))
        for index, item in enumerate(wanted):
            before, place = present[pairs[index]] if index in pairs else None, (self.name, index)
            if before != item:
                method, path = ("POST", self.path) if before is None else (self.replacing, self._path(pairs[index]))
                difference = Difference(self.name, self.label(item), before, item)
                writes.append(Write(method, path, self.body(item, place), place, [difference]))
        return writes

    def _path(self, index: int) -> str:
        return f"{self.path}/{self._rows[index]['id']}"


class AccessRules(Collection):
    name, path, replacing = "access_rules", "/firewall/access_rules/rules", "PATCH"
    item = Fields(
        {"mode": str, "configuration": Fields({"target": str, "value": str}, ("target", "value")), "notes": str},
        required=("mode", "configuration"),
    )
    query = {"per_page": 1000}
    defaults = {"notes": ""}

    def rows(self) -> list[Json]:
        """Cloudflare lists the account's rules too."""
        rows = super().rows()
        own = [row for row in rows if row.get("scope", {}).get("type", "zone") == "zone"]
        if len(own) < len(rows):
            self.unread.append(f"Those that belong to the account and not to the zone: {len(rows) - len(own):,}.")
        return sorted(own, key=self.label)

    def label(self, item: Json) -> str:
        return f"{item['configuration']['value']} {item['mode']}"

    def identity(self, item: Json) -> Hashable:
        value = item["configuration"]["value"].strip()
        with suppress(ValueError):
            return ip_network(value, strict=False)
        return re.sub("^(AS)?0*(?=[0-9])", "", value.upper())

    def body(self, item: Json, place: Place) -> Json:
        return {**self.defaults, **item}


class PageRules(Collection):
    name, path = "page_rules", "/pagerules"
    item = Fields(
        {
            "targets": ListOf(
                Fields(
                    {"target": str, "constraint": Fields({"operator": str, "value": str}, ("operator", "value"))},
                    required=("constraint",),
                )
            ),
            "actions": ListOf(Fields({"id": str, "value": Fields({"url": str, "status_code": int})}, ("id",))),
            "priority": int,
            "status": str,
        },
        required=("targets", "actions"),
    )
    defaults = {"priority": 1, "status": "disabled"}

    def rows(self) -> list[Json]:
        """To a token that may not read them the list is empty, and only asking for one tells."""
        if not (rows := super().rows()):
            try:
                self.zone.get(f"{self.path}/{'0' * 32}")
            except Refusal as refusal:
                if refusal.status == 403:
                    raise
        return rows

    def label(self, item: Json) -> str:
        return " ".join(target["constraint"]["value"] for target in item.get("targets", ()))


class LoadBalancers(Collection):
    """A file names pools where the API has their ids."""

    name, path = "load_balancers", "/load_balancers"
    item = Fields(
        {
            **dict.fromkeys(("name", "description"), str),
            **dict.fromkeys(("enabled", "proxied"), bool),
            "ttl": int,
            "default_pools": ListOf(str),
            "fallback_pool": str,
            "country_pools": MapOf(ListOf(str)),
            "steering_policy": str,
            "random_steering": Fields({"default_weight": object, "pool_weights": MapOf(object)}),
            "adaptive_routing": Fields({"failover_across_pools": bool}),
            "session_affinity": str,
            "session_affinity_ttl": int,
            "session_affinity_attributes": Fields(
                {
                    **dict.fromkeys(("samesite", "secure", "zero_downtime_failover"), str),
                    "drain_duration": int,
                    "headers": ListOf(str),
                    "require_all_headers": bool,
                }
            ),
        },
        required=("name", "default_pools", "fallback_pool"),
    )
    defaults = {
        "description": "",
        "enabled": True,
        "proxied": False,
        "ttl": 30,
        "steering_policy": "",
        "random_steering": {"default_weight": 1},
        "adaptive_routing": {"failover_across_pools": False},
        "session_affinity": "none",
        "session_affinity_ttl": 82_800,
        "session_affinity_attributes": {
            "samesite": "Auto",
            "secure": "Auto",
            "zero_downtime_failover": "temporary",
            "drain_duration": 0,
            "require_all_headers": False,
        },
    }
    foreign = ("region_pools", "pop_pools", "rules")

    def label(self, item: Json) -> str:
        return str(item["name"])

    def portable(self, row: Json) -> Json:
        names = {pool["id"]: name for name, pool in self.zone.pools.items()}
        item = {**super().portable(row), "name": relative(row["name"], self.zone.name)}
        return with_pools(item, lambda pool: names.get(pool, pool))

    def body(self, item: Json, place: Place) -> Json:
        def pool_id(pool: str) -> str:
            if pool not in self.zone.pools and not re.fullmatch("[0-9a-f]{32}", pool):
                raise Fault(place, f"The token reads no pool named {pool!r} in the organization, or reads several.")
            return str(self.zone.pools[pool]["id"]) if pool in self.zone.pools else pool

        return with_pools(item, pool_id)


def with_pools(balancer: Json, rename: Callable[[str], str]) -> Json:
    renamed = {**balancer, "fallback_pool": rename(balancer["fallback_pool"])}
    renamed["default_pools"] = [rename(pool) for pool in balancer.get("default_pools", ())]
    if countries := balancer.get("country_pools"):
        renamed["country_pools"] = {code: [rename(pool) for pool in pools] for code, pools in countries.items()}
    if weights := balancer.get("random_steering", {}).get("pool_weights"):
        weights = {rename(pool): weight for pool, weight in weights.items()}
        renamed["random_steering"] = {**balancer["random_steering"], "pool_weights": weights}
    return renamed


class Spectrum(Collection):
    name, path = "spectrum", "/spectrum/apps"
    item = Fields(
        {
            "protocol": str,
            "dns": Fields({"type": str, "name": str}, required=("name",)),
            "origin_direct": ListOf(str),
            "origin_dns": Fields({"name": str, "type": str, "ttl": int}, required=("name",)),
            "origin_port": object,
            "tls": str,
            "proxy_protocol": str,
            "ip_firewall": bool,
            "edge_ips": Fields({"type": str, "connectivity": str}),
        },
        required=("protocol", "dns"),
    )
    query = {"per_page": 100}
    defaults = {
        "dns": {"type": "CNAME"},
        "origin_dns": {"type": "", "ttl": 600},
        "tls": "off",
        "proxy_protocol": "off",
        "ip_firewall": False,
        "edge_ips": {"type": "dynamic", "connectivity": "all"},
        "traffic_type": "direct",
        "argo_smart_routing": False,
    }
    foreign = ("traffic_type", "argo_smart_routing", "virtual_network_id")

    def label(self, item: Json) -> str:
        return f"{item['dns']['name']} {item['protocol']}"

    def identity(self, item: Json) -> Hashable:
        return item["dns"]["name"], "".join(item["protocol"].lower().split()).partition("-")[0]

    def portable(self, row: Json) -> Json:
        return super().portable({**row, "dns": {**row["dns"], "name": relative(row["dns"]["name"], self.zone.name)}})


class Apps(Collection):
    name, path, replacing = "apps", "/apps", "PATCH"
    item = Fields(
        {"app_id": str, "version_id": str, "enabled": bool, "pages": ListOf(str), "options": MapOf(object)},
        required=("app_id",),
    )
    defaults = {"enabled": True}

    def rows(self) -> list[Json]:
        return self.zone.installs

    def label(self, item: Json) -> str:
        return str(next((row["name"] for row in self._rows if row["app_id"] == item["app_id"]), item["app_id"]))

    def body(self, item: Json, place: Place) -> Json:
        return {"enabled": True, "pages": [], "options": {}, **item}
