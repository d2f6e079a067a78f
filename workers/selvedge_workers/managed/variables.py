"""The transaction's variables (TX), as far as they are known before any request."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from selvedge.firewall.managed import DEFAULT_THRESHOLD
from selvedge_workers.managed.errors import Unsupported
from selvedge_workers.managed.syntax import Link, Rule, Variable

MACRO = re.compile(r"%\{(\w+)(?:[.:]([\w.:-]+))?\}")
# Where rules add their points. CRS 3 and CRS 4 differ in their names.
POINTS = re.compile(r"(?:inbound_)?anomaly_score(?:_pl[1-4])?")
LEVELS = re.compile(r"(?:executing_|blocking_|detection_)?paranoia_level")
PROFILE_SWITCH = re.compile(r"crs_exclusions_(\w+)")
THRESHOLD = "inbound_anomaly_score_threshold"

ALWAYS_THERE = [[Variable(name)] for name in ("REQUEST_FILENAME", "REQUEST_METHOD", "REQUEST_URI")]

_NUMERIC: dict[str, Callable[[int, int], bool]] = {
    "eq": operator.eq,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}


class Assignment(NamedTuple):
    """A `setvar`."""

    collection: str
    # In lower case. It may hold macros.
    name: str
    value: str

    @property
    def is_tally(self) -> bool:
        """The edge keeps the one score that counts. The others only feed ModSecurity's log."""
        return is_tally(self.name) and (self.value.startswith(("+", "%")) or self.value == "0")

    @property
    def is_zones_choice(self) -> bool:
        """Whether it departs from a default that only a zone's overrides may change."""
        if LEVELS.fullmatch(self.name):
            return self.value != "1" and not MACRO.fullmatch(self.value)
        if PROFILE_SWITCH.fullmatch(self.name):
            return self.value != "0"
        return self.name == THRESHOLD and self.value != str(DEFAULT_THRESHOLD)


class Derived(NamedTuple):
    """A variable that gets its value from the request, once `links` have matched."""

    links: list[Link]
    value: str


def assignments(holder: Link | Rule) -> list[Assignment]:
    found = []
    for text in holder.values("setvar"):
        target, equals, value = text.partition("=")
        collection, _, name = target.partition(".")
        found.append(Assignment(collection.upper(), name.lower(), value if equals else "1"))
    return found


def points_of(holder: Link | Rule) -> list[Assignment]:
    """Without the sums of other scores."""
    added = [setting for setting in assignments(holder) if POINTS.fullmatch(setting.name) and setting.value[:1] == "+"]
    return [setting for setting in added if not any(is_tally(name.lower()) for _, name in MACRO.findall(setting.value))]


def settings_of(holder: Link | Rule) -> list[Assignment]:
    """Without what goes into stored collections, whose readers are not compiled."""
    return [setting for setting in assignments(holder) if setting.collection == "TX" and not setting.is_tally]


def needs_setting(link: Link) -> str:
    return f"It is off until crs-setup.conf sets tx.{link.variables[0].key.lower()}."


def is_tally(name: str) -> bool:
    return bool(re.search(r"_score(_pl\d)?$", name)) and not re.match("critical_|error_|warning_|notice_", name)


def to_number(text: str) -> int:
    """As `atoi` reads it."""
    return int(found[0]) if (found := re.match(r"\s*[-+]?[0-9]{1,18}", text)) else 0


@dataclass
class Variables:
    constants: dict[str, str] = field(default_factory=dict)
    derived: dict[str, Derived] = field(default_factory=dict)

    def expand(self, text: str) -> str:
        """Leaves the macros that depend on the request."""

        def value(macro: re.Match[str]) -> str:
            name = (macro[2] or "").lower()
            return self.constants.get(name, "") if self.is_constant(Variable(macro[1].upper(), name)) else macro[0]

        return MACRO.sub(value, text)

    def is_constant(self, variable: Variable) -> bool:
        """One that nothing has set is constant too: it has no value."""
        name = variable.key.lower()
        if variable.collection != "TX" or variable.is_pattern or not name or name.isdecimal() or is_tally(name):
            return False
        return name not in self.derived

    def source_of(self, variable: Variable) -> Derived | None:
        if not variable.is_pattern:
            return self.derived.get(variable.key.lower())
        try:
            pattern = re.compile(variable.key, re.IGNORECASE)
        except re.error as error:
            raise Unsupported(f"The pattern of TX:/{variable.key}/ cannot be read: {error}.") from None
        return next((source for name, source in reversed(self.derived.items()) if pattern.search(name)), None)

    def decide(self, link: Link) -> bool | None:
        """Whether the link matches, if that is the same for every request."""
        if not link.variables or (link.operator == "unconditionalmatch" and link.variables in ALWAYS_THERE):
            return True
        argument = self.expand(link.argument)
        if not all(map(self.is_constant, link.variables)) or MACRO.search(argument):
            return None
        values = [value for variable in link.variables for value in self._values(variable)]
        if values and set(link.values("t")) - {"none", "urlDecodeUni"}:
            raise Unsupported("It transforms a setting.")
        return any(_compare(link.operator, value, argument) != link.is_negated for value in values)

    def _values(self, variable: Variable) -> list[str]:
        values = [self.constants[name]] if (name := variable.key.lower()) in self.constants else []
        return [str(len(values))] if variable.is_count else values

    def assign(self, assignment: Assignment) -> None:
        value = self.expand(assignment.value)
        if re.fullmatch(r"[-+][0-9]+", value):
            value = str(to_number(self.constants.get(assignment.name, "")) + int(value))
        self.constants[assignment.name] = value


def _compare(name: str, value: str, argument: str) -> bool:
    if name in _NUMERIC:
        return _NUMERIC[name](to_number(value), to_number(argument))
    if name == "streq":
        return value == argument
    if (name, argument) == ("rx", "^$"):
        return not value
    raise Unsupported(f"It judges a setting with @{name}.")
