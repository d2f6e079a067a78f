"""A zone's records and claims, read only as far as they are needed."""

import json
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from selvedge.api import sql
from selvedge.dns.claims import claimants, served_rows
from selvedge.dns.limits import AUTOMATIC_TTL
from selvedge.dns.names import ancestors, is_within
from selvedge.zones.models import Zone

AUTOMATIC_TTL_SECONDS = 300
# Past these, one pass over the zone is cheaper than asking name by name.
MAX_QUERIES = 200
MAX_NAMES_IN_QUERY = 5000
ADDRESS_TYPES = ("A", "AAAA", "CNAME")


class Record(NamedTuple):
    """Or a claim, whose `rdata` is its row's id."""

    name: str
    type: str
    rdata: bytes
    ttl: int
    proxied: bool
    settings: dict[str, Any]

    @property
    def is_claim(self) -> bool:
        return self.type in claimants()

    @property
    def serves_http(self) -> bool:
        return not self.is_claim or claimants()[self.type].serves_http

    @property
    def seconds(self) -> int:
        return AUTOMATIC_TTL_SECONDS if self.ttl == AUTOMATIC_TTL else self.ttl


class ZoneRecords:
    def __init__(self, zone: Zone) -> None:
        self.zone = zone
        self._by_name: dict[str, list[Record]] = {}
        self._has_all = False
        self._queries = 0

    def load_all(self) -> Collection[str]:
        """Returns every name that has records or claims."""
        if not self._has_all:
            self._by_name = {}
            self._keep(self._all_rows())
            self._has_all = True
        return self._by_name.keys()

    def load(self, names: Iterable[str]) -> None:
        if self._has_all or not (wanted := {name for name in names if name not in self._by_name}):
            return
        if len(wanted) > MAX_NAMES_IN_QUERY or not self._may_query():
            self.load_all()
        else:
            self._by_name.update((name, []) for name in wanted)
            self._keep(sql.run(f"{_select()} AND name = ANY(%s)", self.zone.id, list(wanted)))

    def at(self, name: str) -> list[Record]:
        if name not in self._by_name:
            self.load([name])
        return self._by_name.get(name, [])

    def exists(self, name: str) -> bool:
        """Empty non-terminals do too."""
        if name == self.zone.name or self.at(name):
            return True
        if not self._has_all and self._may_query():
            is_above_claim = any(is_within(claimed, name) for claimed in self.claimed_names)
            return is_above_claim or self.zone.records.all().below(name).exists()
        return name in self._parents

    @cached_property
    def nested_zones(self) -> set[str]:
        """The edges answer for these from the zones themselves, with or without NS records here."""
        below = Zone.objects.filter(is_served=True).below(self.zone.name)
        return set(below.values_list("name", flat=True))

    @cached_property
    def claimed_names(self) -> set[str]:
        selects = [
            f"SELECT name FROM ({each.select}) AS c (zone_id, name) WHERE zone_id = %s" for each in claimants().values()
        ]
        rows = sql.run(" UNION ".join(selects), *[self.zone.id] * len(selects)) if selects else []
        return {name for (name,) in rows}

    @cached_property
    def _parents(self) -> set[str]:
        return {parent for name in self.load_all() for parent in ancestors(name, self.zone.name)}

    def _all_rows(self) -> list[tuple[Any, ...]]:
        return sql.run(_select(), self.zone.id)

    def _may_query(self) -> bool:
        self._queries += 1
        return self._queries <= MAX_QUERIES

    def _keep(self, rows: list[tuple[Any, ...]]) -> None:
        for name, rtype, rdata, ttl, proxied, settings in rows:
            self._by_name.setdefault(name, []).append(Record(name, rtype, rdata, ttl, proxied, json.loads(settings)))
        claim_types = claimants()
        for name in {name for name, rtype, *_ in rows if rtype in claim_types}:
            self._by_name[name] = self._in_force(name, self._by_name[name])

    def _in_force(self, name: str, records: list[Record]) -> list[Record]:
        if name != self.zone.name and any(record.type == "NS" for record in records):
            return [record for record in records if not record.is_claim]
        takes_http = any(record.is_claim and record.serves_http for record in records)
        if not takes_http and any(record.proxied and not record.is_claim for record in records):
            return records
        return [record for record in records if record.type not in ADDRESS_TYPES]


def _select() -> str:
    return f"SELECT name, type, rdata, ttl, proxied, settings FROM {served_rows()} WHERE zone_id = %s"
