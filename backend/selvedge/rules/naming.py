"""Rules and rulesets in the audit log's words."""

from collections import Counter
from collections.abc import Sequence

from selvedge.changes.edits import RowEdit
from selvedge.rules.phases import phases

MAX_QUOTED = 60


def _quoted(text: str) -> str:
    line = " ".join("".join(each if each.isprintable() else " " for each in text[: 4 * MAX_QUOTED]).split())
    return f"“{line if len(line) <= MAX_QUOTED else line[: MAX_QUOTED - 1] + '…'}”"


def describe_rule(description: str, expression: str, noun: str = "rule") -> str:
    return f"the {noun} {_quoted(description.strip() or expression)}"


def describe_ruleset(name: str, phase: str, *, is_custom: bool) -> str:
    return f"the custom ruleset {_quoted(name)}" if is_custom else f"the ruleset of {phases()[phase].noun}s"


def summarize_rules(edits: Sequence[RowEdit], phase: str) -> str:
    """The edits are of rules, and there is at least one."""
    noun = phases()[phase].noun
    if len(edits) == 1:
        rule = edits[0].after or edits[0].before or {}
        text = f"{edits[0].verb} {describe_rule(rule['description'], rule['expression'], noun)}"
    else:
        counts = Counter(edit.verb for edit in edits)
        text = ", ".join(f"{verb} {count:,} {noun}{'s' * (count > 1)}" for verb, count in counts.items())
    return text[0].upper() + text[1:]
