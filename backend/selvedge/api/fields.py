"""Ids and times as Cloudflare writes them, and the shapes that many routes share."""

import re
from collections.abc import Mapping, Sequence
from copy import copy, deepcopy
from datetime import UTC, datetime
from functools import cached_property
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

ID_PATTERN = "[0-9a-f]{32}"


class IdConverter:
    """`<id:zone_id>` in a route."""

    regex = ID_PATTERN

    def to_python(self, value: str) -> UUID:
        return UUID(value)

    def to_url(self, value: UUID) -> str:
        return value.hex


@extend_schema_field({"type": "string", "pattern": f"^{ID_PATTERN}$"})
class IdField(serializers.Field[UUID, str, str, Any]):
    def to_internal_value(self, data: str) -> UUID:
        if not isinstance(data, str) or not re.fullmatch(ID_PATTERN, data):
            raise serializers.ValidationError("An id is 32 lower-case hexadecimal digits.")
        return UUID(data)

    def to_representation(self, value: UUID) -> str:
        return value.hex


class TimeField(serializers.DateTimeField):
    def to_representation(self, value: datetime) -> str:
        return value.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


class NameField(serializers.CharField):
    """One line that a person chose, and that will be shown in lists, mail and exports."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"max_length": 100, **options})

    def to_internal_value(self, data: Any) -> str:
        text = super().to_internal_value(data)
        if re.search(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]", text):
            raise serializers.ValidationError("This must be one line, without control characters.")
        return text


class Serializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        """DRF constructs every field anew for each request. One without children needs only a shallow copy."""
        return {
            name: deepcopy(field)
            if isinstance(field, serializers.BaseSerializer) or hasattr(field, "child")
            else copy(field)
            for name, field in self._declared_fields.items()
        }


class Input(Serializer):
    """A request's body. Clients send `null` for fields that they do not use, so that counts as leaving one out."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            data = {
                name: value
                for name, value in data.items()
                if name in self.fields and (value is not None or self.fields[name].allow_null)
            }
        return super().to_internal_value(data)


class Output(Serializer):
    """A result."""

    @cached_property
    def _readable_fields(self) -> list[serializers.Field[Any, Any, Any, Any]]:
        """DRF would work this out again for each row of a list."""
        return list(self.fields.values())


class IdSerializer(Output):
    id = IdField()


class NamedSerializer(Output):
    id = IdField()
    name = serializers.CharField()


class OfferedChoiceField(serializers.ChoiceField):
    """`lacking` gives the reason for each of Cloudflare's values that we do not offer."""

    def __init__(self, choices: Sequence[Any], *, lacking: Mapping[str, str], **options: Any) -> None:
        super().__init__(choices, **options)
        self.lacking = lacking

    def to_internal_value(self, data: Any) -> Any:
        if reason := self.lacking.get(str(data)):
            raise serializers.ValidationError(f"{data} is not offered: {reason}.")
        if str(data) not in self.choice_strings_to_values:
            raise serializers.ValidationError(f"This must be one of {', '.join(self.choice_strings_to_values)}.")
        return super().to_internal_value(data)
