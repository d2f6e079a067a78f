from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.accounts.models import Factor, SignUpMode, User
from selvedge.api.fields import IdField, Input, NamedSerializer, NameField, Output, TimeField
from selvedge.api.queries import PagedQuery
from selvedge.mail.models import MailStatus
from selvedge.operators.actions.suspensions import MAX_REASON
from selvedge.operators.actions.visits import LONGEST_CONSENT_HOURS
from selvedge.operators.models import OperatorConsent
from selvedge.organizations.serializers.members import DeliverySerializer
from selvedge.zones.models import Zone


class SearchQuery(PagedQuery):
    search = serializers.CharField(required=False, max_length=254)


class ConsentInputSerializer(Input):
    role = IdField()
    hours = serializers.IntegerField(min_value=1, max_value=LONGEST_CONSENT_HOURS)


class ConsentSerializer(Output):
    """Needs `roles` in its context."""

    role = serializers.SerializerMethodField(help_text="Null if the role has been deleted since.")
    ends_on = TimeField()
    given_by = serializers.CharField(source="given_by_email", help_text="Empty if an account's token gave it.")

    @extend_schema_field(NamedSerializer(allow_null=True))
    def get_role(self, consent: OperatorConsent) -> Any:
        role = self.context["roles"].get(consent.role_id)
        return role and NamedSerializer(role).data


class OperatorAccessSerializer(Output):
    consent = ConsentSerializer(allow_null=True)
    visitors = serializers.ListField(child=serializers.CharField(), help_text="The operators who are inside now.")


class OwnerInvitationInputSerializer(DeliverySerializer):
    owner_email = serializers.EmailField(max_length=254)


class HostedOrganizationInputSerializer(OwnerInvitationInputSerializer):
    name = NameField()


class OwnerInvitationSerializer(Output):
    email = serializers.CharField()
    expires_on = TimeField(source="invitation_expires_on")


class HostedOrganizationSerializer(NamedSerializer):
    created_on = TimeField()
    members = serializers.IntegerField()
    zones = serializers.IntegerField()
    suspended_for = serializers.CharField(help_text="Empty unless it is suspended.")
    owner_invitation = OwnerInvitationSerializer(allow_null=True, help_text="Until someone has joined.")
    consent = ConsentSerializer(allow_null=True)
    presence = serializers.ChoiceField(["outside", "visiting", "member"], help_text="The caller's own.")


class InvitedOrganizationSerializer(HostedOrganizationSerializer):
    invitation_link = serializers.CharField(allow_null=True, help_text="Null if it was mailed.")


class HostedUserSerializer(Output):
    id = IdField()
    email = serializers.CharField()
    email_verified = serializers.BooleanField()
    is_operator = serializers.BooleanField()
    strongest_factor = serializers.SerializerMethodField()
    organizations = serializers.IntegerField()
    created_on = TimeField()

    @extend_schema_field(serializers.ChoiceField([name.lower() for name in Factor.names]))
    def get_strongest_factor(self, user: User) -> str:
        return Factor(user.strongest_factor).name.lower()


class PlatformSettingsInputSerializer(Input):
    sign_up = serializers.ChoiceField(SignUpMode.values)


class PlatformSettingsSerializer(Output):
    sign_up = serializers.ChoiceField(SignUpMode.values)
    mail_server = serializers.SerializerMethodField(help_text="From SELVEDGE_SMTP_URL.")
    mail_from = serializers.SerializerMethodField()

    def get_mail_server(self, _: object) -> str | None:
        return str(settings.SMTP_RELAY) if settings.SMTP_RELAY else None

    def get_mail_from(self, _: object) -> str:
        return settings.MAIL_FROM


class MailQuery(SearchQuery):
    status = serializers.ListField(child=serializers.ChoiceField(MailStatus.values), required=False)


class TestMailSerializer(Input):
    recipient = serializers.EmailField(max_length=254)


class MailSerializer(Output):
    """Never its text."""

    id = IdField()
    recipient = serializers.CharField()
    subject = serializers.CharField()
    status = serializers.ChoiceField(MailStatus.values)
    attempts = serializers.IntegerField()
    problem = serializers.CharField(help_text="Why the last attempt failed.")
    created_on = TimeField()
    attempted_on = TimeField(allow_null=True)
    next_attempt_on = TimeField(source="due_on", allow_null=True)


class PlatformAuditLineSerializer(Output):
    id = IdField()
    created_on = TimeField()
    summary = serializers.CharField()
    actor_email = serializers.CharField(help_text="Empty for a command, and for an account's token.")
    actor_token_name = serializers.CharField()
    actor_ip = serializers.CharField(allow_null=True)


class SuspensionInputSerializer(Input):
    reason = serializers.CharField(max_length=MAX_REASON, help_text="Its members see it, and are mailed it.")


class HostedZoneQuery(SearchQuery):
    account_id = IdField(required=False)
    suspended = serializers.BooleanField(required=False)


class HostedZoneSerializer(NamedSerializer):
    """Needs the zones' `receipts` in its context."""

    account = NamedSerializer(source="organization")
    is_served = serializers.BooleanField(help_text="Whether control of it is proved.")
    suspended_for = serializers.CharField(help_text="Empty unless the zone itself is suspended.")
    account_suspended_for = serializers.CharField(source="organization.suspended_for")
    receipt = serializers.SerializerMethodField(help_text="Of its newest change.")

    @extend_schema_field(serializers.ChoiceField(["publishing", "live", "refused"]))
    def get_receipt(self, zone: Zone) -> str:
        return str(self.context["receipts"].get(zone.id, "publishing"))
