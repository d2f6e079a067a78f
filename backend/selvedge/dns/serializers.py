from typing import Any

from django.core.files.uploadedfile import UploadedFile
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.api.errors import Invalid
from selvedge.api.fields import IdField, Input, Output, TimeField
from selvedge.api.queries import Query
from selvedge.dns import limits
from selvedge.dns.models import DnsRecord
from selvedge.dns.values import api
from selvedge.dns.values.types import PROXIABLE

_PORT = {"type": "integer", "minimum": 1, "maximum": 65535}
_SWITCH = {"type": "boolean"}


@extend_schema_field(
    {
        "type": "object",
        "properties": {
            "ipv4_only": _SWITCH,
            "ipv6_only": _SWITCH,
            "flatten_cname": _SWITCH,
            "origin_port": _PORT,
            "origin_tls_port": _PORT,
        },
    }
)
class SettingsField(serializers.DictField):
    pass


@extend_schema_field({"type": "object", "additionalProperties": {"oneOf": [{"type": "string"}, {"type": "number"}]}})
class DataField(serializers.DictField):
    pass


@extend_schema_field({"type": "string", "format": "binary"})
class ZoneFileField(serializers.Field[bytes, Any, str, Any]):
    """An upload, as curl and browsers send it, or a plain field, as the SDKs do."""

    def to_internal_value(self, data: Any) -> bytes:
        if isinstance(data, UploadedFile):
            return bytes(data.read(limits.MAX_FILE_BYTES + 1))
        if isinstance(data, str):
            return data.encode()
        raise serializers.ValidationError("Send the zone file as an upload or as text.")


class UnsupportedSwitch(serializers.BooleanField):
    """A feature of Cloudflare's that we lack. Some clients send its default."""

    def __init__(self) -> None:
        super().__init__(required=False, help_text="Not supported: refused unless false.")

    def to_internal_value(self, data: Any) -> bool:
        if super().to_internal_value(data):
            raise serializers.ValidationError("This is not supported.")
        return False


class RecordPatchSerializer(Input):
    name = serializers.CharField(required=False, help_text="`@`, a name within the zone, or a full name.")
    type = serializers.CharField(required=False, help_text="Such as `A`, or `TYPE65280` for one without a name.")
    content = serializers.CharField(
        required=False, allow_blank=True, trim_whitespace=False, max_length=limits.MAX_CONTENT_LENGTH
    )
    data = DataField(required=False)  # type: ignore[assignment]
    priority = serializers.IntegerField(required=False, min_value=0, max_value=65535)
    ttl = serializers.IntegerField(required=False, help_text="Seconds, or 1 for automatic.")
    proxied = serializers.BooleanField(required=False)
    settings = SettingsField(required=False)
    comment = serializers.CharField(required=False, allow_blank=True, allow_null=True, trim_whitespace=False)
    tags = serializers.ListField(child=serializers.CharField(trim_whitespace=False), required=False)
    private_routing = UnsupportedSwitch()


class NewRecordSerializer(RecordPatchSerializer):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        fields = super().get_fields()
        fields["name"].required = fields["type"].required = True
        return fields


class BatchDeleteSerializer(Input):
    id = IdField()


class BatchPatchSerializer(RecordPatchSerializer):
    id = IdField()


class BatchPutSerializer(NewRecordSerializer):
    id = IdField()


class BatchSerializer(Input):
    deletes = BatchDeleteSerializer(many=True, required=False)
    patches = BatchPatchSerializer(many=True, required=False)
    puts = BatchPutSerializer(many=True, required=False)
    posts = NewRecordSerializer(many=True, required=False)

    def to_internal_value(self, data: Any) -> Any:
        lists = [data.get(name) for name in self.fields] if isinstance(data, dict) else []
        if sum(len(items) for items in lists if isinstance(items, list)) > limits.MAX_BATCH:
            raise Invalid(f"A batch has at most {limits.MAX_BATCH:,} items.")
        return super().to_internal_value(data)


class ImportQuery(Query):
    dry_run = serializers.BooleanField(default=False, help_text="Answer as the import would, and save nothing.")


class ImportSerializer(Input):
    file = ZoneFileField()
    proxied = serializers.BooleanField(required=False, help_text="For the web hosts of which the file does not say.")


class RecordSerializer(Output):
    """The context's `zone` is the records' zone."""

    id = IdField()
    zone_id = IdField()
    name = serializers.CharField()
    zone_name = serializers.SerializerMethodField()
    type = serializers.CharField()
    content = serializers.CharField()
    priority = serializers.IntegerField(source="value.priority", required=False)
    data = DataField(required=False)  # type: ignore[assignment]
    proxiable = serializers.SerializerMethodField()
    proxied = serializers.BooleanField()
    ttl = serializers.IntegerField()
    settings = SettingsField()
    meta = serializers.SerializerMethodField()
    comment = serializers.CharField(allow_null=True)
    tags = serializers.ListField(child=serializers.CharField())
    created_on = TimeField()
    modified_on = TimeField()
    comment_modified_on = TimeField(required=False)
    tags_modified_on = TimeField(required=False)

    def to_representation(self, record: DnsRecord) -> dict[str, Any]:
        shown = {**super().to_representation(record), "data": api.to_data(record.value)}
        if record.type == "CNAME":
            shown["settings"].setdefault("flatten_cname", False)
        return {key: value for key, value in shown.items() if value is not None} | {"comment": record.comment or None}

    def get_zone_name(self, record: DnsRecord) -> str:
        return str(self.context["zone"].name)

    def get_proxiable(self, record: DnsRecord) -> bool:
        return record.type in PROXIABLE

    def get_meta(self, record: DnsRecord) -> dict[str, Any]:
        return {}


class BatchResultSerializer(Output):
    deletes = RecordSerializer(many=True)
    patches = RecordSerializer(many=True)
    puts = RecordSerializer(many=True)
    posts = RecordSerializer(many=True)


class ImportWarningSerializer(Output):
    line = serializers.IntegerField()
    message = serializers.CharField()


class ImportResultSerializer(Output):
    recs_added = serializers.IntegerField()
    total_records_parsed = serializers.IntegerField(help_text="With those that the zone already had.")
    warnings = ImportWarningSerializer(many=True)
    records = RecordSerializer(many=True, help_text=f"The first {limits.RECORDS_IN_PREVIEW} that were added.")
