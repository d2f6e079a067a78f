from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.api.fields import IdField, IdSerializer, Input, NamedSerializer, Output, TimeField
from selvedge.zones.filters import ZONE_TYPES
from selvedge.zones.models import Proof, Status, Zone, ZoneType
from selvedge.zones.names import cname_suffix, to_unicode

# Clients expect a plan. external-dns allows long comments only on a subscribed one.
PLAN = {
    "id": "0" * 31 + "1",
    "name": "Selvedge",
    "legacy_id": "enterprise",
    "is_subscribed": True,
    "price": 0,
    "currency": "USD",
}


class AccountReferenceSerializer(Input):
    id = IdField(required=False)


class ZoneSettingsInput(Input):
    """Those of Cloudflare's options that we lack are refused unless they have their default value."""

    type = serializers.ChoiceField(ZONE_TYPES, required=False)
    vanity_name_servers = serializers.ListField(child=serializers.CharField(), required=False)

    def validate_type(self, zone_type: str) -> str:
        if zone_type not in ZoneType.values:
            raise serializers.ValidationError("Only full and partial zones are supported.")
        return zone_type

    def validate_vanity_name_servers(self, names: list[str]) -> list[str]:
        if names:
            raise serializers.ValidationError("Vanity name servers are not supported.")
        return names


class NewZoneSerializer(ZoneSettingsInput):
    name = serializers.CharField(max_length=1000)
    account = AccountReferenceSerializer(required=False)


class ZonePatchSerializer(ZoneSettingsInput):
    paused = serializers.BooleanField(required=False)
    awaits_certificate = serializers.BooleanField(required=False, help_text="It can only be turned off.")


class LastCheckSerializer(Output):
    checked_on = TimeField()
    problem = serializers.CharField(source="check_problem", help_text="Empty if control was proved.")


class ZoneSerializer(Output):
    """Needs the caller's `rights` in its context, and the zones' `development_modes`."""

    id = IdField()
    name = serializers.SerializerMethodField(help_text="In Unicode, as at Cloudflare.")
    ascii_name = serializers.CharField(source="name", help_text="With A-labels, as in records' names.")
    status = serializers.ChoiceField(Status.values)
    is_served = serializers.BooleanField()
    suspended_for = serializers.CharField(
        source="suspension", help_text="The operator's reason, if it or its account is suspended. Otherwise empty."
    )
    paused = serializers.BooleanField()
    type = serializers.ChoiceField(ZoneType.values)
    cname_suffix = serializers.SerializerMethodField(help_text="In a partial zone, HOST is a CNAME of HOST.SUFFIX.")
    proof = serializers.ChoiceField(Proof.values, allow_blank=True, help_text="How control was last proved.")
    awaits_certificate = serializers.BooleanField(
        help_text="While the site moves here, a proxied name answers with its origin until a certificate covers it."
    )
    development_mode = serializers.SerializerMethodField(help_text="For how many more seconds it is on.")
    name_servers = serializers.ListField(source="organization.name_servers", child=serializers.CharField())
    former_name_servers = serializers.ListField(
        child=serializers.CharField(), help_text="After a move between accounts, until the delegation is changed."
    )
    vanity_name_servers = serializers.ListField(child=serializers.CharField(), default=list)
    original_name_servers = serializers.ListField(child=serializers.CharField(), allow_null=True)
    original_registrar = serializers.CharField(allow_null=True)
    original_dnshost = serializers.CharField(allow_null=True)
    verification_key = serializers.CharField()
    verification_name = serializers.CharField()
    last_check = serializers.SerializerMethodField()
    created_on = TimeField()
    modified_on = TimeField()
    activated_on = TimeField(allow_null=True)
    account = NamedSerializer(source="organization")
    owner = serializers.SerializerMethodField()
    meta = serializers.DictField(default=dict)
    permissions = serializers.SerializerMethodField()
    plan = serializers.DictField(default=PLAN)

    def get_name(self, zone: Zone) -> str:
        return to_unicode(zone.name)

    def get_development_mode(self, zone: Zone) -> int:
        return int(self.context["development_modes"].get(zone.id, 0))

    def get_cname_suffix(self, zone: Zone) -> str:
        return cname_suffix()

    @extend_schema_field(LastCheckSerializer(allow_null=True))
    def get_last_check(self, zone: Zone) -> Any:
        return LastCheckSerializer(zone).data if zone.checked_on else None

    def get_owner(self, zone: Zone) -> dict[str, str]:
        return {"id": zone.organization_id.hex, "name": zone.organization.name, "type": "organization"}

    def get_permissions(self, zone: Zone) -> list[str]:
        return [f"#{permission}" for permission in self.context["rights"].held(zone.organization_id, zone.id)]


class GranteeSerializer(Input):
    id = IdField()


class NewGrantSerializer(Input):
    name = serializers.CharField(max_length=1000)
    account = GranteeSerializer()


class GrantSerializer(NamedSerializer):
    account = serializers.SerializerMethodField()
    created_on = TimeField()

    @extend_schema_field(IdSerializer)
    def get_account(self, grant: Any) -> dict[str, str]:
        return {"id": grant.grantee_id.hex}


class NewTransferSerializer(Input):
    account = GranteeSerializer()


class TransferSerializer(Output):
    id = IdField()
    zone = NamedSerializer()
    from_account = NamedSerializer(source="zone.organization")
    to_account_id = IdField(source="recipient_id")
    expires_on = TimeField()
