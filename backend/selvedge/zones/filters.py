from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from django.db.models import Q, QuerySet
from rest_framework import serializers

from selvedge.api.fields import IdField
from selvedge.api.queries import PagedQuery, direction_field, match_field, matching, ordering
from selvedge.zones.models import Zone
from selvedge.zones.names import to_ascii

ZONE_TYPES = ["full", "partial", "secondary", "internal"]
_LOOKUPS = {"equal": "exact", "starts_with": "startswith", "ends_with": "endswith", "contains": "contains"}
_COLUMNS = {
    "name": "name",
    "status": "status",
    "account.id": "organization_id",
    "account.name": "organization__name",
    "plan.id": "name",  # there is one plan
}


class ZoneQuery(PagedQuery):
    name = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=300,
        help_text="Exact, or after one of `equal:`, `not_equal:`, `starts_with:`, `ends_with:` and `contains:`.",
    )
    status = serializers.ChoiceField(["initializing", "pending", "active", "moved"], required=False)
    type = serializers.ListField(child=serializers.ChoiceField(ZONE_TYPES), required=False)
    account__id = IdField(required=False)
    account__name = serializers.CharField(required=False, max_length=300)
    match = match_field()
    order = serializers.ChoiceField(list(_COLUMNS), default="name")
    direction = direction_field()


def filter_zones(zones: QuerySet[Zone], query: Mapping[str, Any]) -> QuerySet[Zone]:
    order = ordering(query, _COLUMNS[query["order"]])
    return zones.filter(matching(_conditions(query), query["match"])).order_by(*order)


def _conditions(query: Mapping[str, Any]) -> Iterator[Q]:
    if "name" in query:
        operator, name = _split_operator(query["name"])
        with suppress(ValueError):  # then it is no zone's name, and matches none
            name = to_ascii(name)
        yield _compare("name__", operator, name.removesuffix(".") if operator.endswith("equal") else name)
    if "account__name" in query:
        yield _compare("organization__name__i", *_split_operator(query["account__name"]))
    if "account__id" in query:
        yield Q(organization_id=query["account__id"])
    if "status" in query:
        yield Q(status=query["status"])
    if "type" in query:
        yield Q(type__in=query["type"])


def _split_operator(text: str) -> tuple[str, str]:
    operator, colon, value = text.partition(":")
    return (operator, value) if colon and operator in (*_LOOKUPS, "not_equal") else ("equal", text)


def _compare(prefix: str, operator: str, value: str) -> Q:
    if operator == "not_equal":
        return ~_compare(prefix, "equal", value)
    return Q(**{prefix + _LOOKUPS[operator]: value})
