from selvedge.changes.scopes import ScopeRef
from selvedge.contract import traffic_pb2
from selvedge.rules.expressions import Expressions, fault
from selvedge.rules.language.types import Type
from selvedge.rules.models.rulesets import Rule
from selvedge.traffic.phases.parts import lower_text, read_parameters, refuse_body
from selvedge.traffic.serializers import BulkRedirectParametersSerializer, RedirectParametersSerializer

REDIRECT = "redirect"
_PLACE = "action_parameters.from_value"
_LIST_PLACE = "action_parameters.from_list"


def lower_redirect(rule: Rule, scope: ScopeRef, expressions: Expressions) -> traffic_pb2.TrafficRule:
    if not (written := read_parameters(rule, REDIRECT, RedirectParametersSerializer).get("from_value")):
        raise fault(_PLACE, "Say where to redirect.")
    condition = expressions.condition(rule.expression, "expression")
    redirect = traffic_pb2.Redirect(
        target=lower_text(written["target_url"], f"{_PLACE}.target_url", expressions),
        status=written.get("status_code", 301),
        preserves_query=written.get("preserve_query_string", False),
    )
    refuse_body(expressions)
    return traffic_pb2.TrafficRule(id=rule.id.bytes, expression=condition, redirect=redirect)


def lower_bulk_redirect(rule: Rule, scope: ScopeRef, expressions: Expressions) -> traffic_pb2.TrafficRule:
    if not (written := read_parameters(rule, REDIRECT, BulkRedirectParametersSerializer).get("from_list")):
        raise fault(_LIST_PLACE, "Name a list of redirects.")
    list_id = expressions.redirect_list(written["name"], f"{_LIST_PLACE}.name")
    condition = expressions.condition(rule.expression, "expression", with_redirects=True)
    key = expressions.value(written["key"], f"{_LIST_PLACE}.key", types=(Type.TEXT,))
    refuse_body(expressions)
    redirect = traffic_pb2.BulkRedirect(list_id=list_id.bytes, key=traffic_pb2.TrafficText(expression=key))
    return traffic_pb2.TrafficRule(id=rule.id.bytes, expression=condition, bulk_redirect=redirect)
