"""Replays a zone's sample under its present rules and under a draft, and compares."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from ipaddress import ip_address
from itertools import chain, islice, zip_longest
from uuid import UUID, uuid4

from selvedge.contract.events_pb2 import Verdict, Visit
from selvedge.contract.trial_pb2 import Refusal, TrialOutcome
from selvedge.firewall.events.addresses import Kept, kept_by
from selvedge.firewall.events.samples import is_sampled, recent_visits
from selvedge.firewall.lowering import Draft
from selvedge.firewall.managed import ManagedRule, find_rule, managed_sets
from selvedge.firewall.phases.names import SECTIONS
from selvedge.firewall.replay.blind_spots import Caveat, Gap, caveats_for
from selvedge.firewall.replay.configuration import Configuration, Refused
from selvedge.firewall.replay.outcomes import decisive_verdict, fate_of, rules_matched
from selvedge.rules.actions.settling import refuse_for_edge
from selvedge.rules.attached import attached_rules
from selvedge.rules.drafts import RuleDraft
from selvedge.rules.models.rulesets import Rule, Ruleset
from selvedge.zones.models import Zone

# Rules times requests. Beyond this, only the newest requests are replayed.
MOST_STEPS = 400_000
MOST_EXAMPLES = 50
MOST_MANAGED_RULES = 20
SMALL_SAMPLE = 100


@dataclass(frozen=True)
class Replayed:
    """One request, under the present rules and under the draft."""

    visit: Visit
    present: TrialOutcome
    drafted: TrialOutcome

    @cached_property
    def fates(self) -> tuple[str, str]:
        return fate_of(self.present), fate_of(self.drafted)

    @property
    def is_changed(self) -> bool:
        return self.fates[0] != self.fates[1]


@dataclass(frozen=True)
class Transition:
    before: str
    after: str
    requests: int


@dataclass
class RuleEffect:
    position: int
    matched: int = 0
    changed: int = 0


@dataclass(frozen=True)
class ManagedEffect:
    rule: ManagedRule
    changed: int


@dataclass(frozen=True)
class Example:
    visit: Visit
    path: bytes
    query: bytes
    before: str
    after: str
    before_rule_id: UUID | None
    # None if the change comes of a rule that the draft drops.
    rule: int | None
    app_rule: str | None

    @property
    def occurred_at(self) -> datetime:
        return _time_of(self.visit)

    @property
    def client_ip(self) -> str:
        return str(ip_address(self.visit.client_address))

    @property
    def user_agent(self) -> bytes:
        return next((header.value for header in self.visit.headers if header.name.lower() == b"user-agent"), b"")


@dataclass(frozen=True)
class Coverage:
    since: datetime | None
    until: datetime | None
    stands_for: int
    changed_stands_for: int


def _time_of(visit: Visit) -> datetime:
    return datetime.fromtimestamp(0, UTC) + timedelta(microseconds=visit.microseconds)


class WhatIf:
    def __init__(self, zone: Zone, phase: str, rules: Sequence[RuleDraft]) -> None:
        self._zone = zone
        self._draft = Draft(phase, rules, [uuid4() for _ in rules])
        self._positions = {rule_id.bytes: position for position, rule_id in enumerate(self._draft.ids)}
        present = Configuration.of(zone)
        drafted = present.with_draft(self._draft)
        self._rules = [*present.rules(), *drafted.rules()]
        self._heeds_threat_score = present.heeds_threat_score

        sample = recent_visits(zone)
        self._visits = sample[-(MOST_STEPS // max(len(present.rules()), len(drafted.rules()), 1)) :]
        self._is_cut_short = len(self._visits) < len(sample)
        try:
            after = drafted.judge(self._visits)
        except Refused as refused:
            self._blame_draft(refused.refusal)
            raise
        before = present.judge(self._visits, wants_steps=False) if self._visits else []
        self._replayed = [Replayed(*parts) for parts in zip(self._visits, before, after, strict=True)]
        self._changed = [one for one in reversed(self._replayed) if one.is_changed]
        self.replayed, self.changed = len(self._replayed), len(self._changed)

    def _blame_draft(self, refusal: Refusal) -> None:
        if (position := self._positions.get(refusal.rule_id)) is not None:
            rule = Rule(ruleset=Ruleset(phase=self._draft.phase), **self._draft.rules[position].definition)
            refuse_for_edge(self._zone.scope, rule, refusal, {rule.id: f"/rules/{position}"})

    def sample(self) -> Coverage:
        times = [_time_of(visit) for visit in self._visits]
        return Coverage(
            since=min(times, default=None),
            until=max(times, default=None),
            stands_for=sum(visit.weight or 1 for visit in self._visits),
            changed_stands_for=sum(one.visit.weight or 1 for one in self._changed),
        )

    def transitions(self) -> list[Transition]:
        counts = Counter(one.fates for one in self._replayed)
        return [Transition(*fates, requests) for fates, requests in counts.most_common()]

    def rule_effects(self) -> list[RuleEffect]:
        effects = [RuleEffect(position) for position in range(len(self._draft.rules))]
        for one in self._replayed:
            for position in self._matched(one):
                effects[position].matched += 1
                effects[position].changed += one.is_changed
        return effects

    def managed_effects(self) -> list[ManagedEffect]:
        """The managed rules behind the changes, where false positives show first."""
        counts = Counter(rule_id for one in self._changed for rule_id in _managed_rules_behind(one))
        sets = managed_sets() if counts else []
        found = ((find_rule(sets, UUID(bytes=rule_id)), count) for rule_id, count in counts.most_common())
        return [ManagedEffect(rule, count) for rule, count in found if rule][:MOST_MANAGED_RULES]

    def examples(self) -> list[Example]:
        """Newest first within each kind of change, and the kinds in turn, so that a flood hides none."""
        kinds: defaultdict[tuple[object, ...], list[Example]] = defaultdict(list)
        for one in self._changed:
            example = self._example(one)
            kinds[*one.fates, example.rule, example.path].append(example)
        return list(islice(filter(None, chain.from_iterable(zip_longest(*kinds.values()))), MOST_EXAMPLES))

    def caveats(self) -> Iterator[Caveat]:
        if message := self._about_size():
            yield Caveat(Gap.SIZE, message, self.replayed)
        if self._visits and (kept := kept_by(self._zone)) is not Kept.FULL:
            message = f"Visitors' addresses are {kept}, so rules, lists and rate limits saw zeros for what is missing."
            yield Caveat(Gap.ADDRESS, message, self.replayed)
        yield from caveats_for(self._rules, self._positions, self._visits, heeds_threat_score=self._heeds_threat_score)

    def _about_size(self) -> str:
        if not is_sampled(self._zone):
            return "The setting request_sampling is off, so there is nothing to replay."
        if not self._visits:
            return "No request has been sampled in the last day, so there is nothing to replay."
        if self._is_cut_short:
            return "There are so many rules that only the newest requests were replayed."
        return "The sample is small, so rarer kinds of request may be missing." if self.replayed < SMALL_SAMPLE else ""

    def _matched(self, one: Replayed) -> list[int]:
        return [self._positions[rule_id] for rule_id in rules_matched(one.drafted) if rule_id in self._positions]

    def _example(self, one: Replayed) -> Example:
        was, now = decisive_verdict(one.present), decisive_verdict(one.drafted)
        last_matched = next(reversed(self._matched(one)), None)
        path, _, query = (one.drafted.normalized_target or one.visit.target).partition(b"?")
        deciding = (verdict.executor_id or verdict.rule_id for verdict in (now, was) if verdict)
        return Example(
            one.visit,
            path,
            query,
            *one.fates,
            before_rule_id=UUID(bytes=was.rule_id) if was and was.rule_id else None,
            rule=self._positions.get(now.executor_id or now.rule_id, last_matched) if now else last_matched,
            app_rule=next(filter(None, map(self._app_rules.get, deciding)), None),
        )

    @cached_property
    def _app_rules(self) -> dict[bytes, str]:
        return {rule.id.bytes: rule.description for rule in attached_rules(self._zone.id, SECTIONS)}


def _managed_rules_behind(one: Replayed) -> set[bytes]:
    verdicts = (decisive_verdict(one.present), decisive_verdict(one.drafted))
    managed = (verdict for verdict in verdicts if verdict and verdict.source == Verdict.MANAGED_RULE)
    return {match.rule_id for verdict in managed for match in verdict.matches if match.rule_id}
