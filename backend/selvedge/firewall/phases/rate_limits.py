import hashlib
import re

from selvedge.contract import firewall_pb2
from selvedge.firewall.serializers.rules import RateLimitSerializer
from selvedge.rules.expressions import Expressions, fault
from selvedge.rules.models.rulesets import Rule
from selvedge.rules.serializers.parts import read_part

# Cloudflare's data centre. Each edge counts alone, whether or not a rule names this.
EDGE = "cf.colo.id"
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")


def lower_rate_limit(rule: Rule, expressions: Expressions) -> firewall_pb2.RateLimit:
    if rule.ratelimit is None:
        raise fault("ratelimit", "A rule in this phase needs one.")
    written = read_part(RateLimitSerializer, "ratelimit", rule.ratelimit)
    requests, score = written.get("requests_per_period"), written.get("score_per_period")
    header = written.get("score_response_header_name", "")
    if bool(requests) == bool(score):
        raise fault("ratelimit", "Give either requests_per_period or score_per_period, of at least 1.")
    if bool(score) != bool(header):
        raise fault("ratelimit.score_response_header_name", "This goes with score_per_period, and only with that.")
    if header and not _HEADER_NAME.fullmatch(header):
        raise fault("ratelimit.score_response_header_name", "This is not the name of a header.")
    limit = firewall_pb2.RateLimit(
        characteristics=[
            expressions.value(text, f"ratelimit.characteristics.{index}")
            for index, text in enumerate(written["characteristics"])
            if text.strip() != EDGE
        ],
        period_seconds=written["period"],
        limit=requests or score,
        mitigation_seconds=written.get("mitigation_timeout"),
        score_header=header.lower(),
    )
    if (counting := written.get("counting_expression", "")).strip():
        place = "ratelimit.counting_expression"
        limit.counting_expression.CopyFrom(expressions.condition(counting, place, with_response=True))
    # So that raising a limit or narrowing a rule frees at once whoever it had caught.
    counted = rule.id.bytes + limit.SerializeToString() + rule.expression.encode()
    limit.counter_id = hashlib.sha256(counted).digest()[:16]
    limit.spares_hits = written.get("requests_to_origin", False)
    return limit
