"""Whether the edges of a stage fare worse than they would without the candidate. No I/O."""

from collections.abc import Iterable, Iterator
from math import sqrt
from typing import NamedTuple, Self

from selvedge.rollouts.models import RolloutPlan, Subject
from selvedge.vitals.periods import Counts, Period

# Fewer say nothing about a share, unless the plan is content with fewer.
LEAST_SAMPLE = 50
STANDARD_ERRORS = 3
CRASH_FACTOR = 2
# Traffic that falls below this part of what was expected is being dropped, or is stuck.
LEAST_TRAFFIC = 0.25
TRAFFIC_JUDGED_AFTER_SECONDS = 30


class Tally(NamedTuple):
    """Of several edges together."""

    counts: Counts = Counts()
    edge_seconds: float = 0

    @classmethod
    def of(cls, periods: Iterable[Period]) -> Self:
        found = list(periods)
        counts = Counts(*map(sum, zip(*(period.counts for period in found), strict=True)))
        return cls(counts, sum((period.ended_on - period.began_on).total_seconds() for period in found))

    def number(self, name: str) -> int:
        return int(getattr(self.counts, name))

    def rate(self, name: str) -> float:
        return self.number(name) / self.edge_seconds if self.edge_seconds else 0


class Evidence(NamedTuple):
    """The stage's edges and the others, during the stage and before the rollout."""

    now: Tally
    before: Tally = Tally()
    others_now: Tally = Tally()
    others_before: Tally = Tally()


class Finding(NamedTuple):
    """One share, with the expected and the highest tolerated in percent."""

    measure: str
    hits: int
    total: int
    expected: float
    limit: float


class _Share(NamedTuple):
    part: str
    whole: str
    words: str


_SHARES = {
    "errors": _Share("own_errors", "requests", "requests failed on the edge"),
    "blocks": _Share("threats", "requests", "requests were blocked or challenged"),
    "dns_failures": _Share("dns_failures", "dns_replies", "DNS replies were failures"),
}


def _least_sample(plan: RolloutPlan) -> int:
    return min(LEAST_SAMPLE, plan.min_requests)


def _expected_share(evidence: Evidence, share: _Share, least: int) -> tuple[float, float]:
    """Their own share before, plus any rise on the others. With it, the sum of 1/n over the samples used."""
    before, others, others_before = (
        (tally.number(share.part) / size, 1 / size) if (size := tally.number(share.whole)) >= least else None
        for tally in evidence[1:]
    )
    if before and others and others_before:
        rise = others[0] - others_before[0]
        return (before[0] + rise, before[1] + others[1] + others_before[1]) if rise > 0 else before
    return max(filter(None, (before, others)), default=(0, 0))


def findings(evidence: Evidence, plan: RolloutPlan) -> list[Finding]:
    """Of each share that has a large enough sample."""
    found, least = [], _least_sample(plan)
    for measure, share in _SHARES.items():
        if (total := evidence.now.number(share.whole)) < least:
            continue
        expected, vagueness = _expected_share(evidence, share, least)
        tolerance = plan.block_tolerance if measure == "blocks" else plan.error_tolerance
        tolerated = min(expected + tolerance / 100, 1)
        limit = tolerated + STANDARD_ERRORS * sqrt(tolerated * (1 - tolerated) * (1 / total + vagueness))
        count = evidence.now.number(share.part)
        found.append(Finding(measure, count, total, 100 * min(expected, 1), 100 * min(limit, 1)))
    return found


def harm(evidence: Evidence, plan: RolloutPlan, subject: str, seconds: float) -> Iterator[str]:
    """Each reason to revert, when the stage's edges have held the candidate for `seconds`."""
    for found in findings(evidence, plan):
        if (percent := 100 * found.hits / found.total) > found.limit:
            yield (
                f"{found.hits:,} of {found.total:,} {_SHARES[found.measure].words} ({percent:.1f}%), "
                f"where {found.expected:.1f}% was expected."
            )
    if seconds < TRAFFIC_JUDGED_AFTER_SECONDS:
        return
    for name, words in _traffic_of(subject).items():
        expected = evidence.before.rate(name) * evidence.now.edge_seconds
        if usual := evidence.others_before.rate(name):
            expected *= min(evidence.others_now.rate(name) / usual, 1)
        if expected >= plan.min_requests and (count := evidence.now.number(name)) < LEAST_TRAFFIC * expected:
            yield f"Its edges served {count:,} {words}, where about {expected:,.0f} were expected."


def crashes_rose(evidence: Evidence) -> bool:
    usual = max(evidence.before.rate("crashes"), evidence.others_now.rate("crashes"))
    return evidence.now.counts.crashes > CRASH_FACTOR * usual * evidence.now.edge_seconds


def requests_seen(evidence: Evidence, subject: str) -> int:
    return sum(map(evidence.now.number, _traffic_of(subject)))


def _traffic_of(subject: str) -> dict[str, str]:
    """The counts of what passes through it."""
    return {"requests": "requests"} | ({"dns_replies": "DNS queries"} if subject == Subject.PACKET_RULES else {})
