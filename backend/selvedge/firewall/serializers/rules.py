"""The `action_parameters` and `ratelimit` of the firewall's rules."""

from typing import Any

from rest_framework import serializers

from selvedge.api.fields import IdField, OfferedChoiceField
from selvedge.firewall.phases.names import MANAGED, RATE_LIMITS
from selvedge.rules.serializers.parts import Part

MAX_RESPONSE_BYTES = 30 << 10
MAX_NAMED_RULES = 1000
MAX_NAMES = 100
MAX_FIELD_NAME = 256
MAX_CHARACTERISTICS = 8
MAX_SECONDS = 86_400
MAX_RATE = 1_000_000_000
MAX_THRESHOLD = 10_000

VERDICTS = ["block", "challenge", "js_challenge", "managed_challenge", "log"]
PRODUCTS = ["securityLevel", "rateLimit", "waf"]
# Cloudflare's others, which never run here.
ABSENT_PRODUCTS = ["bic", "hot", "uaBlock", "zoneLockdown"]
ABSENT_PHASES = ["http_request_sbfm"]


def _choice(*choices: str, **options: Any) -> OfferedChoiceField:
    return OfferedChoiceField(choices, **{"lacking": {}, "required": False, **options})


def _list(child: serializers.Field[Any, Any, Any, Any], most: int = MAX_NAMES) -> serializers.ListField:
    return serializers.ListField(child=child, max_length=most, required=False)


class BlockResponseSerializer(Part):
    status_code = serializers.IntegerField(min_value=400, max_value=499)
    content_type = _choice("text/html", "text/plain", "application/json", "text/xml", required=True)
    content = serializers.CharField(allow_blank=True, trim_whitespace=False)

    def validate_content(self, content: str) -> str:
        if len(content.encode()) > MAX_RESPONSE_BYTES:
            raise serializers.ValidationError(f"This may have at most {MAX_RESPONSE_BYTES >> 10} KiB.")
        return content


class Override(Part):
    enabled = serializers.BooleanField(required=False)
    action = _choice(*VERDICTS)
    sensitivity_level = _choice(
        "default", lacking=dict.fromkeys(("medium", "low", "eoff"), "only Cloudflare's DDoS rules have such levels")
    )


class CategoryOverrideSerializer(Override):
    category = serializers.CharField(max_length=100)


class RuleOverrideSerializer(Override):
    id = IdField()
    score_threshold = serializers.IntegerField(min_value=1, max_value=MAX_THRESHOLD, required=False)


class OverridesSerializer(Override):
    categories = _list(CategoryOverrideSerializer())
    rules = _list(RuleOverrideSerializer(), MAX_NAMED_RULES)


class FirewallParametersSerializer(Part):
    """Each action takes some of these."""

    lacking = {"matched_data": "events show the matched text as it is, with credentials masked"}

    response = BlockResponseSerializer(required=False)

    id = IdField(required=False)
    version = _choice("latest")
    overrides = OverridesSerializer(required=False)
    profiles = _list(serializers.CharField(max_length=100))

    ruleset = _choice("current")
    phase = _choice("current")
    phases = _list(_choice(RATE_LIMITS, MANAGED, *ABSENT_PHASES, required=True))
    products = _list(_choice(*PRODUCTS, *ABSENT_PRODUCTS, required=True))
    rulesets = _list(IdField())
    rules = serializers.DictField(child=_list(IdField(), MAX_NAMED_RULES), required=False)
    # A serializer has its own `fields`, but its class keeps the declared ones apart.
    fields = _list(serializers.CharField(max_length=MAX_FIELD_NAME, trim_whitespace=False))  # type: ignore[assignment]


class RateLimitSerializer(Part):
    characteristics = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False), min_length=1, max_length=MAX_CHARACTERISTICS
    )
    period = serializers.IntegerField(min_value=1, max_value=MAX_SECONDS)
    requests_per_period = serializers.IntegerField(min_value=0, max_value=MAX_RATE, required=False)
    score_per_period = serializers.IntegerField(min_value=0, max_value=MAX_RATE, required=False)
    score_response_header_name = serializers.CharField(max_length=100, allow_blank=True, required=False)
    mitigation_timeout = serializers.IntegerField(min_value=0, max_value=MAX_SECONDS, required=False)
    counting_expression = serializers.CharField(allow_blank=True, trim_whitespace=False, required=False)
    # Nothing is cached, so every request that is counted is one for the origin.
    requests_to_origin = serializers.BooleanField(required=False)
