"""What a check is, and what it reports."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

MAX_FINDINGS = 50
MAX_LISTED = 4
MAX_VALUE_LENGTH = 120


class Outcome(StrEnum):
    PASSED = "passed"
    # Worth a look, or it could not be checked.
    WARNING = "warning"
    # Visitors or mail would be lost.
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Finding:
    severity: Outcome
    name: str
    problem: str
    remedy: str


@dataclass(frozen=True)
class Report:
    status: Outcome
    summary: str
    findings: Sequence[Finding] = ()

    @classmethod
    def of(cls, findings: Iterable[Finding], *, good: str, bad: str) -> "Report":
        """Its summary is `good` without findings."""
        worst_first = sorted(dict.fromkeys(findings), key=lambda finding: finding.severity != Outcome.FAILED)
        if not worst_first:
            return cls(Outcome.PASSED, good)
        if len(worst_first) > MAX_FINDINGS:
            bad += f" These are the first {MAX_FINDINGS} of {len(worst_first):,} findings."
        return cls(worst_first[0].severity, bad, worst_first[:MAX_FINDINGS])


class Check(Protocol):
    """It reads the database when it is made, and asks other servers when it is run."""

    @property
    def id(self) -> str: ...

    async def run(self) -> Report: ...


def listed(values: Iterable[str]) -> str:
    texts = [value if len(value) <= MAX_VALUE_LENGTH else f"{value[:MAX_VALUE_LENGTH]}…" for value in values]
    rest = len(texts) - MAX_LISTED
    return ", ".join(texts[:MAX_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")
