from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, Self
from uuid import UUID

from selvedge.api import sql
from selvedge.firewall.managed.ids import OWASP, PATCHES, SET_IDS, rule_id
from selvedge.firewall.models.managed import ManagedRelease

NAMES = {
    PATCHES: ("Selvedge Virtual Patches", "Blocks exploits of a few widely attacked flaws."),
    OWASP: ("OWASP Core Ruleset", "Scores each request for signs of attack, and acts at a threshold."),
}


@dataclass(frozen=True)
class ManagedRule:
    set_id: UUID
    number: int
    description: str
    categories: list[str]
    # What a match adds to the anomaly score. A rule with 0 blocks by itself.
    score: int
    # Without overrides.
    enabled: bool

    @cached_property
    def id(self) -> UUID:
        return rule_id(self.set_id, self.number)


@dataclass(frozen=True)
class Profile:
    """Exceptions for one application."""

    name: str
    title: str


@dataclass(frozen=True)
class Uncompiled:
    number: int
    description: str
    reason: str


@dataclass(frozen=True)
class Catalogue:
    rules: list[ManagedRule] = field(default_factory=list)
    profiles: list[Profile] = field(default_factory=list)
    uncompiled: list[Uncompiled] = field(default_factory=list)
    # Numbers of the rules that only set up, steer or add up others, which compiling has done for them.
    folded: list[int] = field(default_factory=list)

    @cached_property
    def rules_by_id(self) -> dict[UUID, ManagedRule]:
        return {rule.id: rule for rule in self.rules}

    def as_json(self) -> dict[str, Any]:
        document = asdict(self)
        for rule in document["rules"]:
            del rule["set_id"]
        return document

    @classmethod
    def from_json(cls, set_id: UUID, document: dict[str, Any]) -> Self:
        return cls(
            [ManagedRule(set_id, **rule) for rule in document["rules"]],
            [Profile(**profile) for profile in document["profiles"]],
            [Uncompiled(**rule) for rule in document["uncompiled"]],
            document["folded"],
        )


@dataclass(frozen=True)
class ManagedSet:
    """Until the workers have compiled it, its version is 0 and it has no rules."""

    id: UUID
    name: str
    description: str
    version: int = 0
    release: str = ""
    last_updated: datetime | None = None
    # Why the source, as it is now, is not what the edges run.
    problem: str = ""

    @property
    def catalogue(self) -> Catalogue:
        return _catalogue(self.id, self.last_updated) if self.last_updated else Catalogue()

    @property
    def rules(self) -> list[ManagedRule]:
        return self.catalogue.rules

    @property
    def categories(self) -> list[str]:
        return sorted({category for rule in self.rules for category in rule.categories})

    @property
    def profiles(self) -> list[Profile]:
        return self.catalogue.profiles

    @property
    def uncompiled(self) -> list[Uncompiled]:
        return self.catalogue.uncompiled

    def rule(self, wanted: UUID) -> ManagedRule | None:
        return self.catalogue.rules_by_id.get(wanted)


def managed_sets() -> list[ManagedSet]:
    """One small query, so keep the result while you go through a list."""
    rows = sql.run("SELECT id, version, release, compiled_on, problem FROM firewall_managedrelease")
    states = {set_id: state for set_id, *state in rows}
    return [ManagedSet(set_id, *NAMES[set_id], *states.get(set_id, ())) for set_id in SET_IDS]


def managed_set(set_id: UUID) -> ManagedSet | None:
    return next(found for found in managed_sets() if found.id == set_id) if set_id in SET_IDS else None


def find_rule(sets: list[ManagedSet], wanted: UUID) -> ManagedRule | None:
    return next((rule for found in sets if (rule := found.rule(wanted))), None)


def compiled_sets() -> dict[UUID, bytes]:
    """The values of the MANAGED_SET entries."""
    releases = ManagedRelease.objects.filter(version__gt=0).values_list("id", "compiled")
    return {set_id: bytes(compiled) for set_id, compiled in releases}


@lru_cache(maxsize=2 * len(SET_IDS))
def _catalogue(set_id: UUID, compiled_on: datetime) -> Catalogue:
    """`compiled_on` is the cache's key, because a restored database may repeat a version."""
    return Catalogue.from_json(set_id, ManagedRelease.objects.values_list("catalogue", flat=True).get(id=set_id))
