from typing import Any

from rest_framework import serializers

from selvedge.api.fields import IdField, Input, NamedSerializer, Output
from selvedge.fleet.actions import MAX_ADDRESSES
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


def _addresses(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=45), max_length=MAX_ADDRESSES, **options)


class EdgeGroupSerializer(NamedSerializer):
    public_addresses = _addresses(help_text="If there are any, they stand in for its edges' own in proxied answers.")
    edges = NamedSerializer(many=True)


class EdgeGroupInputSerializer(Input):
    name = serializers.CharField(max_length=63)
    public_addresses = _addresses(default=list)


class EdgeRoutingSerializer(NamedSerializer):
    public_addresses = _addresses()
    group_id = IdField(allow_null=True)
    probe_address = serializers.CharField(help_text="Empty for the HTTP port of its public addresses.")
    drained = serializers.BooleanField(source="is_drained")
    filled = serializers.BooleanField(source="is_filled", help_text="False until it has first held every zone.")


class EdgeRoutingInputSerializer(Input):
    public_addresses = _addresses(required=False)
    group_id = IdField(allow_null=True, required=False)
    probe_address = serializers.CharField(max_length=60, allow_blank=True, required=False)
    drained = serializers.BooleanField(required=False)
