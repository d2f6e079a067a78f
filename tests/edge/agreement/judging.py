"""A zone that runs one managed set, for an edge or for `selvedge-edge try`."""

from functools import cache

from selvedge.contract.firewall_pb2 import Override
from selvedge.firewall.managed import OWASP, SCORE_RULE
from tests.edge import firewall_scopes
from tests.edge.agreement.generator import HOST
from tests.support.managed import compiled, compiled_set


def firewall(set_id=OWASP, *, level=1, threshold=0, profiles=()):
    rule = firewall_scopes.execute(set_id.bytes, profiles=profiles)
    for higher in range(2, level + 1):
        rule.execute.categories.add(category=f"paranoia-level-{higher}").override.state = Override.ON
    if threshold:
        rule.execute.rules.add(rule_id=SCORE_RULE.bytes).override.score_threshold = threshold
    return firewall_scopes.firewall(managed=[rule])


def managed_set(set_id=OWASP):
    return firewall_scopes.managed_set(set_id.bytes, compiled(set_id))


def outcomes(requests, zone, set_id=OWASP):
    report = firewall_scopes.trial(zone, *map(_visit, requests), platform=managed_set(set_id))
    assert not report.HasField("refusal"), report.refusal
    return report.outcomes


def matched_rules(outcome, set_id=OWASP):
    """The number of the rule behind each match that its verdicts name."""
    numbers = _numbers(set_id)
    return [numbers[match.rule_id] for verdict in outcome.verdicts for match in verdict.matches]


def stopped(requests, set_id=OWASP, **choices):
    return [outcome.is_stopped for outcome in outcomes(requests, firewall(set_id, **choices), set_id)]


@cache
def _numbers(set_id):
    return {rule.id: rule.number for rule in compiled_set(set_id).message.rules}


def _visit(request):
    return firewall_scopes.visit(
        request.target, *request.fields, host=HOST, method=request.method, version="HTTP/1.1", body=request.body
    )
