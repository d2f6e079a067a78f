from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from selvedge.dns.faults import RecordFault
from selvedge.dns.values import api
from selvedge.dns.values.core import Value
from selvedge.dns.values.fields import FIELDS
from selvedge.dns.values.types import WITH_PRIORITY, storable_type
from selvedge_deploy.client import Refusal
from selvedge_deploy.configuration.differences import Difference
from selvedge_deploy.configuration.nodes import Place
from selvedge_deploy.configuration.plans import Fault, Write
from selvedge_deploy.configuration.remote import Json
from selvedge_deploy.configuration.sections.base import Section, lean, pair, unpaired, whole
from selvedge_deploy.configuration.sections.names import relative
from selvedge_deploy.configuration.shapes import Fields, ListOf, MapOf, Shape, unknown

_SWITCHES = ("ipv4_only", "ipv6_only", "flatten_cname")
_SHAPES: dict[str, Shape] = {
    "name": str,
    "type": str,
    "priority": int,
    "content": str,
    "data": MapOf(str),
    "ttl": int,
    "proxied": bool,
    "settings": Fields({**dict.fromkeys(_SWITCHES, bool), "origin_port": int, "origin_tls_port": int}),
    "comment": str,
    "tags": ListOf(str),
}
_DEFAULTS = {
    "ttl": 1,
    "proxied": False,
    "comment": "",
    "settings": dict.fromkeys(_SWITCHES, False),
    "private_routing": False,
}
_KEYS = (*_SHAPES, "private_routing")
_IN_LABEL = ("name", "type", "priority", "content")
_PAGE = 5000
_IN_ONE_WRITE = 1000


class _Step(NamedTuple):
    operation: str
    body: Json
    place: Place
    difference: Difference


class Records(Section):
    name = "records"
    shape = ListOf(Fields(_SHAPES, required=("name", "type")))

    @cached_property
    def _rows(self) -> list[Json]:
        return self.zone.listing("/dns_records", per_page=_PAGE)

    @cached_property
    def _own_rows(self) -> list[Json]:
        """An app's records come and go with the app."""
        try:
            effects = [effect for install in self.zone.installs for effect in install["effects"]]
        except Refusal as refusal:
            if not refusal.is_out_of_reach:
                raise
            effects = []
        of_apps = {effect["record_id"] for effect in effects if effect["state"] in ("active", "edited")}
        return [row for row in self._rows if row["id"] not in of_apps]

    def present(self) -> list[Json]:
        return sorted(map(self._from_row, self._own_rows), key=_order)

    def to_copy(self) -> list[Json]:
        return sorted(map(self._from_row, self._rows), key=_order)

    def plan(self, wanted: list[Json]) -> list[Write]:
        steps = sorted(self._steps(wanted), key=_running_order)
        return [_batch(steps[start : start + _IN_ONE_WRITE]) for start in range(0, len(steps), _IN_ONE_WRITE)]

    def _steps(self, written: list[Json]) -> Iterator[_Step]:
        present = [self._from_row(row) for row in self._own_rows]
        known = set(map(whole, present))
        wanted = [
            item if whole(item) in known else self._as_stored(item, (self.name, index))
            for index, item in enumerate(written)
        ]
        pairs = pair(present, wanted, whole, self._identity, lambda item: (item["name"], item["type"]))
        for index in unpaired(present, pairs):
            gone = Difference(self.name, label(present[index]), present[index], None)
            yield _Step("deletes", {"id": self._own_rows[index]["id"]}, (self.name,), gone)
        for index, item in enumerate(wanted):
            place = (self.name, index)
            if index not in pairs:
                rest = {key: value for key, value in item.items() if key not in _IN_LABEL}
                yield _Step("posts", item, place, Difference(self.name, label(item), None, rest))
            elif (before := present[pairs[index]]) != item:
                body = {**item, "id": self._own_rows[pairs[index]]["id"]}
                yield _Step("puts", body, place, Difference(self.name, label(before), before, item))

    def _from_row(self, row: Json) -> Json:
        """`data` says what `content` does, at more length."""
        item = {**row, "name": relative(row["name"], self.zone.name), "tags": sorted(row.get("tags") or ())}
        return lean(item | ({"data": None} if row.get("content") else {}), _DEFAULTS, _KEYS)

    def _as_stored(self, item: Json, place: Place) -> Json:
        """In the API's spelling, so that another spelling is no difference."""
        item = {**item, "type": item["type"].upper()}
        if "priority" in item and item["type"] not in WITH_PRIORITY:
            item.pop("priority")
        if item.get("proxied"):
            item.pop("ttl", None)
        fields = [field.key for field in FIELDS.get(item["type"], ())]
        for key in item.get("data", ()) if fields else ():
            if key not in fields:
                raise Fault((*place, "data", key), unknown("key", key, fields))
        if value := self._value(item):
            item |= {"content": value.content, "priority": value.priority, "data": None}
        return self._from_row(item) if value else lean(item, _DEFAULTS, _KEYS)

    def _identity(self, item: Json) -> Hashable:
        value = self._value(item)
        return value and (item["name"], value.type, value.rdata)

    def _value(self, item: Json) -> Value | None:
        """None for one that the API will refuse, in its own words."""
        try:
            if item.get("data") and item["type"] in FIELDS:
                return api.from_data(item["type"], {"priority": item.get("priority"), **item["data"]}, self.zone.name)
            return api.from_content(
                storable_type(item["type"]), item.get("content", ""), item.get("priority"), self.zone.name
            )
        except RecordFault:
            return None


def label(item: Json) -> str:
    return " ".join(str(item[key]) for key in _IN_LABEL if key in item)


def _order(item: Json) -> Any:
    labels = [] if item["name"] == "@" else item["name"].split(".")[::-1]
    return labels, item["type"], item.get("priority", 0), item.get("content", "")


def _running_order(step: _Step) -> tuple[int, bool]:
    """That of a batch. A DS record needs its delegation first."""
    return ("deletes", "puts", "posts").index(step.operation), step.body.get("type") == "DS"


def _batch(steps: Sequence[_Step]) -> Write:
    body: dict[str, list[Json]] = {}
    places = {}
    for step in steps:
        items = body.setdefault(step.operation, [])
        places[f"/{step.operation}/{len(items)}"] = step.place
        items.append(step.body)
    return Write("POST", "/dns_records/batch", body, (Records.name,), [step.difference for step in steps], places)
