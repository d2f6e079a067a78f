from rest_framework import serializers

from selvedge.api.fields import Output
from selvedge.fleet.receipts import State


class EdgeReceiptSerializer(Output):
    name = serializers.CharField()
    state = serializers.ChoiceField([state.value for state in State])
    reason = serializers.CharField()


class PlatformSerializer(Output):
    zone = serializers.CharField()
    addresses = serializers.ListField(child=serializers.CharField())
    local = serializers.BooleanField()
    dns_port = serializers.IntegerField()
    http_port = serializers.IntegerField()
    https_port = serializers.IntegerField()
