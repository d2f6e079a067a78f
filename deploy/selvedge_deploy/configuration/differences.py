"""How a difference between a zone and a file reads."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from typing import Any, NamedTuple

from selvedge_deploy.client import printable


class Difference(NamedTuple):
    section: str
    label: str
    # None if it is new.
    before: Any
    # None if it goes. Of a new one, what the label does not say is enough.
    after: Any

    @property
    def sign(self) -> str:
        return "+" if self.before is None else "-" if self.after is None else "~"


def describe(differences: Sequence[Difference]) -> Iterator[str]:
    sections: dict[str, list[Difference]] = {}
    for difference in differences:
        sections.setdefault(difference.section, []).append(difference)
    for section, within in sections.items():
        yield printable(section)
        for difference in within:
            yield from map(printable, _lines(difference))
    counts = Counter(difference.sign for difference in differences)
    yield f"\n{counts['+']:,} to add, {counts['~']:,} to change, {counts['-']:,} to delete."


def _lines(difference: Difference) -> Iterator[str]:
    _, label, before, after = difference
    heading = f"  {difference.sign} {label}"
    if after is None:
        yield heading
    elif isinstance(after, dict):
        yield heading
        yield from (f"      {line}" for line in _fields(before, after))
    elif isinstance(after, str) and "\n" in after + (before or ""):
        yield heading
        lines = list(unified_diff((before or "").splitlines(), after.splitlines(), lineterm="", n=1))
        yield from (f"      {line}" for line in lines[2:])
    else:
        yield f"{heading}: {_shown(after) if before is None else _arrow(before, after)}"


def _fields(before: Any, after: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key in {**after, **(before or {})}:
        old, new = (before or {}).get(key), after.get(key)
        if old == new:
            continue
        if isinstance(old or {}, dict) and isinstance(new, dict) and new:
            yield from _fields(before and (old or {}), new, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}: {_shown(new) if before is None else _arrow(old, new)}"


def _arrow(before: Any, after: Any) -> str:
    return f"{_shown(before)} -> {_shown(after)}"


def _shown(value: Any) -> str:
    return "(default)" if value is None else json.dumps(value, ensure_ascii=False)
