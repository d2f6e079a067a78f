from typing import Any

from rest_framework import serializers

from selvedge.accounts.actions.answers import Answer
from selvedge.accounts.models import Factor, Method, SignUpMode
from selvedge.api.fields import IdField, Input, Output, TimeField

FACTOR_NAMES = {factor.value: factor.name.lower() for factor in Factor}
# What each way of answering must send.
_ANSWER_FIELDS = {
    Method.PASSWORD: "password",
    Method.TOTP: "code",
    Method.RECOVERY_CODE: "code",
    Method.SECURITY_KEY: "credential",
}


def password_field(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=1024, trim_whitespace=False, **options)


def credential_field(**options: Any) -> serializers.DictField:
    return serializers.DictField(help_text="The browser's PublicKeyCredential, as JSON.", **options)


def _methods_field(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField(Method.values), help_text=help_text)


class CredentialsSerializer(Input):
    email = serializers.CharField(max_length=320)
    password = password_field()


class PasskeySerializer(Input):
    credential = credential_field()


class IdentityAnswerSerializer(Input):
    method = serializers.ChoiceField([method.value for method in _ANSWER_FIELDS])
    password = password_field(required=False)
    code = serializers.CharField(max_length=100, required=False)
    credential = credential_field(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Answer]:
        method = Method(attrs["method"])
        if (name := _ANSWER_FIELDS[method]) not in attrs:
            raise serializers.ValidationError({name: "This field is required."})
        return {"answer": Answer(method, **{name: attrs[name]})}


class ChallengeSerializer(Output):
    options = serializers.DictField(help_text="For the browser's WebAuthn API, as JSON.")


class SessionUserSerializer(Output):
    id = IdField()
    email = serializers.CharField()
    email_verified = serializers.BooleanField()


class HalfSignInSerializer(Output):
    email = serializers.CharField()
    methods = _methods_field("Any of these finishes it.")


class SessionSerializer(Output):
    user = SessionUserSerializer(allow_null=True)
    factor = serializers.ChoiceField(list(FACTOR_NAMES.values()), allow_null=True, help_text="The strongest shown.")
    proofs = _methods_field("What would confirm, before a sensitive act, that it is still the user.")
    confined_to = IdField(
        allow_null=True, help_text="The account whose single sign-on opened only that part of the user."
    )
    pending = HalfSignInSerializer(allow_null=True, help_text="A sign-in that awaits its second factor.")
    sign_up = serializers.ChoiceField(SignUpMode.values)


class SignInSerializer(Output):
    """Needs the `current` sign-in in its context."""

    id = IdField()
    is_current = serializers.SerializerMethodField()
    ip = serializers.CharField(allow_null=True)
    user_agent = serializers.CharField()
    created_on = TimeField()
    last_seen_on = TimeField()

    def get_is_current(self, sign_in: Any) -> bool:
        return bool(sign_in == self.context["current"])


class AddressSerializer(Input):
    email = serializers.EmailField(max_length=254)


class AddresseeSerializer(Output):
    email = serializers.CharField()


class LinkSecretSerializer(Input):
    token = serializers.CharField(max_length=200, help_text="What follows the # in the link.")


class NewPasswordSerializer(Input):
    password = password_field()


class PasswordResetSerializer(LinkSecretSerializer, NewPasswordSerializer):
    pass
