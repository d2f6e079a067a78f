from rest_framework import serializers

from selvedge.api.fields import IdField, Input, Output


class CredentialsSerializer(Input):
    email = serializers.CharField(max_length=320)
    password = serializers.CharField(max_length=1024, trim_whitespace=False)


class SessionUserSerializer(Output):
    id = IdField()
    email = serializers.CharField()


class SessionSerializer(Output):
    user = SessionUserSerializer(allow_null=True)
