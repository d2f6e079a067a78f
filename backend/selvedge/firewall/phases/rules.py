"""From one stored rule to the contract's."""

from collections.abc import Mapping
from typing import Any

from selvedge.changes.scopes import ScopeKind, ScopeRef
from selvedge.contract import firewall_pb2
from selvedge.firewall.phases.managed import lower_execute
from selvedge.firewall.phases.names import CUSTOM, MANAGED, RATE_LIMITS
from selvedge.firewall.phases.rate_limits import lower_rate_limit
from selvedge.firewall.phases.skips import lower_skip
from selvedge.firewall.serializers.rules import VERDICTS, FirewallParametersSerializer
from selvedge.rules.expressions import Expressions, fault
from selvedge.rules.models.rulesets import EXECUTE, Rule
from selvedge.rules.serializers.parts import read_part

SKIP = "skip"
_SKIP_REST, _SKIP_MANAGED = ("ruleset", "phase"), ("rulesets", "rules", "fields")
_VERDICTS = {**dict.fromkeys(VERDICTS, ()), "block": ("response",), EXECUTE: ("id", "version")}

# The actions of each phase, and the parameters that each takes.
Actions = Mapping[str, tuple[str, ...]]
ACTIONS: Mapping[str, Actions] = {
    CUSTOM: {**_VERDICTS, SKIP: (*_SKIP_REST, "phases", "products", *_SKIP_MANAGED)},
    RATE_LIMITS: _VERDICTS,
    MANAGED: {EXECUTE: ("id", "version", "overrides", "profiles"), SKIP: (*_SKIP_REST, *_SKIP_MANAGED)},
}
# The operator's rules cannot switch off an organization's.
OPERATORS_ACTIONS: Actions = {**_VERDICTS, SKIP: ("ruleset",)}


def lower_rule(rule: Rule, scope: ScopeRef, expressions: Expressions) -> firewall_pb2.Rule:
    phase, action = rule.ruleset.phase, rule.action
    parameters = _parameters(rule, OPERATORS_ACTIONS if scope.kind == ScopeKind.PLATFORM else ACTIONS[phase])
    is_group = action == EXECUTE and phase != MANAGED
    is_unlogged = rule.logging == {"enabled": False}
    if is_unlogged and action != SKIP:
        raise fault("logging.enabled", "Only a skip can go without an event.")
    if action == EXECUTE and "id" not in parameters:
        raise fault("action_parameters.id", "Name the ruleset to execute.")
    if action == EXECUTE and not rule.ruleset.is_entrypoint:
        raise fault("action", "Only an entrypoint executes rulesets.")
    has_limit = phase == RATE_LIMITS and not is_group
    if rule.ratelimit and not has_limit:
        raise fault("ratelimit", f"Only a rule in the phase {RATE_LIMITS} has one, and none that executes a ruleset.")
    return firewall_pb2.Rule(
        id=rule.id.bytes,
        ruleset_id=rule.ruleset.id.bytes,
        expression=expressions.condition(rule.expression, "expression"),
        action="GROUP" if is_group else action.upper(),
        response=_response(parameters["response"]) if "response" in parameters else None,
        skip=lower_skip(parameters) if action == SKIP else None,
        execute=lower_execute(parameters) if action == EXECUTE and not is_group else None,
        rate_limit=lower_rate_limit(rule, expressions) if has_limit else None,
        is_unlogged=is_unlogged,
    )


def _parameters(rule: Rule, actions: Actions) -> dict[str, Any]:
    if (taken := actions.get(rule.action)) is None:
        raise fault("action", f"{rule.action!r} is not offered here. The actions are {', '.join(actions)}.")
    for name in rule.action_parameters or ():
        if name not in taken:
            reason = FirewallParametersSerializer.lacking.get(name)
            reason = reason or f"here {rule.action} takes {', '.join(taken) or 'no parameters'}"
            raise fault(f"action_parameters.{name[:80]}", f"This is not offered: {reason}.")
    return read_part(FirewallParametersSerializer, "action_parameters", rule.action_parameters)


def _response(written: Mapping[str, Any]) -> firewall_pb2.BlockResponse:
    return firewall_pb2.BlockResponse(
        status=written["status_code"], content_type=written["content_type"], content=written["content"].encode()
    )
