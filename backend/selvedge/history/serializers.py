from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.api.fields import IdField, NamedSerializer, Output, TimeField
from selvedge.api.queries import PagedQuery
from selvedge.changes.models import Change
from selvedge.fleet.receipts import Receipt, Version
from selvedge.fleet.serializers import EdgeReceiptSerializer
from selvedge.zones.names import to_unicode


class ChangeQuery(PagedQuery):
    zone__id = IdField(required=False)


class ActorSerializer(Output):
    id = IdField(source="actor_id", allow_null=True)
    email = serializers.CharField(source="actor_email", help_text="Empty if the platform made the change.")
    token_id = IdField(source="actor_token_id", allow_null=True)


class ChangeSerializer(Output):
    """Needs `receipts` in its context, and changes annotated with `arrived_on`."""

    id = IdField()
    zone = serializers.SerializerMethodField()
    actor = ActorSerializer(source="*")
    created_on = TimeField()
    summary = serializers.CharField()
    status = serializers.SerializerMethodField()
    live_after_ms = serializers.SerializerMethodField()
    edges = serializers.SerializerMethodField()

    def receipt(self, change: Change) -> Receipt:
        found: Receipt = self.context["receipts"][Version(change.scope_id, change.version)]
        return found

    @extend_schema_field(NamedSerializer(allow_null=True))
    def get_zone(self, change: Change) -> dict[str, str] | None:
        return {"id": change.zone_id.hex, "name": to_unicode(change.scope_name)} if change.zone_id else None

    @extend_schema_field(serializers.ChoiceField(["awaiting_approval", "publishing", "live", "refused"]))
    def get_status(self, change: Change) -> str:
        return self.receipt(change).status if change.reaches_edges else "live"

    def get_live_after_ms(self, change: Any) -> int | None:
        if not change.reaches_edges or change.arrived_on is None:
            return None
        return max(0, round(float((change.arrived_on - change.created_on).total_seconds()) * 1000))

    @extend_schema_field(EdgeReceiptSerializer(many=True))
    def get_edges(self, change: Change) -> Any:
        return EdgeReceiptSerializer(self.receipt(change).edges if change.reaches_edges else [], many=True).data
