from selvedge.accounts.serializers.sessions import LinkSecretSerializer, NewPasswordSerializer
from selvedge.api.fields import NameField


class InvitedSignUpSerializer(LinkSecretSerializer, NewPasswordSerializer):
    first_name = NameField(max_length=60, required=False, allow_blank=True)
    last_name = NameField(max_length=60, required=False, allow_blank=True)


class SignUpSerializer(InvitedSignUpSerializer):
    account_name = NameField(help_text="Of the user's first organization.")
