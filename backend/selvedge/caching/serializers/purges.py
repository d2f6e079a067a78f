from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.api.fields import Input, NameField

MAX_PURGED = 500
MAX_URL = 8192
MAX_TAG = 1024

_URL = {"type": "string", "maxLength": MAX_URL}
_HEADERS = {"type": "object", "additionalProperties": {"type": "string"}}


@extend_schema_field(
    {"oneOf": [_URL, {"type": "object", "properties": {"url": _URL, "headers": _HEADERS}, "required": ["url"]}]}
)
class FileField(NameField):
    """Its `headers` would pick one variant. All of them are purged."""

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(data.get("url", "") if isinstance(data, dict) else data) or self.fail("blank")


def _items(child: NameField, help_text: str) -> serializers.ListField:
    return serializers.ListField(child=child, max_length=MAX_PURGED, required=False, help_text=help_text)


class PurgeSerializer(Input):
    purge_everything = serializers.BooleanField(required=False)
    files = _items(FileField(max_length=MAX_URL), "URLs, each with all its variants.")
    prefixes = _items(NameField(max_length=MAX_URL), "A host and how the path begins: www.example.com/images/.")
    hosts = _items(NameField(max_length=MAX_URL), "Names in the zone.")
    tags = _items(NameField(max_length=MAX_TAG), "As in the origin's Cache-Tag header.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Leaves the lists that have items, so none for everything."""
        is_everything = attrs.pop("purge_everything", False)
        count = sum(map(len, attrs.values()))
        if is_everything == bool(count):
            raise serializers.ValidationError("Give either purge_everything, or files, prefixes, hosts or tags.")
        if count > MAX_PURGED:
            raise serializers.ValidationError(f"One purge may name at most {MAX_PURGED} things.")
        return {field: items for field, items in attrs.items() if items}
