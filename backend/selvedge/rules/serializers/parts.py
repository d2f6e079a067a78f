"""The parts of a rule whose shape its phase decides."""

from functools import cache
from typing import Any

from drf_spectacular.extensions import OpenApiSerializerFieldExtension
from rest_framework import serializers

from selvedge.api.envelope import field_errors
from selvedge.api.fields import Input
from selvedge.api.schema import SerializerClass
from selvedge.rules.phases import phases


class Part(Input):
    """Unlike the rest of a body, a part has no read-only fields, so an unknown one is a setting that we lack."""

    lacking: dict[str, str] = {}

    def to_internal_value(self, data: Any) -> Any:
        for name in data if isinstance(data, dict) else ():
            if name not in self.fields:
                reason = self.lacking.get(name, f"the fields here are {', '.join(self.fields)}")
                raise serializers.ValidationError({name[:80]: f"This is not offered: {reason}."})
        return super().to_internal_value(data)


def read_part(shape: SerializerClass, name: str, written: Any) -> dict[str, Any]:
    serializer = shape(data=written or {})
    if not serializer.is_valid():
        raise next(field_errors(serializer.errors, (name,)))
    return dict(serializer.validated_data)


class PartField(serializers.Field[dict[str, Any], Any, dict[str, Any], Any]):
    """Kept as it was written, but for the nulls that clients send in place of what they leave out."""

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if not isinstance(data, dict):
            raise serializers.ValidationError("This must be an object.")
        return dict(_without_nulls(data))

    def to_representation(self, value: dict[str, Any]) -> dict[str, Any]:
        return value


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_nulls(inner) for name, inner in value.items() if inner is not None}
    return [_without_nulls(inner) for inner in value] if isinstance(value, list) else value


@cache
def _shape_in_any_phase(name: str) -> SerializerClass:
    shapes = dict.fromkeys(phase.parts[name] for phase in phases().values() if name in phase.parts)
    return type(f"Rule{name.title().replace('_', '')}Serializer", tuple(shapes), {})


class PartSchema(OpenApiSerializerFieldExtension):  # type: ignore[no-untyped-call]
    target_class = PartField

    def map_serializer_field(self, auto_schema: Any, direction: str) -> Any:
        return auto_schema.resolve_serializer(_shape_in_any_phase(self.target.field_name), direction).ref
