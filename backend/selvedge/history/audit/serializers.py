"""A line in each of Cloudflare's two shapes."""

import json
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.api.fields import IdField, NamedSerializer, Output, TimeField
from selvedge.changes.actors import Via
from selvedge.changes.kinds import Snapshot
from selvedge.changes.models import Change
from selvedge.history.audit.filters import CONTEXTS
from selvedge.history.audit.readable import Entry
from selvedge.zones.names import to_unicode


def actor_type(change: Change) -> str:
    if change.actor_via == Via.SYSTEM:
        return "system"
    return "account" if change.actor_token_id and not change.actor_id else "user"


def zone_name(change: Change) -> str | None:
    return to_unicode(change.scope_name) if change.zone_id else None


def user_email(change: Change) -> str | None:
    """Whose sign-in, profile or token the change is about."""
    return change.scope_name if not change.organization_id and change.scope_name else None


def as_text(snapshot: Snapshot | None) -> str:
    return "" if snapshot is None else json.dumps(snapshot, ensure_ascii=False)


class _ActorSerializer(Output):
    id = IdField(source="actor_id", allow_null=True)
    email = serializers.CharField(source="actor_email", help_text="Empty unless a known user acted.")
    type = serializers.SerializerMethodField()
    token_id = IdField(source="actor_token_id", allow_null=True)
    token_name = serializers.CharField(source="actor_token_name")

    @extend_schema_field(serializers.ChoiceField(["user", "account", "system"]))
    def get_type(self, change: Change) -> str:
        return actor_type(change)

    @extend_schema_field(serializers.ChoiceField(list(CONTEXTS.values())))
    def get_context(self, change: Change) -> str:
        return CONTEXTS[Via(change.actor_via)]

    def get_fields(self) -> dict[str, Any]:
        # A serializer has a `context` of its own, so this field cannot be declared.
        return {**super().get_fields(), "context": serializers.SerializerMethodField()}


class AuditActorSerializer(_ActorSerializer):
    ip = serializers.CharField(source="actor_ip", allow_null=True)


class AuditActionSerializer(Output):
    type = serializers.CharField(source="line.edit.action", help_text="create, update, delete, or an event's name.")
    result = serializers.BooleanField(source="line.change.succeeded")
    description = serializers.CharField()


class AuditResourceSerializer(Output):
    id = IdField(source="line.edit.object_id")
    type = serializers.CharField(source="line.edit.kind")


class AuditOwnerSerializer(Output):
    id = serializers.SerializerMethodField()

    def get_id(self, change: Change) -> str:
        return (change.organization_id or change.scope_id).hex


class AuditMetadataSerializer(Output):
    change_id = IdField(source="id")
    change_summary = serializers.CharField(source="summary")
    zone_id = IdField(allow_null=True)
    zone_name = serializers.SerializerMethodField()
    user_email = serializers.SerializerMethodField()
    request = serializers.CharField(source="request_line")
    user_agent = serializers.CharField()

    def get_zone_name(self, change: Change) -> str | None:
        return zone_name(change)

    def get_user_email(self, change: Change) -> str | None:
        return user_email(change)


class AuditLineSerializer(Output):
    id = IdField(source="line.id")
    when = TimeField(source="line.change.created_on")
    action = AuditActionSerializer(source="*")
    actor = AuditActorSerializer(source="line.change")
    resource = AuditResourceSerializer(source="*")
    owner = AuditOwnerSerializer(source="line.change")
    interface = serializers.SerializerMethodField()
    metadata = AuditMetadataSerializer(source="line.change")

    def get_fields(self) -> dict[str, Any]:
        return {
            **super().get_fields(),
            "oldValue": serializers.SerializerMethodField("get_old_value"),
            "newValue": serializers.SerializerMethodField("get_new_value"),
            "oldValueJson": serializers.DictField(source="before", allow_null=True),
            "newValueJson": serializers.DictField(source="after", allow_null=True),
        }

    def get_interface(self, entry: Entry) -> str:
        return {Via.DASHBOARD: "UI", Via.SYSTEM: ""}.get(Via(entry.line.change.actor_via), "API")

    def get_old_value(self, entry: Entry) -> str:
        return as_text(entry.before)

    def get_new_value(self, entry: Entry) -> str:
        return as_text(entry.after)


class AuditEventActorSerializer(_ActorSerializer):
    ip_address = serializers.CharField(source="actor_ip", allow_null=True)


class AuditEventActionSerializer(AuditActionSerializer):
    result = serializers.SerializerMethodField()  # type: ignore[assignment]
    time = TimeField(source="line.change.created_on")

    @extend_schema_field(serializers.ChoiceField(["success", "failure"]))
    def get_result(self, entry: Entry) -> str:
        return "success" if entry.line.change.succeeded else "failure"


class AuditEventResourceSerializer(AuditResourceSerializer):
    product = serializers.CharField()
    scope = serializers.SerializerMethodField()
    previous = serializers.DictField(source="before", allow_null=True, help_text="The row before.")
    request = serializers.SerializerMethodField(help_text="The fields that were set. Bodies are not kept.")
    response = serializers.DictField(source="after", allow_null=True, help_text="The row after.")

    def get_scope(self, entry: Entry) -> str:
        change = entry.line.change
        return "zones" if change.zone_id else "user" if user_email(change) else "accounts"

    def get_request(self, entry: Entry) -> dict[str, Any]:
        before = entry.before or {}
        return {key: value for key, value in (entry.after or {}).items() if key not in before or before[key] != value}


class AuditRawSerializer(Output):
    method = serializers.SerializerMethodField()
    uri = serializers.SerializerMethodField()
    status_code = serializers.SerializerMethodField(help_text="Null for a failure, and where there was no request.")
    user_agent = serializers.CharField()

    def get_method(self, change: Change) -> str:
        return change.request_line.partition(" ")[0]

    def get_uri(self, change: Change) -> str:
        return change.request_line.partition(" ")[2]

    def get_status_code(self, change: Change) -> int | None:
        return 200 if change.succeeded and change.request_line else None


class AuditEventSerializer(Output):
    """Needs the `organization` in its context."""

    id = IdField(source="line.id")
    account = serializers.SerializerMethodField()
    zone = serializers.SerializerMethodField()
    action = AuditEventActionSerializer(source="*")
    actor = AuditEventActorSerializer(source="line.change")
    resource = AuditEventResourceSerializer(source="*")
    raw = AuditRawSerializer(source="line.change")

    @extend_schema_field(NamedSerializer)
    def get_account(self, entry: Entry) -> dict[str, str]:
        organization = self.context["organization"]
        return {"id": organization.id.hex, "name": organization.name}

    @extend_schema_field(NamedSerializer(allow_null=True))
    def get_zone(self, entry: Entry) -> dict[str, Any] | None:
        change = entry.line.change
        return {"id": change.zone_id.hex, "name": zone_name(change)} if change.zone_id else None
