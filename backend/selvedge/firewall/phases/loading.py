"""The last check before rules are saved."""

from selvedge.api.errors import Invalid
from selvedge.changes.scopes import PLATFORM, ScopeKind, ScopeRef
from selvedge.contract import trial_pb2
from selvedge.firewall.lowering import FIREWALL_KEY, lower_all_rules, lower_firewall
from selvedge.fleet.models import Edge, Publication
from selvedge.rules.trials import run_trial


def load_rules(scope: ScopeRef) -> trial_pb2.Refusal | None:
    if scope.kind == ScopeKind.PLATFORM:
        _spare_older_edges()
    value = lower_all_rules(scope).SerializeToString()
    entry = trial_pb2.TrialEntry(scope=scope.kind.upper(), key=FIREWALL_KEY, value=value)
    report = run_trial(trial_pb2.Trial(entries=[entry]), organization_id=scope.organization_id)
    return report.refusal if report.HasField("refusal") else None


def _spare_older_edges() -> None:
    """One that has no firewall passes on no request to which a rule applies, and the operator's apply to all."""
    older = sorted(Edge.objects.filter(predates_firewall=True).values_list("name", flat=True))
    is_first = not Publication.objects.filter(scope_id=PLATFORM.id, has_firewall=True).exists()
    if older and is_first and lower_firewall(PLATFORM):
        raise Invalid(
            f"These edges have no firewall, and would stop proxying every zone: {', '.join(older)}. "
            "Upgrade them, or take them out of service."
        )
