"""All that an edge would hold for a zone's firewall, as the entries of a trial."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self
from uuid import UUID

from selvedge.api.errors import Invalid
from selvedge.changes.scopes import PLATFORM, Scoped
from selvedge.contract import edge_pb2, firewall_pb2
from selvedge.contract.events_pb2 import Visit
from selvedge.contract.rules_pb2 import Expression, Node
from selvedge.contract.trial_pb2 import Refusal, Trial, TrialEntry, TrialOutcome
from selvedge.firewall.access_targets import keys_covering
from selvedge.firewall.lowering import FIREWALL_KEY, Draft, lower_firewall
from selvedge.firewall.managed import compiled_sets
from selvedge.fleet.models import Entry
from selvedge.rules.trials import run_trial
from selvedge.zones.models import Zone


class Refused(Invalid):
    def __init__(self, refusal: Refusal) -> None:
        super().__init__(f"The edges would refuse these rules: {refusal.reason}")
        self.refusal = refusal


def expressions_of(rule: firewall_pb2.Rule) -> tuple[Expression, ...]:
    return rule.expression, *rule.rate_limit.characteristics, rule.rate_limit.counting_expression


@dataclass(frozen=True)
class Configuration:
    """Rules are as they were last saved. Lists and access rules, which may be huge, are as they were last published."""

    zone: Zone
    firewalls: Mapping[TrialEntry.Scope, firewall_pb2.Firewall | None]

    @classmethod
    def of(cls, zone: Zone) -> Self:
        owners: dict[TrialEntry.Scope, Scoped] = {
            TrialEntry.PLATFORM: PLATFORM,
            TrialEntry.ORGANIZATION: zone.organization,
            TrialEntry.ZONE: zone,
        }
        return cls(zone, {scope: lower_firewall(owner) for scope, owner in owners.items()})

    def with_draft(self, draft: Draft) -> Self:
        return replace(self, firewalls={**self.firewalls, TrialEntry.ZONE: lower_firewall(self.zone, draft)})

    @property
    def heeds_threat_score(self) -> bool:
        return any(firewall.settings.challenged_threat_score for firewall in filter(None, self.firewalls.values()))

    def rules(self) -> list[firewall_pb2.Rule]:
        return [
            rule
            for firewall in filter(None, self.firewalls.values())
            for rule in (*firewall.custom_rules, *firewall.rate_limits, *firewall.managed_rules)
        ]

    def fields(self) -> set[str]:
        return {node.text.decode() for node in self._nodes() if node.kind == Node.FIELD}

    def judge(self, visits: Sequence[Visit], *, wants_steps: bool = True) -> Sequence[TrialOutcome]:
        entries = [*self._firewalls(), *self._managed_sets(), *self._lists(), *self._access_rules(visits)]
        trial = Trial(entries=entries, visits=visits, wants_steps=wants_steps)
        report = run_trial(trial, organization_id=self.zone.organization_id)
        if report.HasField("refusal"):
            raise Refused(report.refusal)
        return report.outcomes

    def _nodes(self) -> Iterator[Node]:
        return (node for rule in self.rules() for expression in expressions_of(rule) for node in expression.nodes)

    def _firewalls(self) -> Iterator[TrialEntry]:
        for scope, firewall in self.firewalls.items():
            if firewall:
                yield TrialEntry(scope=scope, key=FIREWALL_KEY, value=firewall.SerializeToString())

    def _managed_sets(self) -> Iterator[TrialEntry]:
        executed = {rule.execute.set_id for rule in self.rules() if rule.action == firewall_pb2.EXECUTE}
        for set_id, compiled in compiled_sets().items() if executed else ():
            if set_id.bytes in executed:
                key = bytes([edge_pb2.MANAGED_SET]) + set_id.bytes
                yield TrialEntry(scope=TrialEntry.PLATFORM, key=key, value=compiled)

    def _lists(self) -> Iterator[TrialEntry]:
        ids = {node.text for node in self._nodes() if node.kind == Node.IN_LIST}
        return self._published(TrialEntry.ORGANIZATION, edge_pb2.LIST, ids)

    def _access_rules(self, visits: Sequence[Visit]) -> Iterator[TrialEntry]:
        """Only those that could match."""
        keys = {key for visit in visits for key in keys_covering(visit.client_address, visit.as_number, visit.country)}
        for scope, firewall in self.firewalls.items():
            if firewall and firewall.has_access_rules:
                yield from self._published(scope, edge_pb2.ACCESS_RULE, keys)

    def _published(self, scope: TrialEntry.Scope, kind: int, rests: Iterable[bytes]) -> Iterator[TrialEntry]:
        scope_id: UUID = self.zone.id if scope == TrialEntry.ZONE else self.zone.organization_id
        entries = Entry.objects.filter(scope_id=scope_id, key__in=[bytes([kind]) + rest for rest in rests])
        for key, value in entries.values_list("key", "value"):
            if value is not None:
                yield TrialEntry(scope=scope, key=bytes(key), value=bytes(value))
