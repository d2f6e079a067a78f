"""What the rules of every phase here have in common."""

from collections.abc import Mapping
from typing import Any

from selvedge.api.schema import SerializerClass
from selvedge.contract import traffic_pb2
from selvedge.rules.expressions import Expressions, fault
from selvedge.rules.language.types import Type
from selvedge.rules.models.rulesets import Rule
from selvedge.rules.serializers.parts import read_part

REWRITE = "rewrite"
_WRITABLE = (Type.TEXT, Type.INTEGER, Type.ADDRESS)


def read_parameters(rule: Rule, action: str, shape: SerializerClass) -> dict[str, Any]:
    """Refuses whatever else the rule asks for."""
    if rule.action != action:
        raise fault("action", f"{rule.action!r} is not offered here. The action is {action}.")
    if rule.ratelimit:
        raise fault("ratelimit", "Only a rule in the phase http_ratelimit has one.")
    if rule.logging == {"enabled": True}:
        raise fault("logging.enabled", "Only the firewall's rules make events.")
    return read_part(shape, "action_parameters", rule.action_parameters)


def lower_text(
    written: Mapping[str, Any], place: str, expressions: Expressions, *, with_response: bool = False
) -> traffic_pb2.TrafficText:
    if source := written.get("expression"):
        computed = expressions.value(source, f"{place}.expression", types=_WRITABLE, with_response=with_response)
        return traffic_pb2.TrafficText(expression=computed)
    return traffic_pb2.TrafficText(literal=written["value"].encode())


def refuse_body(expressions: Expressions) -> None:
    if found := expressions.first_use(lambda field: field.is_of_body):
        field, place = found
        raise fault(place, f"Only the firewall's rules can use `{field.name}`: these do not wait for the body.")
