from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.api.fields import IdField, Input, NamedSerializer, Output, TimeField
from selvedge.api.queries import PagedQuery
from selvedge.changes.kinds import registered
from selvedge.changes.models import Change
from selvedge.fleet.receipts import Receipt, Version
from selvedge.fleet.serializers import EdgeReceiptSerializer
from selvedge.history.deleted_zones import restorable_until
from selvedge.zones.names import to_unicode


class ChangeQuery(PagedQuery):
    zone__id = IdField(required=False)
    since = TimeField(required=False)
    before = TimeField(required=False)
    search = serializers.CharField(required=False, max_length=200, help_text="In the summary or the author's address.")


class ActorSerializer(Output):
    id = IdField(source="actor_id", allow_null=True)
    email = serializers.CharField(source="actor_email", help_text="Empty if the platform made the change.")
    token_id = IdField(source="actor_token_id", allow_null=True)


class ChangeSerializer(Output):
    """Needs `receipts` and `irreversible` in its context, and changes annotated with `arrived_on`."""

    id = IdField()
    zone = serializers.SerializerMethodField()
    actor = ActorSerializer(source="*")
    created_on = TimeField()
    summary = serializers.CharField()
    status = serializers.SerializerMethodField()
    live_after_ms = serializers.SerializerMethodField()
    edges = serializers.SerializerMethodField()
    irreversible = serializers.SerializerMethodField(help_text="Why changes like this one are never undone.")
    approval = serializers.SerializerMethodField(help_text="If it asked for approval, the status of that proposal.")

    def to_representation(self, instance: Change) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if outcome := self.context.get("outcomes", {}).get(instance.id):
            if applied := self.context["applied"].get(outcome.applied_id):
                made = super().to_representation(applied)
                shown |= {name: made[name] for name in ("status", "live_after_ms", "edges")}
            else:
                shown["status"] = outcome.status if outcome.status == "awaiting_approval" else "refused"
        return shown

    def get_approval(self, change: Change) -> str | None:
        outcome = self.context.get("outcomes", {}).get(change.id)
        return outcome.status if outcome else None

    def receipt(self, change: Change) -> Receipt:
        found: Receipt = self.context["receipts"][Version(change.scope_id, change.version)]
        return found

    @extend_schema_field(NamedSerializer(allow_null=True))
    def get_zone(self, change: Change) -> dict[str, str] | None:
        return {"id": change.zone_id.hex, "name": to_unicode(change.scope_name)} if change.zone_id else None

    @extend_schema_field(serializers.ChoiceField(["awaiting_approval", "publishing", "live", "refused"]))
    def get_status(self, change: Change) -> str:
        return self.receipt(change).status if change.reaches_edges else "live"

    def get_irreversible(self, change: Change) -> str | None:
        reasons: dict[UUID, str] = self.context["irreversible"]
        return reasons[change.id] or None

    def get_live_after_ms(self, change: Any) -> int | None:
        if not change.reaches_edges or change.arrived_on is None:
            return None
        return max(0, round(float((change.arrived_on - change.created_on).total_seconds()) * 1000))

    @extend_schema_field(EdgeReceiptSerializer(many=True))
    def get_edges(self, change: Change) -> Any:
        return EdgeReceiptSerializer(self.receipt(change).edges if change.reaches_edges else [], many=True).data


class FieldDiffSerializer(Output):
    name = serializers.CharField(help_text="With the way to it, if it is nested: `origins[0].port`.")
    before = serializers.JSONField(allow_null=True)
    after = serializers.JSONField(allow_null=True)


class DiffSerializer(Output):
    """One row's edit. Takes what `diffs.diffs` returns."""

    id = IdField()
    kind = serializers.CharField()
    product = serializers.CharField()
    action = serializers.CharField(help_text="create, update, delete, or the name of an event such as purge.")
    description = serializers.CharField()
    differences = FieldDiffSerializer(many=True, source="fields")


class PreviewRefusalSerializer(Output):
    code = serializers.IntegerField()
    message = serializers.CharField()


class ProductCountSerializer(Output):
    id = serializers.CharField()
    count = serializers.IntegerField()


class LeftOutSerializer(Output):
    description = serializers.CharField()
    reason = serializers.CharField()


class ReversalPreviewSerializer(Output):
    refusal = PreviewRefusalSerializer(allow_null=True, help_text="Why it would be refused.")
    version = serializers.IntegerField(help_text="For a restore to be refused if the zone changes after this preview.")
    summary = serializers.CharField()
    total_count = serializers.IntegerField()
    edits = DiffSerializer(many=True, help_text="The first 200 that the caller may read.")
    products = ProductCountSerializer(many=True, help_text="All that differ, also those in `leave_out`.")
    left_out_count = serializers.IntegerField()
    left_out = LeftOutSerializer(many=True, help_text="What a restore cannot set back.")
    warnings = serializers.ListField(child=serializers.CharField())


class LeaveOutSerializer(Input):
    leave_out = serializers.ListField(
        child=serializers.CharField(max_length=100),
        max_length=100,
        required=False,
        help_text="Products to leave as they are, by the ids that a preview gives.",
    )

    def validate_leave_out(self, products: list[str]) -> list[str]:
        known = sorted({kind.app for kind in registered().values() if kind.writers})
        if unknown := [product for product in products if product not in known]:
            raise serializers.ValidationError(f"There is no product {unknown[0]!r}. These are: {', '.join(known)}.")
        return products


class RestoreSerializer(LeaveOutSerializer):
    change = IdField(help_text="The zone becomes what it was just after this change.")
    version = serializers.IntegerField(required=False, help_text="A preview's. 412 if the zone has changed since.")


class DeletedZoneSerializer(Output):
    """Takes the change that deleted it."""

    id = IdField(source="zone_id")
    name = serializers.SerializerMethodField()
    change_id = IdField(source="id")
    deleted_by = ActorSerializer(source="*")
    deleted_on = TimeField(source="created_on")
    restorable_until = serializers.SerializerMethodField()

    def get_name(self, deletion: Change) -> str:
        return to_unicode(deletion.scope_name)

    @extend_schema_field(TimeField())
    def get_restorable_until(self, deletion: Change) -> str:
        return TimeField().to_representation(restorable_until(deletion))
