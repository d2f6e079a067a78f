"""One expression, checked as saving it would be."""

from uuid import UUID

from selvedge.contract import firewall_pb2
from selvedge.contract.rules_pb2 import Expression, Node
from selvedge.contract.trial_pb2 import Trial, TrialEntry
from selvedge.firewall.lowering import FIREWALL_KEY
from selvedge.rules.expressions import Lists
from selvedge.rules.language import Compiled, compile_expression, compile_value
from selvedge.rules.trials import run_trial

_ANY_ID = bytes(16)


def check_expression(text: str, purpose: str, organization_id: UUID | None) -> Compiled:
    """Raises ExpressionError."""
    # A rate limit has a place for every kind of expression.
    limit = firewall_pb2.RateLimit(period_seconds=10, limit=1, counter_id=_ANY_ID)
    if purpose == "characteristic":
        compiled = compile_value(text)
        limit.characteristics.append(compiled.message)
    else:
        compiled = compile_expression(text, find_list=Lists(organization_id), with_response=purpose == "counting")
        limit.counting_expression.CopyFrom(compiled.message)
    always = Expression(nodes=[Node(kind=Node.BOOLEAN, number=1)])
    rule = firewall_pb2.Rule(
        id=_ANY_ID, ruleset_id=_ANY_ID, expression=always, action=firewall_pb2.LOG, rate_limit=limit
    )
    entry = TrialEntry(key=FIREWALL_KEY, value=firewall_pb2.Firewall(rate_limits=[rule]).SerializeToString())
    report = run_trial(Trial(entries=[entry]), organization_id=organization_id)
    if report.HasField("refusal"):
        raise compiled.error_at(report.refusal.node, report.refusal.reason)
    return compiled
