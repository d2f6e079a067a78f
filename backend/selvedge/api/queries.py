"""Query strings: filters, order and paging."""

import operator
from collections.abc import Iterable, Mapping
from functools import reduce
from math import ceil
from typing import Any, ClassVar

from django.db.models import Q, QuerySet
from django.http import QueryDict
from rest_framework import serializers
from rest_framework.response import Response

from selvedge.api.envelope import field_errors, success
from selvedge.api.errors import Invalid
from selvedge.api.fields import Serializer

MAX_PER_PAGE = 5000
MAX_PAGE = 10_000_000


class Query(Serializer):
    """The parameters that a route takes. A field called `name__exact` is the parameter `name.exact`.

    Any other parameter is refused: some clients delete whatever a filtered list returns.
    """

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        fields = super().get_fields()
        for name, field in fields.items():
            if "__" in name:
                field.source = name  # or DRF would take the dot for nesting
        return {name.replace("__", "."): field for name, field in fields.items()}

    @classmethod
    def read(cls, parameters: QueryDict) -> dict[str, Any]:
        query = cls(data={})
        for name, values in parameters.lists():
            if name not in query.fields:
                raise Invalid(f"This route has no parameter {name[:80]!r}.")
            repeats = isinstance(query.fields[name], serializers.ListField)
            if len(values) > 1 and not repeats:
                raise Invalid(f"The parameter {name!r} may be given only once.")
            query.initial_data[name] = values if repeats else values[0]
        if not query.is_valid():
            raise Invalid(f"Invalid parameter {next(field_errors(query.errors)).message}")
        return dict(query.validated_data)


class PagedQuery(Query):
    default_per_page: ClassVar[int] = 20

    page = serializers.IntegerField(min_value=1, max_value=MAX_PAGE, default=1)
    per_page = serializers.IntegerField(min_value=1, required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return {**attrs, "per_page": min(attrs.get("per_page", self.default_per_page), MAX_PER_PAGE)}


def direction_field(default: str = "asc") -> serializers.ChoiceField:
    return serializers.ChoiceField(["asc", "desc"], default=default)


def match_field() -> serializers.ChoiceField:
    return serializers.ChoiceField(["all", "any"], default="all")


def matching(conditions: Iterable[Q], match: str) -> Q:
    return reduce(operator.and_ if match == "all" else operator.or_, conditions, Q())


def ordering(query: Mapping[str, Any], *columns: str) -> list[str]:
    """For `order_by`. It ends with the id, so that pages never overlap."""
    return [f"-{column}" if query["direction"] == "desc" else column for column in (*columns, "pk")]


class Page:
    def __init__(self, rows: QuerySet[Any] | list[Any], query: Mapping[str, Any]) -> None:
        self.number: int = query["page"]
        self.size: int = query["per_page"]
        start = (self.number - 1) * self.size
        self.rows = list(rows[start : start + self.size])
        is_last = len(self.rows) < self.size and (self.rows or start == 0)
        if is_last:
            self.total = start + len(self.rows)
        else:
            self.total = len(rows) if isinstance(rows, list) else rows.count()

    def respond(self, result: Any) -> Response:
        info = {
            "page": self.number,
            "per_page": self.size,
            "count": len(self.rows),
            "total_count": self.total,
            "total_pages": ceil(self.total / self.size),
        }
        return success(result, result_info=info)
