from typing import Any

from rest_framework import serializers

from selvedge.api.fields import Input, Output
from selvedge.api.queries import Query
from selvedge.batches.writes import Write

MAX_WRITES = 2000


class RevisionSerializer(Output):
    revision = serializers.IntegerField(help_text="Grows with each change but purges and the system's upkeep.")


class ZoneWriteSerializer(Input):
    method = serializers.ChoiceField(["POST", "PUT", "PATCH", "DELETE"])
    path = serializers.CharField(max_length=200, allow_blank=True, help_text="Beneath the zone, as in `/dns_records`.")
    body = serializers.JSONField(required=False)

    def validate(self, attrs: dict[str, Any]) -> Write:
        return Write(**attrs)


class ZoneBatchSerializer(Input):
    writes: serializers.ListSerializer[Any] = serializers.ListSerializer(
        child=ZoneWriteSerializer(), allow_empty=False, max_length=MAX_WRITES
    )
    revision = serializers.IntegerField(required=False, help_text="Answer 412 unless the zone is still at this one.")


class ZoneBatchQuery(Query):
    dry_run = serializers.BooleanField(default=False, help_text="Answer as the batch would, and save nothing.")


class ZoneWriteOutcomeSerializer(Output):
    id = serializers.CharField(allow_null=True, help_text="Of the write's result.")
    edits = serializers.IntegerField(help_text="0 if the zone was already as the write would have it.")


class ZoneBatchResultSerializer(Output):
    summary = serializers.CharField(help_text="Of the change. Empty if nothing changed.")
    writes = ZoneWriteOutcomeSerializer(many=True)
