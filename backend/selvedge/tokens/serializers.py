import re
from contextlib import suppress
from typing import Any
from uuid import uuid5

from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.accounts.models import ApiToken
from selvedge.accounts.permissions import GROUPS_BY_ID, Group
from selvedge.accounts.policies import parse_resources
from selvedge.accounts.ranges import RangeField
from selvedge.accounts.record_limits import ANY, LITERAL_ASTERISK
from selvedge.api.fields import IdField, Input, NameField, Output, TimeField
from selvedge.api.queries import PagedQuery, Query, direction_field
from selvedge.dns.faults import RecordFault
from selvedge.dns.values.types import storable_type
from selvedge.zones.names import to_ascii

MAX_POLICIES = 100
MAX_RESOURCES = 1000
MAX_RANGES = 100
MAX_RECORD_LIMITS = 20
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
        try:
            list(parse_resources(resources))
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from error
        return resources


class RecordLimitSerializer(Input):
    name = serializers.CharField(max_length=253, help_text="A full name, in which one `*` stands for any labels.")
    # Required, since a misspelt field is ignored, and must not leave the token open to every type.
    types = serializers.ListField(
        child=serializers.CharField(), min_length=1, max_length=100, help_text='Record types, or `["*"]` for all.'
    )

    def validate_name(self, pattern: str) -> str:
        labels = pattern.lower().removesuffix(".").split(".")
        if labels.count(ANY) > 1:
            raise serializers.ValidationError("A pattern may have only one `*`.")
        if len(labels) == 1 and labels != [ANY]:
            raise serializers.ValidationError("Give the full name, such as home.example.com, or end it in `.*`.")
        return ".".join(label if label in (ANY, LITERAL_ASTERISK) else _plain_label(label) for label in labels)

    def validate_types(self, types: list[str]) -> list[str]:
        try:
            return sorted({name if name == ANY else storable_type(name) for name in types})
        except RecordFault as fault:
            raise serializers.ValidationError(fault.message) from None


def _plain_label(label: str) -> str:
    with suppress(ValueError):
        if re.fullmatch(r"[a-z0-9_/-]{1,63}", plain := label if label.isascii() else to_ascii(label)):
            return plain
    raise serializers.ValidationError(f"{label[:70]!r} is not a label. A `*` must be a whole label.")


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

    name = NameField(max_length=120)
    policies = serializers.ListField(child=PolicySerializer(), min_length=1, max_length=MAX_POLICIES)
    condition = ConditionSerializer(required=False)
    record_limits = serializers.ListField(
        child=RecordLimitSerializer(),
        max_length=MAX_RECORD_LIMITS,
        required=False,
        help_text="The only DNS records that it may read or edit. Left out of an edit, they stay.",
    )
    status = serializers.ChoiceField(TOKEN_STATUSES, required=False)
    not_before = TimeField(required=False)
    expires_on = TimeField(required=False)

    def validate_policies(self, policies: list[dict[str, Any]]) -> list[dict[str, Any]]:
        if sum(len(policy["resources"]) for policy in policies) > MAX_RESOURCES:
            raise serializers.ValidationError(f"A token's policies may name at most {MAX_RESOURCES:,} resources.")
        return policies

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "not_before" in attrs and "expires_on" in attrs and attrs["expires_on"] <= attrs["not_before"]:
            raise serializers.ValidationError({"expires_on": "This must be later than the start."})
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
    record_limits = RecordLimitSerializer(many=True)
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


class SecretSerializer(Output):
    """A new secret, as a bare string."""


class _SecretSchema(OpenApiSerializerExtension):  # type: ignore[no-untyped-call]
    target_class = SecretSerializer

    def map_serializer(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        return {"type": "string", "description": "Shown only this once."}


class KeySerializer(Output):
    id = IdField()
    issued_on = TimeField()
    last_used_on = TimeField(source="secret.last_used_on", allow_null=True)


class KeyStateSerializer(Output):
    key = KeySerializer(allow_null=True)
