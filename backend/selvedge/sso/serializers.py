from rest_framework import serializers

from selvedge.accounts.models import SignUpMode
from selvedge.api.fields import IdField, Input, NamedSerializer, NameField, Output, TimeField
from selvedge.sso.attempts import Purpose


class ConnectionInputSerializer(Input):
    name = serializers.RegexField(
        r"^[a-z0-9][a-z0-9.-]{0,61}[a-z0-9]\Z",
        error_messages={"invalid": "Use 2 to 63 lower-case letters, digits, dots and hyphens."},
        help_text="What people type on the sign-in page.",
    )
    issuer = serializers.RegexField(
        r"^[^\s?#]+\Z", max_length=500, error_messages={"invalid": "An issuer is a URL without a query."}
    )
    client_id = NameField(max_length=500)
    client_secret = NameField(max_length=2000, required=False, help_text="May be left out while the issuer stays.")
    default_role = IdField(allow_null=True, default=None, help_text="For newcomers without an invitation.")


class SsoConnectionSerializer(Output):
    name = serializers.CharField()
    issuer = serializers.CharField()
    client_id = serializers.CharField()
    default_role = IdField(source="default_role_id", allow_null=True)


class SsoSettingsSerializer(Output):
    connection = SsoConnectionSerializer(allow_null=True)
    redirect_uri = serializers.CharField(help_text="To register with the provider.")
    sign_up = serializers.ChoiceField(SignUpMode.values, help_text="The platform's, which limits who can be added.")


class SsoReturnSerializer(Input):
    next = serializers.RegexField(
        r"^/(?![/\\])[!-~]*\Z",
        max_length=2000,
        default="/",
        error_messages={"invalid": "This must be a path in the dashboard."},
        help_text="Given back at the end.",
    )


class SsoSignInSerializer(SsoReturnSerializer):
    name = serializers.CharField(max_length=63)


class SsoLinkSerializer(SsoReturnSerializer):
    account_id = IdField()


class SsoDepartureSerializer(Output):
    url = serializers.CharField(help_text="The provider's page, to send the browser to.")


class SsoCallbackSerializer(Input):
    """What the provider put in the redirect URI."""

    account_id = IdField()
    state = serializers.CharField(max_length=200)
    code = serializers.CharField(max_length=8000)
    iss = serializers.CharField(max_length=500, required=False)


class SsoOutcomeSerializer(Output):
    purpose = serializers.ChoiceField([purpose.value for purpose in Purpose])
    next = serializers.CharField()


class SsoIdentitySerializer(Output):
    id = IdField()
    email = serializers.CharField()
    created_on = TimeField()


class SsoOfferSerializer(Output):
    account = NamedSerializer()
    issuer = serializers.CharField()
    identity = SsoIdentitySerializer(allow_null=True, help_text="Null until the user links one.")
    manages_user = serializers.BooleanField(help_text="This provider made the user, who can join nothing else.")
