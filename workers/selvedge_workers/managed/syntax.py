"""SecLang as it is written."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


class Variable(NamedTuple):
    """Such as `ARGS`, `&TX:name` or `!REQUEST_COOKIES:/pattern/`."""

    collection: str
    key: str = ""
    is_pattern: bool = False
    is_count: bool = False
    is_excluded: bool = False


class Action(NamedTuple):
    name: str
    value: str


@dataclass
class Link:
    """One SecRule of a chain. A SecAction is a link without variables."""

    variables: list[Variable]
    # In lower case, as are the names of actions.
    operator: str
    argument: str
    is_negated: bool
    actions: list[Action]

    def values(self, action: str) -> list[str]:
        return [value for name, value in self.actions if name == action]


@dataclass
class Rule:
    number: int
    phase: int
    file: Path
    links: list[Link]
    # By SecRuleRemoveById and its like.
    is_removed: bool = False

    def values(self, action: str) -> list[str]:
        return [value for link in self.links for value in link.values(action)]

    def has(self, *actions: str) -> bool:
        return any(self.values(action) for action in actions)


class Marker(NamedTuple):
    name: str


@dataclass
class Script:
    statements: list[Rule | Marker] = field(default_factory=list)
    # From SecComponentSignature.
    release: str = ""
    # Those in which SecDefaultAction makes `block` mean `deny`.
    denying_phases: set[int] = field(default_factory=set)

    @property
    def rules(self) -> list[Rule]:
        return [statement for statement in self.statements if isinstance(statement, Rule)]
