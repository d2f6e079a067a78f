import re
from typing import Any

from rest_framework import serializers

from selvedge.api.fields import ID_PATTERN, Input, Output
from selvedge.balancing import limits
from selvedge.balancing.serializers.fields import (
    NO_CONNECTION_COUNTS,
    NO_NETWORKS,
    Draft,
    Optional,
    PoolIdField,
    Stored,
    Unoffered,
    WeightField,
    choice,
    number,
)

POLICIES = ("", "off", "geo", "random", "least_outstanding_requests")
AFFINITIES = ("none", "cookie", "ip_cookie", "header")
SAME_SITE = ("Auto", "Lax", "Strict", "None")
SECURE = ("Auto", "Always", "Never")
FAILOVERS = ("temporary", "sticky", "none")
_TOKEN = r"[!#$%&'*+.^_`|~0-9A-Za-z-]+"
_BY_COUNTRY = "use country_pools"
_NO_RULES = "a load balancer treats all of its requests alike"


class PoolListField(serializers.ListField):
    child = PoolIdField()

    def to_internal_value(self, data: Any) -> list[str]:
        if isinstance(data, list) and not 1 <= len(data) <= limits.MAX_POOLS_IN_LIST:
            raise serializers.ValidationError(f"Give 1 to {limits.MAX_POOLS_IN_LIST} pools.")
        if len(set(ids := super().to_internal_value(data))) < len(ids):
            raise serializers.ValidationError("A pool is in this list twice.")
        return ids


class RandomSteeringInputSerializer(Input):
    default_weight = WeightField(default=1)
    pool_weights = serializers.DictField(child=WeightField(), default=dict, help_text="By the pool's id.")

    def validate_pool_weights(self, weights: dict[str, float]) -> dict[str, float]:
        if len(weights) > limits.MAX_POOLS or not all(re.fullmatch(ID_PATTERN, key) for key in weights):
            raise serializers.ValidationError(f"The keys here are pools' ids, at most {limits.MAX_POOLS}.")
        return weights


class AdaptiveRoutingInputSerializer(Input):
    failover_across_pools = serializers.BooleanField(default=False)


class AffinityAttributesInputSerializer(Input):
    samesite = choice(*SAME_SITE)
    secure = choice(*SECURE)
    drain_duration = number(0, limits.MAX_AFFINITY_SECONDS, 0, "Seconds that a disabled origin keeps its visitors.")
    zero_downtime_failover = choice(*FAILOVERS)
    headers = serializers.ListField(
        child=serializers.CharField(max_length=255), max_length=limits.MAX_AFFINITY_HEADERS, default=list
    )
    require_all_headers = serializers.BooleanField(default=False)

    def validate_headers(self, names: list[str]) -> list[str]:
        for name in names:
            if not re.fullmatch(rf"{_TOKEN}|cookie:{_TOKEN}(,{_TOKEN})*", name):
                raise serializers.ValidationError(f"{name!r} is neither a header's name nor like cookie:one,two.")
        return names

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["samesite"] == "None" and attrs["secure"] == "Never":
            raise serializers.ValidationError({"secure": "Browsers drop a SameSite=None cookie that is not Secure."})
        return attrs


class LoadBalancerInputSerializer(Draft):
    name = serializers.CharField(max_length=1100, help_text="`@`, a name within the zone, or a full name.")
    enabled = serializers.BooleanField(default=True)
    proxied = serializers.BooleanField(default=False)
    ttl = number(1, 86_400, 30, "Of answers that name origins, in seconds.")
    default_pools = PoolListField(help_text="In the order of failover.")
    fallback_pool = PoolIdField(help_text="Gets the requests when no pool is healthy.")
    country_pools = serializers.DictField(child=PoolListField(), default=dict, help_text="By a code such as DE.")
    steering_policy = choice(
        *POLICIES, lacking=NO_CONNECTION_COUNTS | dict.fromkeys(("dynamic_latency", "proximity"), _BY_COUNTRY)
    )
    random_steering = RandomSteeringInputSerializer(required=False)
    adaptive_routing = AdaptiveRoutingInputSerializer(required=False)
    session_affinity = choice(*AFFINITIES, "")
    session_affinity_ttl = number(30, limits.MAX_AFFINITY_SECONDS, 82_800, "The cookie's lifetime in seconds.")
    session_affinity_attributes = AffinityAttributesInputSerializer(required=False)
    region_pools = Unoffered(_BY_COUNTRY)
    pop_pools = Unoffered(_BY_COUNTRY)
    location_strategy = Unoffered("DNS answers are the same everywhere", {"mode": "pop", "prefer_ecs": "proximity"})
    networks = Unoffered(NO_NETWORKS, ["cloudflare"])
    rules = Unoffered(_NO_RULES)
    pool_sets = Unoffered(_NO_RULES)

    def validate_country_pools(self, countries: dict[str, list[str]]) -> dict[str, list[str]]:
        if len(countries) > limits.MAX_COUNTRIES:
            raise serializers.ValidationError(f"Give at most {limits.MAX_COUNTRIES} countries.")
        for code in countries:
            if not re.fullmatch("[A-Z][A-Z0-9]", code):
                raise serializers.ValidationError(f"{code[:20]!r} is not a country's code in capitals, such as DE.")
        return countries

    def validate_session_affinity(self, affinity: str) -> str:
        return affinity or "none"

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["country_pools"] and attrs["steering_policy"] not in ("", "geo"):
            raise serializers.ValidationError({"country_pools": "These need the steering policy geo."})
        needs_requests = {
            "session_affinity": attrs["session_affinity"] != "none",
            "country_pools": attrs["country_pools"],
            "adaptive_routing": attrs["adaptive_routing"]["failover_across_pools"],
            "steering_policy": attrs["steering_policy"] == "least_outstanding_requests",
        }
        if not attrs["proxied"] and (name := next(filter(needs_requests.get, needs_requests), None)):
            raise serializers.ValidationError({name: "This needs a proxied load balancer, which sees the requests."})
        if attrs["session_affinity"] == "header":
            _check_header_affinity(attrs["session_affinity_attributes"])
        return attrs


def _check_header_affinity(attributes: dict[str, Any]) -> None:
    faults = {}
    if not attributes["headers"]:
        faults["headers"] = "Name the headers that tell one session from another."
    if attributes["drain_duration"]:
        faults["drain_duration"] = "Draining needs affinity by cookie."
    if attributes["zero_downtime_failover"] == "sticky":
        faults["zero_downtime_failover"] = "sticky needs affinity by cookie."
    if faults:
        raise serializers.ValidationError({"session_affinity_attributes": faults})


class LoadBalancerPatchSerializer(Optional, LoadBalancerInputSerializer):
    pass


class RandomSteeringSerializer(Output):
    default_weight = serializers.FloatField()
    pool_weights = serializers.DictField(child=serializers.FloatField())


class AdaptiveRoutingSerializer(Output):
    failover_across_pools = serializers.BooleanField()


class AffinityAttributesSerializer(Output):
    samesite = serializers.ChoiceField(SAME_SITE)
    secure = serializers.ChoiceField(SECURE)
    drain_duration = serializers.IntegerField()
    zero_downtime_failover = serializers.ChoiceField(FAILOVERS)
    headers = serializers.ListField(child=serializers.CharField())
    require_all_headers = serializers.BooleanField()


class LoadBalancerSerializer(Stored):
    name = serializers.CharField()
    zone_name = serializers.CharField(source="zone.name")
    enabled = serializers.BooleanField()
    proxied = serializers.BooleanField()
    ttl = serializers.IntegerField()
    default_pools = serializers.ListField(child=serializers.CharField())
    fallback_pool = serializers.CharField()
    country_pools = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
    steering_policy = serializers.ChoiceField(POLICIES)
    random_steering = RandomSteeringSerializer()
    adaptive_routing = AdaptiveRoutingSerializer()
    session_affinity = serializers.ChoiceField(AFFINITIES)
    session_affinity_ttl = serializers.IntegerField()
    session_affinity_attributes = AffinityAttributesSerializer()
