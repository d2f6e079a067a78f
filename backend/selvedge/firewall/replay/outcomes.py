"""What became of one request, in a word."""

from selvedge.contract import firewall_pb2
from selvedge.contract.events_pb2 import Verdict
from selvedge.contract.trial_pb2 import TrialOutcome

ALLOW, LOG = "allow", "log"
# The edge answers 400 before any rule sees the request.
BAD_REQUEST = "bad_request"
FATES = (ALLOW, LOG, "block", "challenge", "js_challenge", "managed_challenge", BAD_REQUEST)


def fate_of(outcome: TrialOutcome) -> str:
    if not outcome.normalized_target:
        return BAD_REQUEST
    verdict = decisive_verdict(outcome)
    return action_of(verdict) if verdict else ALLOW


def decisive_verdict(outcome: TrialOutcome) -> Verdict | None:
    """The one that stopped the request or, failing that, the first that logged it."""
    if outcome.is_stopped and outcome.verdicts:
        return outcome.verdicts[-1]
    return next((verdict for verdict in outcome.verdicts if verdict.action == firewall_pb2.LOG), None)


def rules_matched(outcome: TrialOutcome) -> list[bytes]:
    """Each once. A rule that logs only another reading of the path leaves a verdict, but no step."""
    stepped = (step.rule_id for step in outcome.steps if step.matched)
    acted = (each.executor_id or each.rule_id for each in outcome.verdicts if each.source != Verdict.WORK_BUDGET)
    return list(dict.fromkeys((*stepped, *acted)))


def action_of(verdict: Verdict) -> str:
    return firewall_pb2.Action.Name(verdict.action).lower()
