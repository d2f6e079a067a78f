from typing import Any
from urllib.parse import urlsplit

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.alerts import limits
from selvedge.alerts.catalog import ABOUT, AlertType
from selvedge.alerts.models import AlertPolicy, Delivery, Event, Mechanism, Webhook
from selvedge.api.fields import IdField, IdSerializer, Input, NameField, OfferedChoiceField, Output, TimeField
from selvedge.api.queries import PagedQuery
from selvedge.balancing.serializers.fields import Optional, Unoffered
from selvedge.mail.models import MailStatus
from selvedge.outbound.http import MAX_URL_LENGTH, FetchFailed, checked_url


class AlertAddressSerializer(Input):
    id = serializers.EmailField(max_length=254, help_text="A member's verified address.")


class AlertWebhookIdSerializer(Input):
    id = IdField()


def _destinations(child: Input) -> serializers.ListField:
    return serializers.ListField(child=child, max_length=limits.MAX_DESTINATIONS, default=list)


class MechanismsInputSerializer(Input):
    email = _destinations(AlertAddressSerializer())
    webhooks = _destinations(AlertWebhookIdSerializer())
    pagerduty = Unoffered("use a webhook")


def _ids() -> serializers.ListField:
    return serializers.ListField(child=IdField(), max_length=limits.MAX_FILTERED, required=False)


class AlertFiltersInputSerializer(Input):
    zones = _ids()
    pool_id = _ids()

    def to_internal_value(self, data: Any) -> Any:
        for name, value in data.items() if isinstance(data, dict) else ():
            if value and name not in self.fields:
                raise serializers.ValidationError(f"The filter {name[:80]!r} is not offered.")
        return super().to_internal_value(data)


class AlertPolicyInputSerializer(Input):
    """Its validated data are a row's columns."""

    name = NameField()
    description = NameField(max_length=limits.MAX_DESCRIPTION, allow_blank=True, default="")
    enabled = serializers.BooleanField(default=True)
    alert_type = OfferedChoiceField(AlertType.values, lacking={})
    mechanisms = MechanismsInputSerializer()
    filters = AlertFiltersInputSerializer(required=False)
    alert_interval = Unoffered("an alert is sent once for each incident")
    conditions = Unoffered("use filters")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        mechanisms, filters, about = attrs["mechanisms"], attrs.get("filters", {}), ABOUT[attrs["alert_type"]]
        if stray := [name for name, ids in filters.items() if ids and name != about.filter]:
            raise serializers.ValidationError({"filters": f"This type is narrowed by {about.filter}, not {stray[0]}."})
        if attrs["enabled"] and not (mechanisms["email"] or mechanisms["webhooks"]):
            raise serializers.ValidationError({"mechanisms": "Give an address or a webhook."})
        return {
            **{name: attrs[name] for name in ("name", "description", "enabled", "alert_type")},
            "only": list(dict.fromkeys(each.hex for each in filters.get(about.filter, ()))),
            "emails": list(dict.fromkeys(each["id"].lower() for each in mechanisms["email"])),
            "webhook_ids": list(dict.fromkeys(each["id"].hex for each in mechanisms["webhooks"])),
        }

    @classmethod
    def patched(cls, policy: AlertPolicy, given: Any) -> dict[str, Any]:
        if isinstance(given, dict):
            given = {**AlertPolicySerializer(policy).data, **{key: v for key, v in given.items() if v is not None}}
        draft = cls(data=given)
        draft.is_valid(raise_exception=True)
        return dict(draft.validated_data)


class AlertPolicyPatchSerializer(Optional, AlertPolicyInputSerializer):
    pass


class AlertDestinationSerializer(Output):
    id = serializers.CharField()


class MechanismsSerializer(Output):
    email = AlertDestinationSerializer(many=True)
    webhooks = AlertDestinationSerializer(many=True)


class AlertPolicySerializer(IdSerializer):
    name = serializers.CharField()
    description = serializers.CharField()
    enabled = serializers.BooleanField()
    alert_type = serializers.ChoiceField(AlertType.values)
    mechanisms = serializers.SerializerMethodField()
    filters = serializers.SerializerMethodField()
    created = TimeField(source="created_on")
    modified = TimeField(source="modified_on")

    @extend_schema_field(MechanismsSerializer)
    def get_mechanisms(self, policy: AlertPolicy) -> dict[str, Any]:
        return {
            "email": [{"id": each} for each in policy.emails],
            "webhooks": [{"id": each} for each in policy.webhook_ids],
        }

    def get_filters(self, policy: AlertPolicy) -> dict[str, list[str]]:
        return {policy.about.filter: policy.only} if policy.only else {}


class WebhookInputSerializer(Input):
    name = NameField()
    url = serializers.CharField(max_length=MAX_URL_LENGTH)
    secret = serializers.RegexField(
        r"^[ -~]*\Z",
        max_length=limits.MAX_SECRET,
        required=False,
        allow_blank=True,
        error_messages={"invalid": "Use only printable ASCII, since this goes in a header."},
        help_text="Sent in the header `cf-webhook-auth`. It is not the key that signs.",
    )

    def validate_url(self, url: str) -> str:
        try:
            checked_url(url)
        except FetchFailed as failure:
            raise serializers.ValidationError(str(failure)) from None
        return url


class WebhookEditSerializer(WebhookInputSerializer):
    url = serializers.CharField(max_length=MAX_URL_LENGTH, required=False, allow_blank=True)

    def validate_url(self, url: str) -> str:
        return url and super().validate_url(url)


class WebhookSerializer(IdSerializer):
    name = serializers.CharField()
    type = serializers.SerializerMethodField()
    url = serializers.SerializerMethodField(help_text="Without Notifications Write, only up to the host.")
    has_secret = serializers.SerializerMethodField()
    created_at = TimeField(source="created_on")
    last_success = TimeField(allow_null=True)
    last_failure = TimeField(allow_null=True)

    def get_type(self, webhook: Webhook) -> str:
        return "generic"

    def get_url(self, webhook: Webhook) -> str:
        """A chat's URL is all that it takes to post there."""
        parts = urlsplit(webhook.url)
        return webhook.url if self.context["may_edit"] else f"{parts.scheme}://{parts.netloc}"

    def get_has_secret(self, webhook: Webhook) -> bool:
        return webhook.secret_id is not None


class KeyedWebhookSerializer(WebhookSerializer):
    signing_secret = serializers.CharField(source="signing_secret.reveal", help_text="Shown only this once.")


class AvailableAlertSerializer(Output):
    type = serializers.ChoiceField(AlertType.values)
    display_name = serializers.CharField()
    description = serializers.CharField()
    permission = serializers.CharField()
    filter = serializers.ChoiceField(["zones", "pool_id"])


class AvailableAlertsSerializer(Output):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        return {about.product: AvailableAlertSerializer(many=True) for about in ABOUT.values()}


class IncidentQuery(PagedQuery):
    status = serializers.ChoiceField(["ongoing", "over"], required=False)
    zone__id = IdField(required=False)


class IncidentSerializer(IdSerializer):
    alert_type = serializers.ChoiceField(AlertType.values)
    zone_id = IdField(allow_null=True)
    title = serializers.CharField()
    text = serializers.CharField()
    path = serializers.CharField(help_text="Of the dashboard's page about it.")
    started_on = TimeField()
    ended_on = TimeField(allow_null=True)


class DeliveryQuery(PagedQuery):
    since = TimeField(required=False)
    before = TimeField(required=False)
    webhook__id = IdField(required=False)


class AlertDeliverySerializer(IdSerializer):
    name = serializers.CharField(source="policy_name")
    policy_id = IdField(allow_null=True)
    incident_id = IdField(allow_null=True)
    alert_type = serializers.CharField()
    event = serializers.ChoiceField(Event.values)
    description = serializers.CharField(source="title")
    alert_body = serializers.CharField(source="text")
    mechanism = serializers.CharField(source="destination", help_text="An address, or a webhook's id.")
    mechanism_type = serializers.ChoiceField(Mechanism.values, source="mechanism")
    sent = TimeField(source="created_on", help_text="When it was queued.")
    status = serializers.ChoiceField(MailStatus.values, source="progress.status")
    attempts = serializers.IntegerField(source="progress.attempts")
    next_attempt_on = TimeField(source="progress.due_on", allow_null=True)
    problem = serializers.SerializerMethodField()

    def get_problem(self, delivery: Delivery) -> str:
        """The mail server's own words name it, which is the operator's business."""
        if delivery.mail and delivery.mail.problem:
            return "The mail could not be handed over. The operator can see why."
        return delivery.problem
