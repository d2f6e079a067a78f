import re
from ipaddress import ip_address
from typing import Any

from rest_framework import serializers

from selvedge.api.fields import IdField, Input, NameField, Output, TimeField
from selvedge.api.queries import Query
from selvedge.balancing.limits import MAX_NOTIFIED, MAX_ORIGINS_IN_POOL
from selvedge.balancing.origins import Origin, identity
from selvedge.balancing.serializers.fields import (
    NO_CONNECTION_COUNTS,
    NO_NETWORKS,
    Draft,
    Optional,
    Stored,
    Unoffered,
    WeightField,
    choice,
    headers_field,
    number,
    read_host_header,
    read_host_name,
)

POLICIES = ("random", "hash", "least_outstanding_requests")
_EVERY_EDGE = "every edge checks for itself"
_NO_PROXIMITY = "there is no steering by proximity"


class PoolQuery(Query):
    monitor = IdField(required=False)


class PoolOriginInputSerializer(Input):
    name = NameField(allow_blank=True, default="")
    address = serializers.CharField(max_length=1000, help_text="An IP address or a host's name.")
    port = number(0, 65535, 0, "0 is 80 for plain HTTP, and 443 for TLS.")
    weight = WeightField(default=1)
    enabled = serializers.BooleanField(default=True)
    header = headers_field("Only `Host`.")
    virtual_network_id = Unoffered(NO_NETWORKS)
    flatten_cname = serializers.BooleanField(required=False, help_text="Refused unless true.")

    def validate_address(self, text: str) -> str:
        try:
            address = ip_address(text.removeprefix("[").removesuffix("]"))
        except ValueError:
            if re.fullmatch(r"[0-9.]+|[0-9a-fA-F]*:[0-9a-fA-F]*:.*", text):
                raise serializers.ValidationError("This is not an IP address.") from None
            return read_host_name(text)
        if "%" in text or address.is_unspecified or address.is_multicast:
            raise serializers.ValidationError("This is not one host's address.")
        return str(address)

    def validate_header(self, header: dict[str, list[str]]) -> dict[str, list[str]]:
        if any(name.lower() != "host" for name in header):
            raise serializers.ValidationError("Only Host can be set here. A request header rule can set others.")
        hosts = read_host_header([value for values in header.values() for value in values])
        return {"Host": hosts} if hosts else {}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs.pop("virtual_network_id", None)
        if not attrs.pop("flatten_cname", True):
            raise serializers.ValidationError({"flatten_cname": "A load balancer never answers with a CNAME."})
        return attrs


class OriginSteeringInputSerializer(Input):
    policy = choice(*POLICIES, lacking=NO_CONNECTION_COUNTS)


class MonitorIdField(IdField):
    def validate_empty_values(self, data: Any) -> tuple[bool, Any]:
        """Some clients take the monitor away with an empty string."""
        return super().validate_empty_values(None if data == "" else data)


class PoolInputSerializer(Draft):
    name = serializers.RegexField(
        r"^[A-Za-z0-9_-]+\Z", max_length=100, error_messages={"invalid": "Use only letters, digits, - and _."}
    )
    enabled = serializers.BooleanField(default=True)
    origins = serializers.ListField(child=PoolOriginInputSerializer(), min_length=1)
    minimum_origins = number(1, MAX_ORIGINS_IN_POOL, 1, "With fewer healthy origins, the pool is unhealthy.")
    origin_steering = OriginSteeringInputSerializer(required=False)
    monitor = MonitorIdField(source="monitor_id", allow_null=True, default=None)
    check_regions = Unoffered(_EVERY_EDGE, ["ALL_REGIONS"])
    health_sources = Unoffered(_EVERY_EDGE)
    latitude = Unoffered(_NO_PROXIMITY)
    longitude = Unoffered(_NO_PROXIMITY)
    load_shedding = Unoffered("lower the pool's weight", {"default_policy": "random", "session_policy": "hash"})
    monitor_group = Unoffered("a pool has one monitor")
    networks = Unoffered(NO_NETWORKS, ["cloudflare"])
    notification_email = serializers.CharField(
        max_length=2000, allow_blank=True, default="", help_text="Members to mail about its health, apart by commas."
    )
    notification_filter = Unoffered("every change of health is told")

    def to_internal_value(self, data: Any) -> Any:
        # A list's own limit is checked only after all of its items.
        given = data.get("origins") if isinstance(data, dict) else None
        if isinstance(given, list) and len(given) > MAX_ORIGINS_IN_POOL:
            raise serializers.ValidationError({"origins": f"A pool may have at most {MAX_ORIGINS_IN_POOL} origins."})
        return super().to_internal_value(data)

    def validate_notification_email(self, text: str) -> str:
        emails = dict.fromkeys(text.lower().replace(",", " ").split())
        if len(emails) > MAX_NOTIFIED:
            raise serializers.ValidationError(f"Give at most {MAX_NOTIFIED} addresses.")
        return ",".join(emails)

    def validate_origins(self, origins: list[Origin]) -> list[Origin]:
        seen = set()
        for index, origin in enumerate(origins):
            if identity(origin) in seen:
                twin = "Another origin has this address, with the same port and Host."
                raise serializers.ValidationError({str(index): {"address": twin}})
            seen.add(identity(origin))
        return origins

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["minimum_origins"] > len(attrs["origins"]):
            raise serializers.ValidationError({"minimum_origins": "This is more than the pool has."})
        return attrs


class PoolPatchSerializer(Optional, PoolInputSerializer):
    pass


class PoolOriginSerializer(Output):
    name = serializers.CharField()
    address = serializers.CharField()
    port = serializers.IntegerField()
    weight = serializers.FloatField()
    enabled = serializers.BooleanField()
    header = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
    disabled_at = serializers.DateTimeField(allow_null=True)


class OriginSteeringSerializer(Output):
    policy = serializers.ChoiceField(POLICIES)


class PoolSerializer(Stored):
    name = serializers.CharField()
    enabled = serializers.BooleanField()
    disabled_at = TimeField(allow_null=True)
    origins = PoolOriginSerializer(many=True)
    minimum_origins = serializers.IntegerField()
    origin_steering = OriginSteeringSerializer()
    monitor = IdField(source="monitor_id", allow_null=True)
    notification_email = serializers.CharField()
