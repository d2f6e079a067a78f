import re
from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from selvedge.api.fields import IdField, Input, NameField, OfferedChoiceField, Output, TimeField
from selvedge.balancing.limits import MAX_DESCRIPTION
from selvedge.dns import names
from selvedge.dns.faults import RecordFault

NO_CONNECTION_COUNTS = {"least_connections": "use least_outstanding_requests"}
NO_NETWORKS = "there is one network"


class Draft(Input):
    """Its validated data are a row's columns, all of them."""

    description = NameField(max_length=MAX_DESCRIPTION, allow_blank=True, default="")

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            # So that an object which is left out gets the defaults of its fields.
            data = data | {name: {} for name in self.objects() if data.get(name) is None}
        given = super().to_internal_value(data)
        return {name: value for name, value in given.items() if not isinstance(self.fields.get(name), Unoffered)}

    def objects(self) -> list[str]:
        return [name for name, field in self.fields.items() if isinstance(field, Input)]

    @classmethod
    def patched(cls, present: Mapping[str, Any], given: Any) -> dict[str, Any]:
        """`present` is what a GET answers. Nested objects are patched too; lists and maps are replaced."""
        if isinstance(given, dict):
            shape = cls()
            nullable = {name for name, field in shape.fields.items() if field.allow_null}
            given = {**present, **{key: value for key, value in given.items() if value is not None or key in nullable}}
            for name in (name for name in shape.objects() if isinstance(given[name], dict)):
                given[name] = {**present[name], **{key: v for key, v in given[name].items() if v is not None}}
        draft = cls(data=given)
        draft.is_valid(raise_exception=True)
        return dict(draft.validated_data)


class Optional(Input):
    """For the OpenAPI document: the body of a PATCH."""

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        fields = super().get_fields()
        for field in fields.values():
            field.required, field.default = False, serializers.empty
        return fields


class Stored(Output):
    id = IdField()
    description = serializers.CharField()
    created_on = TimeField()
    modified_on = TimeField()


class Unoffered(serializers.JSONField):
    """One of Cloudflare's fields that we lack. It may be empty, or have Cloudflare's default."""

    def __init__(self, reason: str, usual: Any = None) -> None:
        super().__init__(required=False, help_text=f"Not offered: {reason}.")
        self._reason, self._usual = reason, usual

    def to_internal_value(self, data: Any) -> Any:
        if not _is_usual(data, self._usual):
            raise serializers.ValidationError(f"This is not offered: {self._reason}.")
        return data


def _is_usual(given: Any, usual: Any) -> bool:
    if isinstance(given, dict):
        return all(_is_usual(value, isinstance(usual, dict) and usual.get(key)) for key, value in given.items())
    return not given or bool(given == usual)


class PoolIdField(IdField):
    def to_internal_value(self, data: str) -> Any:
        return super().to_internal_value(data).hex


class WeightField(serializers.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"min_value": 0, "max_value": 1, **options})

    def to_internal_value(self, data: Any) -> float:
        weight = super().to_internal_value(data)
        if not 0 <= weight <= 1 or abs(weight * 1000 - round(weight * 1000)) > 1e-6:
            raise serializers.ValidationError("A weight is from 0 to 1, in steps of 0.001.")
        return weight


def choice(*choices: str, lacking: Mapping[str, str] | None = None) -> OfferedChoiceField:
    """The first is the default."""
    return OfferedChoiceField(choices, lacking=lacking or {}, default=choices[0])


def number(least: int, most: int, default: int, meaning: str) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=least, max_value=most, default=default, help_text=meaning)


def read_host_name(text: str) -> str:
    if re.fullmatch(r"[^:/]+:[0-9]+|\[.*\]:[0-9]+", text):
        raise serializers.ValidationError("Give this without a port.")
    try:
        name = names.target_from_api(text, "")
    except RecordFault as fault:
        raise serializers.ValidationError(fault.message) from None
    if not names.is_host_name(name) or name.rpartition(".")[2].isdecimal():
        raise serializers.ValidationError("This is not a host's name.")
    return name


def read_host_header(values: list[str]) -> list[str]:
    if len(values) > 1:
        raise serializers.ValidationError("Give one Host.")
    return [read_host_name(value) for value in values]


def headers_field(meaning: str) -> serializers.DictField:
    values = serializers.ListField(child=serializers.CharField(allow_blank=True))
    return serializers.DictField(child=values, default=dict, help_text=meaning)
