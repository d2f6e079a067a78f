from ipaddress import ip_network
from typing import Any
from uuid import uuid5

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.accounts.models import ApiToken
from selvedge.accounts.permissions import GROUPS_BY_ID, Group
from selvedge.accounts.policies import parse_resources
from selvedge.api.fields import IdField, Input, Output, TimeField
from selvedge.api.queries import PagedQuery, Query, direction_field

MAX_POLICIES = 100
MAX_RESOURCES = 1000
MAX_RANGES = 100
TOKEN_STATUSES = ["active", "disabled", "expired"]


class GroupQuery(Query):
    name = serializers.CharField(required=False)
    scope = serializers.CharField(required=False)


class GroupSerializer(Output):
    id = serializers.CharField()
    name = serializers.CharField()
    key = serializers.CharField(source="permission", help_text="As roles and `permissions` lists name it.")
    scopes = serializers.SerializerMethodField()

    def get_scopes(self, group: Group) -> list[str]:
        return [group.level]


class PolicyGroupSerializer(Input):
    id = serializers.CharField()
    name = serializers.CharField(read_only=True)

    def validate_id(self, group_id: str) -> str:
        if group_id not in GROUPS_BY_ID:
            raise serializers.ValidationError("There is no such permission group.")
        return group_id


class PolicySerializer(Input):
    id = serializers.CharField(read_only=True)
    effect = serializers.ChoiceField(["allow", "deny"])
    permission_groups = serializers.ListField(child=PolicyGroupSerializer(), min_length=1, max_length=100)
    resources = serializers.DictField(allow_empty=False)

    def validate_resources(self, resources: dict[str, Any]) -> dict[str, Any]:
        if len(resources) > MAX_RESOURCES:
            raise serializers.ValidationError(f"A policy may name at most {MAX_RESOURCES} resources.")
        try:
            list(parse_resources(resources))
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from error
        return resources


class RangeField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        try:
            return str(ip_network(super().to_internal_value(data), strict=False))
        except ValueError:
            raise serializers.ValidationError("This is not an address range such as 192.0.2.0/24.") from None


class RequestIpSerializer(Input):
    def get_fields(self) -> dict[str, Any]:
        return {
            name: serializers.ListField(child=RangeField(), max_length=MAX_RANGES, required=False)
            for name in ("in", "not_in")
        }


class ConditionSerializer(Input):
    request_ip = RequestIpSerializer(required=False)

    def to_internal_value(self, data: Any) -> Any:
        # Cloudflare also takes this spelling. Dropping it as unknown would leave the token usable from anywhere.
        if isinstance(data, dict) and "request.ip" in data:
            data = {"request_ip": data["request.ip"]}
        return super().to_internal_value(data)


class TokenInputSerializer(Input):
    """Validates into the fields of a TokenDraft."""

    name = serializers.CharField(max_length=120)
    policies = serializers.ListField(child=PolicySerializer(), min_length=1, max_length=MAX_POLICIES)
    condition = ConditionSerializer(required=False)
    status = serializers.ChoiceField(TOKEN_STATUSES, required=False)
    not_before = TimeField(required=False)
    expires_on = TimeField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        ranges = attrs.pop("condition", {}).get("request_ip", {})
        # "expired" follows from `expires_on`; it arrives here when a client sends back what it read.
        if (status := attrs.pop("status", "expired")) != "expired":
            attrs["enabled"] = status == "active"
        return {**attrs, "allowed_ranges": ranges.get("in", []), "denied_ranges": ranges.get("not_in", [])}


class TokenQuery(PagedQuery):
    direction = direction_field()
    include_expired = serializers.BooleanField(default=False)


class TokenStatusSerializer(Output):
    id = IdField()
    status = serializers.ChoiceField(TOKEN_STATUSES)
    not_before = TimeField(allow_null=True)
    expires_on = TimeField(allow_null=True)


class TokenSerializer(TokenStatusSerializer):
    name = serializers.CharField()
    policies = serializers.SerializerMethodField()
    condition = serializers.SerializerMethodField()
    issued_on = TimeField()
    modified_on = TimeField()
    last_used_on = TimeField(source="secret.last_used_on", allow_null=True)

    @extend_schema_field(PolicySerializer(many=True))
    def get_policies(self, token: ApiToken) -> list[dict[str, Any]]:
        return [
            {
                "id": uuid5(token.id, str(position)).hex,
                **policy,
                "permission_groups": [
                    {"id": group["id"], "name": GROUPS_BY_ID[group["id"]].name} for group in policy["permission_groups"]
                ],
            }
            for position, policy in enumerate(token.policies)
        ]

    @extend_schema_field(ConditionSerializer)
    def get_condition(self, token: ApiToken) -> dict[str, Any]:
        ranges = {key: value for key, value in (("in", token.allowed_ranges), ("not_in", token.denied_ranges)) if value}
        return {"request_ip": ranges} if ranges else {}


class NewTokenSerializer(TokenSerializer):
    value = serializers.CharField()
