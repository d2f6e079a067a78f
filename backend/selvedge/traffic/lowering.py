"""From stored rules to the entries that hold a Traffic."""

from collections.abc import Mapping
from dataclasses import dataclass

from selvedge.changes.scopes import ScopeRef
from selvedge.contract import edge_pb2, traffic_pb2, trial_pb2
from selvedge.rules.attached import with_attached
from selvedge.rules.models.rulesets import Rule
from selvedge.rules.trials import run_trial
from selvedge.traffic import topics
from selvedge.traffic.models import PageRule, in_running_order
from selvedge.traffic.phases import names


@dataclass(frozen=True, eq=False)
class TrafficEntry:
    kind: int
    topic: str
    # By phase: where its rules go in the Traffic.
    sections: Mapping[str, str]

    @property
    def key(self) -> bytes:
        return bytes([self.kind])

    def lower(self, scope: ScopeRef, *, with_idle: bool = False) -> traffic_pb2.Traffic:
        """Empty if the scope needs no such entry."""
        own = Rule.objects.filter(owner_id=scope.id, ruleset__phase__in=self.sections).select_related("ruleset")
        traffic = traffic_pb2.Traffic()
        for rule in with_attached(scope, self.sections, own):
            if rule.enabled or with_idle:
                getattr(traffic, self.sections[rule.ruleset.phase]).add().MergeFromString(bytes(rule.lowered))
        if names.REDIRECTS in self.sections:
            for page_rule in in_running_order(PageRule.objects.filter(zone_id=scope.id).exclude(lowered=b"")):
                if page_rule.is_active or with_idle:
                    traffic.redirects.add().MergeFromString(bytes(page_rule.lowered))
        return traffic

    def load(self, scope: ScopeRef) -> trial_pb2.Refusal | None:
        """With the rules that are off, so that switching one on cannot fail."""
        value = self.lower(scope, with_idle=True).SerializeToString()
        entry = trial_pb2.TrialEntry(scope=scope.kind.upper(), key=self.key, value=value)
        report = run_trial(trial_pb2.Trial(entries=[entry]), organization_id=scope.organization_id)
        return report.refusal if report.HasField("refusal") else None


TRAFFIC = TrafficEntry(
    edge_pb2.TRAFFIC, topics.TRAFFIC, {names.REDIRECTS: "redirects", names.RESPONSE_HEADERS: "response_headers"}
)
REQUEST_RULES = TrafficEntry(
    edge_pb2.REQUEST_RULES, topics.REQUEST_RULES, {names.REWRITES: "rewrites", names.REQUEST_HEADERS: "request_headers"}
)
BULK_REDIRECTS = TrafficEntry(edge_pb2.BULK_REDIRECTS, topics.BULK_REDIRECTS, {names.BULK_REDIRECTS: "bulk_redirects"})
