from selvedge.changes.scopes import ScopeRef
from selvedge.contract import traffic_pb2
from selvedge.rules.expressions import Expressions, fault
from selvedge.rules.models.rulesets import Rule
from selvedge.traffic.phases.parts import REWRITE, lower_text, read_parameters, refuse_body
from selvedge.traffic.serializers import RewriteParametersSerializer

_PLACE = "action_parameters.uri"


def lower_rewrite(rule: Rule, scope: ScopeRef, expressions: Expressions) -> traffic_pb2.TrafficRule:
    if not (written := read_parameters(rule, REWRITE, RewriteParametersSerializer).get("uri")):
        raise fault(_PLACE, "Give a new path, a new query, or both.")
    condition = expressions.condition(rule.expression, "expression")
    rewrite = traffic_pb2.Rewrite()
    if "path" in written:
        rewrite.path.CopyFrom(lower_text(written["path"], f"{_PLACE}.path", expressions))
    if any(written.get("query", {}).values()):
        rewrite.query.CopyFrom(lower_text(written["query"], f"{_PLACE}.query", expressions))
    else:
        rewrite.drops_query = "query" in written
    refuse_body(expressions)
    return traffic_pb2.TrafficRule(id=rule.id.bytes, expression=condition, rewrite=rewrite)
