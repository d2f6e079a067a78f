from rest_framework import serializers

from selvedge.api.fields import IdField, NamedSerializer, Output
from selvedge.api.queries import Query


class SearchQuery(Query):
    search = serializers.CharField(
        max_length=255, allow_blank=True, default="", help_text="Part of a zone's name, or what `dns_records` takes."
    )
    zone__id = IdField(required=False, help_text="This zone's records come first.")


class FoundZoneSerializer(NamedSerializer):
    account = NamedSerializer(source="organization")


class FoundRecordSerializer(NamedSerializer):
    type = serializers.CharField()
    content = serializers.CharField()
    zone_id = IdField()


class FoundSerializer(Output):
    zones = FoundZoneSerializer(many=True)
    records = FoundRecordSerializer(many=True)
