"""The figures of a comparison over many requests."""

from collections import Counter
from dataclasses import dataclass, field

from tests.edge.agreement.differences import explanations
from tests.edge.agreement.generator import generate

BATCH = 1000


@dataclass
class Survey:
    # Both by whether the requests are hostile.
    sent: Counter = field(default_factory=Counter)
    stopped: Counter = field(default_factory=Counter)
    fired: set = field(default_factory=set)
    # Both by the kind of difference.
    other_verdicts: Counter = field(default_factory=Counter)
    other_details: Counter = field(default_factory=Counter)
    unexplained: list = field(default_factory=list)

    @property
    def agreement(self):
        return (self.sent.total() - self.other_verdicts.total()) / self.sent.total()

    def agreement_apart_from(self, kind):
        return self.agreement + self.other_verdicts[kind] / self.sent.total()

    def share_stopped(self, *, is_hostile):
        return self.stopped[is_hostile] / self.sent[is_hostile]

    def count(self, case, kind):
        self.sent[case.request.is_hostile] += 1
        self.stopped[case.request.is_hostile] += case.ours.is_stopped
        self.fired |= case.ours.rules & case.theirs.rules
        if case.differs:
            (self.other_details if case.verdicts_agree else self.other_verdicts)[kind or "Unexplained"] += 1
            if not kind:
                self.unexplained.append(case)

    def __str__(self):
        lines = [
            f"The same verdict on {self.agreement:.3%} of {self.sent.total():,} requests.",
            f"The edge stopped {self.stopped.total() / self.sent.total():.1%}: "
            f"{self.share_stopped(is_hostile=True):.1%} of those with a hostile value, "
            f"and {self.share_stopped(is_hostile=False):.1%} of the others.",
            f"{len(self.fired)} rules fired on both sides.",
        ]
        lines += [
            f"{kind}: {self.other_verdicts[kind]} other verdicts, and {self.other_details[kind]} other rules or scores"
            for kind in sorted(self.other_verdicts | self.other_details)
        ]
        return "\n".join(lines)


def survey(comparison, count):
    found = Survey()
    for start in range(0, count, BATCH):
        cases = comparison.cases([generate(number) for number in range(start, min(start + BATCH, count))])
        kinds = explanations(comparison, cases)
        for case in cases:
            found.count(case, kinds.get(case.request.number))
    return found
