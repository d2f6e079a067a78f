import re
from collections.abc import Collection, Mapping

from selvedge.changes.scopes import ScopeRef
from selvedge.contract import traffic_pb2
from selvedge.rules.expressions import Expressions, fault
from selvedge.rules.models.rulesets import Rule
from selvedge.traffic.phases.parts import REWRITE, lower_text, read_parameters, refuse_body
from selvedge.traffic.serializers import HeaderParametersSerializer

MAX_HEADERS = 100
MAX_NAME = 128
_PLACE = "action_parameters.headers"

# The edge refuses these too, in traffic/check.c.
_RESERVED = {
    "content-(length|encoding|range)|transfer-encoding|trailer": "it says how to read the body",
    "connection|keep-alive|upgrade|te|http2-settings|sec-websocket-.*"
    "|proxy(-connection|-authenticate|-authorization)?": "it belongs to one connection",
    "cf-.*": "names that begin with cf- are the edge's own",
}
_RESERVED_IN_REQUESTS = _RESERVED | {
    "host|expect|cdn-loop|accept-encoding|x-forwarded-(for|proto)": "the edge decides what the origin gets in it"
}


def lower_request_headers(rule: Rule, scope: ScopeRef, expressions: Expressions) -> traffic_pb2.TrafficRule:
    return _lower(rule, expressions, with_response=False)


def lower_response_headers(rule: Rule, scope: ScopeRef, expressions: Expressions) -> traffic_pb2.TrafficRule:
    return _lower(rule, expressions, with_response=True)


def _lower(rule: Rule, expressions: Expressions, *, with_response: bool) -> traffic_pb2.TrafficRule:
    headers = read_parameters(rule, REWRITE, HeaderParametersSerializer).get("headers", {})
    _check_names(headers, _RESERVED if with_response else _RESERVED_IN_REQUESTS)
    condition = expressions.condition(rule.expression, "expression", with_response=with_response)
    lowered = traffic_pb2.TrafficRule(id=rule.id.bytes, expression=condition)
    # PostgreSQL does not keep the order of a JSON object's keys.
    for name, written in sorted(headers.items()):
        edit = lowered.header_edits.add(operation=written["operation"].upper(), name=name.encode())
        if edit.operation != edit.REMOVE:
            edit.value.CopyFrom(lower_text(written, f"{_PLACE}.{name}", expressions, with_response=with_response))
    refuse_body(expressions)
    return lowered


def _check_names(names: Collection[str], reserved: Mapping[str, str]) -> None:
    if not 1 <= len(names) <= MAX_HEADERS:
        raise fault(_PLACE, f"A rule changes 1 to {MAX_HEADERS} headers.")
    seen: set[str] = set()
    for name in names:
        if not re.fullmatch(f"[A-Za-z0-9_-]{{1,{MAX_NAME}}}", name):
            raise fault(_PLACE, f"{name[:80]!r} is no header's name: use 1 to {MAX_NAME} letters, digits, - and _.")
        for pattern, reason in reserved.items():
            if re.fullmatch(pattern, name.lower().replace("_", "-")):
                raise fault(f"{_PLACE}.{name}", f"No rule may change this header: {reason}.")
        if name.lower() in seen:
            raise fault(f"{_PLACE}.{name}", "This header is named twice. To add a second value, use a second rule.")
        seen.add(name.lower())
