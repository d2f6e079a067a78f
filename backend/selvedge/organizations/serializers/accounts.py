from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.accounts.models import Factor
from selvedge.api.fields import Input, NamedSerializer, NameField, Output, TimeField
from selvedge.api.queries import PagedQuery, direction_field
from selvedge.organizations.models import Organization

MIN_TIMEOUT_MINUTES = 5
MAX_TIMEOUT_MINUTES = 14 * 24 * 60


def _timeout() -> serializers.IntegerField:
    return serializers.IntegerField(
        min_value=MIN_TIMEOUT_MINUTES, max_value=MAX_TIMEOUT_MINUTES, required=False, allow_null=True
    )


class AccountQuery(PagedQuery):
    name = serializers.CharField(required=False)
    direction = direction_field()


class AccountSettingsSerializer(Input):
    enforce_twofactor = serializers.BooleanField(required=False)
    enforce_security_key = serializers.BooleanField(required=False, help_text="Implies `enforce_twofactor`.")
    idle_timeout_minutes = _timeout()
    absolute_timeout_minutes = _timeout()
    abuse_contact_email = serializers.EmailField(max_length=254, required=False, allow_null=True, allow_blank=True)


def settings_of(organization: Organization) -> dict[str, Any]:
    return {
        "enforce_twofactor": organization.required_factor >= Factor.CODE,
        "enforce_security_key": organization.required_factor >= Factor.SECURITY_KEY,
        "idle_timeout_minutes": organization.idle_timeout_minutes,
        "absolute_timeout_minutes": organization.absolute_timeout_minutes,
        "abuse_contact_email": organization.abuse_contact_email or None,
    }


def read_settings(given: dict[str, Any], organization: Organization) -> dict[str, Any]:
    """The organization's columns. A setting that is left out stays as it is."""
    merged = settings_of(organization) | given
    # A client that knows only Cloudflare's switch means to switch both off with it.
    wants_key = merged.pop("enforce_security_key") and ("enforce_security_key" in given or merged["enforce_twofactor"])
    factor = Factor.CODE if merged.pop("enforce_twofactor") else Factor.PASSWORD
    return merged | {
        "required_factor": int(Factor.SECURITY_KEY if wants_key else factor),
        "abuse_contact_email": merged["abuse_contact_email"] or "",
    }


class NewAccountSerializer(Input):
    name = NameField()
    type = serializers.ChoiceField(
        ["standard"], required=False, error_messages={"invalid_choice": "Every account is a standard one."}
    )


class AccountInputSerializer(NewAccountSerializer):
    settings = AccountSettingsSerializer(required=False)


class AccountSerializer(NamedSerializer):
    """Needs the caller's `rights` in its context."""

    type = serializers.CharField(default="standard")
    created_on = TimeField()
    suspended_for = serializers.CharField(help_text="The operator's reason, if it is suspended. Otherwise empty.")
    settings = serializers.SerializerMethodField()
    name_servers = serializers.ListField(child=serializers.CharField())
    permissions = serializers.SerializerMethodField(help_text="What the caller holds on all of it.")

    @extend_schema_field(AccountSettingsSerializer)
    def get_settings(self, organization: Organization) -> dict[str, Any]:
        return settings_of(organization)

    def get_permissions(self, organization: Organization) -> list[str]:
        return [f"#{permission}" for permission in self.context["rights"].held(organization.id)]


class LossSerializer(Output):
    kind = serializers.CharField()
    noun = serializers.CharField()
    count = serializers.IntegerField(source="number")


class DeletionSerializer(Output):
    losses = LossSerializer(many=True)
    obstacles = serializers.ListField(child=serializers.CharField(), help_text="Why it would be refused.")
