from rest_framework import serializers

from selvedge.accounts.serializers.sessions import credential_field
from selvedge.api.fields import IdField, Input, NameField, Output, TimeField


class SecurityKeySerializer(Output):
    id = IdField()
    name = serializers.CharField()
    is_passkey = serializers.BooleanField(help_text="It signs its user in without a password.")
    created_on = TimeField()
    last_used_on = TimeField(allow_null=True)


class FactorsSerializer(Output):
    has_password = serializers.BooleanField()
    security_keys = SecurityKeySerializer(many=True)
    totp_added_on = TimeField(allow_null=True)
    recovery_codes_left = serializers.IntegerField()


class KeyNameSerializer(Input):
    name = NameField(max_length=60)


class NewSecurityKeySerializer(KeyNameSerializer):
    credential = credential_field()


class RecoveryCodesSerializer(Output):
    recovery_codes = serializers.ListField(
        child=serializers.CharField(), allow_null=True, help_text="Shown once. Null if the user keeps those they have."
    )


class AddedSecurityKeySerializer(RecoveryCodesSerializer):
    security_key = SecurityKeySerializer()


class TotpSeedSerializer(Output):
    token = serializers.CharField()
    seed = serializers.CharField()
    uri = serializers.CharField(help_text="For the QR code.")


class NewTotpSerializer(Input):
    token = serializers.CharField(max_length=200)
    code = serializers.CharField(max_length=100)
