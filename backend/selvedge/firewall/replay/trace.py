"""Takes one made-up request through a zone's rules, and tells of each step in the shape of Cloudflare's Trace."""

from collections.abc import Iterator, Set
from functools import cached_property
from itertools import groupby
from typing import Any
from uuid import UUID

from selvedge.contract.events_pb2 import Match, Verdict, Visit
from selvedge.contract.trial_pb2 import Step
from selvedge.dns.reading import ZoneRecords
from selvedge.firewall.events.texts import to_text
from selvedge.firewall.managed import ManagedSet, find_rule, managed_sets
from selvedge.firewall.phases.names import CUSTOM, MANAGED, RATE_LIMITS, SECTIONS
from selvedge.firewall.replay.configuration import Configuration
from selvedge.firewall.replay.outcomes import BAD_REQUEST, action_of, fate_of, rules_matched
from selvedge.rules.attached import attached_rules
from selvedge.rules.models.rulesets import Rule
from selvedge.zones.models import Zone
from selvedge.zones.names import ancestors

Json = dict[str, Any]

_PHASES = {
    Verdict.OPERATOR: "operator",
    Verdict.CUSTOM_RULE: CUSTOM,
    Verdict.RATE_LIMIT: RATE_LIMITS,
    Verdict.MANAGED_RULE: MANAGED,
}
_PRODUCTS = {
    Verdict.ACCESS_RULE: "access_rules",
    Verdict.SECURITY_LEVEL: "security_level",
    Verdict.WORK_BUDGET: "work_budget",
}
# Fields that an edge looks up by the address, and what stands for each in a Visit.
_PLACES = {
    "ip.src.asnum": "as_number",
    "ip.src.continent": "continent",
    "ip.src.country": "country",
    "ip.src.is_in_european_union": "country",
}
_SHOWN = ("description", "expression", "action", "action_parameters")


class Trace:
    def __init__(self, zone: Zone, visit: Visit, readable: Set[UUID]) -> None:
        """`readable` are the scopes whose rules the caller may read. Of others, they learn only that one matched."""
        self.zone, self._visit, self._host, self._readable = zone, visit, visit.host.decode(), readable
        self._configuration = Configuration.of(zone)
        (self._outcome,) = self._configuration.judge([visit])
        self._matched = set(rules_matched(self._outcome))
        # Each rule's first step. It has another if it stops another reading of the path.
        self._steps: dict[tuple[int, bytes], Step] = {}
        for step in self._outcome.steps:
            self._steps.setdefault((step.source, step.rule_id), step)
        self.verdict = fate_of(self._outcome)
        self.target = to_text(self._outcome.normalized_target) or None

    @property
    def status_code(self) -> int | None:
        if self.verdict == BAD_REQUEST:
            return 400
        if not self._outcome.is_stopped:
            return None
        last = self._outcome.verdicts[-1]
        own = (rule.response.status for rule in self._configuration.rules() if rule.id == last.rule_id)
        if self.verdict != "block" or last.source == Verdict.WORK_BUDGET:
            return 403
        return next(own, 0) or (429 if last.source == Verdict.RATE_LIMIT else 403)

    def notes(self) -> Iterator[str]:
        names = [self._host, *(f"*.{name}" for name in ancestors(self._host))]
        records = ZoneRecords(self.zone)
        records.load(names)
        if self.zone.paused or not self.zone.is_served:
            yield f"{self.zone.name} is paused or not yet active, so its real requests do not pass these rules."
        elif not any(each.proxied and each.serves_http for name in names for each in records.at(name)):
            yield f"{self._host} has no proxied record, so its real requests do not pass these rules."
        steps = self._steps.values()
        if any(step.source == Verdict.RATE_LIMIT and step.rule_id in self._matched for step in steps):
            yield "A rate limit matched. It acts only on requests beyond its limit, and a trace is counted alone."
        if any(step.source in _PHASES and not step.matched and step.rule_id in self._matched for step in steps):
            yield "A rule matched the path as some origins read it: decoded, or without `;` parameters."
        yield from self._about_facts()

    def _about_facts(self) -> Iterator[str]:
        fields, visit = self._configuration.fields(), self._visit
        if unknown := sorted(name for name, fact in _PLACES.items() if name in fields and not getattr(visit, fact)):
            yield f"Rules read {', '.join(unknown)}. A trace takes those from `context`, and not from the address."
        if visit.is_secure and any(name.startswith("cf.tls_") for name in fields):
            yield "Rules read details of TLS or a client certificate, and a traced request has none."

    @property
    def trace(self) -> list[Json]:
        items = []
        for source, steps in groupby(self._steps.values(), lambda step: step.source):
            if source in _PHASES:
                rulesets = [self._ruleset(list(of_one)) for _, of_one in groupby(steps, lambda step: step.ruleset_id)]
                items.append(_holding(rulesets, step_name=_PHASES[source], type="phase"))
            else:
                items.append(self._product(source))
        if any(verdict.source == Verdict.WORK_BUDGET for verdict in self._outcome.verdicts):
            items.append(self._product(Verdict.WORK_BUDGET))
        return items

    def _product(self, source: Verdict.Source) -> Json:
        item: Json = {"step_name": _PRODUCTS[source], "type": "product", "matched": False}
        for verdict in self._outcome.verdicts:
            if verdict.source == source:
                item |= {"matched": True, "action": action_of(verdict), "matches": [*map(self._match, verdict.matches)]}
        return item

    def _ruleset(self, steps: list[Step]) -> Json:
        rows = [self._rows.get(step.rule_id) for step in steps]
        pairs = zip(steps, rows, strict=True)
        rules = [self._rule(step, row) for step, row in pairs if row or step.rule_id in self._matched]
        item = _holding(rules, step_name=steps[0].ruleset_id.hex(), type="ruleset")
        if ruleset := next((row.ruleset for row in rows if row), None):
            item |= {"name": ruleset.name, "kind": ruleset.kind, "description": ruleset.description}
        return item

    def _rule(self, step: Step, row: Rule | None) -> Json:
        has_matched = step.rule_id in self._matched
        item: Json = {"step_name": step.rule_id.hex(), "type": "rule", "matched": has_matched}
        verdicts = [each for each in self._outcome.verdicts if each.source == step.source] if has_matched else []
        own = [verdict for verdict in verdicts if verdict.rule_id == step.rule_id]
        if row is None:
            return item | ({"action": action_of(own[0])} if own else {})
        item |= {name: value for name in _SHOWN if (value := getattr(row, name)) is not None}
        item["matches"] = [self._match(match) for verdict in own for match in verdict.matches]
        if executed := [verdict for verdict in verdicts if verdict.executor_id == step.rule_id]:
            item["trace"] = [*map(self._managed, executed)]
        return item

    def _managed(self, verdict: Verdict) -> Json:
        return {
            "step_name": verdict.rule_id.hex(),
            "type": "rule",
            "matched": True,
            "action": action_of(verdict),
            "description": self._describe(verdict.rule_id),
            "matches": [*map(self._match, verdict.matches)],
            **({"score": verdict.score, "threshold": verdict.threshold} if verdict.threshold else {}),
        }

    def _match(self, match: Match) -> Json:
        found = {"field": to_text(match.field), "text": to_text(match.text)}
        if not match.rule_id:
            return found
        return found | {
            "rule_id": match.rule_id.hex(),
            "description": self._describe(match.rule_id),
            "score": match.score,
        }

    def _describe(self, rule_id: bytes) -> str:
        rule = find_rule(self._managed_sets, UUID(bytes=rule_id))
        return f"{rule.number}: {rule.description}" if rule else ""

    @cached_property
    def _managed_sets(self) -> list[ManagedSet]:
        return managed_sets()

    @cached_property
    def _rows(self) -> dict[bytes, Rule]:
        rules = Rule.objects.filter(owner_id__in=self._readable).select_related("ruleset").defer("lowered")
        attached = attached_rules(self.zone.id, SECTIONS) if self.zone.id in self._readable else []
        return {rule.id.bytes: rule for rule in (*rules, *attached)}


def _holding(inner: list[Json], **item: str) -> Json:
    return {**item, "matched": any(each["matched"] for each in inner), "trace": inner}
