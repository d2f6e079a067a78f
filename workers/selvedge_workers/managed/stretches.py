"""What a `skipAfter` means for the rules that it would skip."""

from dataclasses import dataclass

from selvedge.contract.managed_pb2 import Condition
from selvedge_workers.managed.exemptions import Exempting
from selvedge_workers.managed.syntax import Rule
from selvedge_workers.managed.variables import LEVELS, PROFILE_SWITCH


@dataclass
class Stretch:
    """The rules between a `skipAfter` and its marker."""

    marker: str
    level: int = 1
    profile: str = ""
    # The number of a rule that skips them for every request.
    skipped_by: int = 0
    # One that skips them for some.
    skipping: Exempting | None = None
    # Under which they are reached. None if that cannot be expressed.
    reached_if: list[Condition] | None = None


def guarded_by(rule: Rule) -> Stretch | None:
    """For a rule that skips to a marker below some paranoia level, or without some profile."""
    link = rule.links[0]
    if (
        len(rule.links) > 1
        or not rule.has("skipafter")
        or {variable.collection for variable in link.variables} != {"TX"}
    ):
        return None
    marker, name = rule.values("skipafter")[0], link.variables[0].key.lower()
    if LEVELS.fullmatch(name) and link.operator == "lt" and link.argument in ("1", "2", "3", "4"):
        return Stretch(marker, level=int(link.argument), reached_if=[])
    if (switch := PROFILE_SWITCH.fullmatch(name)) and (link.operator, link.argument) == ("eq", "0"):
        return Stretch(marker, profile=switch[1], reached_if=[])
    return None
