from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from django.db.models import BooleanField, Q
from django.db.models.expressions import RawSQL
from rest_framework import serializers

from selvedge.api.queries import PagedQuery, Query, direction_field, match_field, matching, ordering
from selvedge.dns import limits, names
from selvedge.dns.faults import Invalid
from selvedge.dns.models import DnsRecordQuerySet
from selvedge.dns.serializers import UnsupportedSwitch
from selvedge.dns.values import api, text
from selvedge.dns.values.core import WITH_TARGET
from selvedge.dns.values.types import type_named

_OPERATORS = ("exact", "contains", "startswith", "endswith")
_ORDERS = ["type", "name", "content", "ttl", "proxied", "created_on", "modified_on"]
_TAG_VALUE = "lower(substr(tag, length(split_part(tag, ':', 1)) + 2))"
_TAG_TESTS = {
    "exact": f"{_TAG_VALUE} = lower(%s)",
    "contains": f"strpos({_TAG_VALUE}, lower(%s)) > 0",
    "startswith": f"starts_with({_TAG_VALUE}, lower(%s))",
    "endswith": f"starts_with(reverse({_TAG_VALUE}), reverse(lower(%s)))",
}


def _text(help_text: str | None = None) -> serializers.CharField:
    return serializers.CharField(
        required=False,
        allow_blank=True,
        trim_whitespace=False,
        max_length=limits.MAX_CONTENT_LENGTH,
        help_text=help_text,
    )


def _tags(help_text: str = "`name:value`. May be repeated.") -> serializers.ListField:
    child = serializers.CharField(trim_whitespace=False, max_length=300)
    return serializers.ListField(child=child, required=False, max_length=limits.MAX_TAGS, help_text=help_text)


class RecordOptions(Query):
    include_shadow_metadata = UnsupportedSwitch()


class RecordFilters(RecordOptions):
    """Text filters ignore case."""

    type = serializers.CharField(required=False)
    proxied = serializers.BooleanField(required=False)
    search = _text("Part of a name, content, comment or tag, or a whole type.")
    name = _text("The full name.")
    name__exact, name__contains, name__startswith, name__endswith = (_text() for _ in _OPERATORS)
    content = _text("For TXT records, quoted or not.")
    content__exact, content__contains, content__startswith, content__endswith = (_text() for _ in _OPERATORS)
    comment = _text()
    comment__exact, comment__contains, comment__startswith, comment__endswith = (_text() for _ in _OPERATORS)
    comment__present, comment__absent = (_text("Needs no value.") for _ in range(2))
    tag = _tags("`name` or `name:value`. May be repeated.")
    tag__exact, tag__contains, tag__startswith, tag__endswith = (_tags() for _ in _OPERATORS)
    tag__present, tag__absent = (_tags("A tag's name. May be repeated.") for _ in range(2))
    match = match_field()
    tag_match = match_field()
    order = serializers.ChoiceField(_ORDERS, default="name")
    direction = direction_field()

    def validate_type(self, written: str) -> str:
        if rtype := type_named(written):
            return rtype
        raise serializers.ValidationError("This is not a record type.")


class RecordQuery(RecordFilters, PagedQuery):
    default_per_page = 100


class ExportQuery(RecordFilters):
    include_generated_records = UnsupportedSwitch()


def filter_records(records: DnsRecordQuerySet, query: Mapping[str, Any]) -> DnsRecordQuerySet:
    conditions = [*_conditions(query), matching(_tag_conditions(query), query["tag_match"])]
    columns = dict.fromkeys((query["order"], "name", "type", "rdata"))
    return records.filter(matching(conditions, query["match"])).order_by(*ordering(query, *columns))


def _conditions(query: Mapping[str, Any]) -> Iterator[Q]:
    for column, condition in (("name", _name_is), ("content", _content_is), ("comment", _comment_is)):
        for key, operator in ((column, "exact"), *((f"{column}__{each}", each) for each in _OPERATORS)):
            if key in query:
                yield condition(operator, query[key])
    for key, means_present in (("comment__present", True), ("comment__absent", False)):
        if key in query:
            is_negated = query[key].lower() == "false"
            yield ~Q(comment="") if means_present != is_negated else Q(comment="")
    for column in ("type", "proxied"):
        if column in query:
            yield Q(**{column: query[column]})
    if words := query.get("search", "").strip():
        yield found_by(words)


def found_by(words: str) -> Q:
    in_tag = _any_tag("strpos(lower(tag), lower(%s)) > 0", words)
    in_text = _name_is("contains", words) | _content_is("contains", words) | _comment_is("contains", words)
    return in_text | in_tag | Q(type=words.upper())


def _name_is(operator: str, written: str) -> Q:
    name = written.lower()
    if operator in ("exact", "endswith") and names.is_absolute(name):
        name = name[:-1]
    with suppress(Invalid):  # then it is compared as it stands
        if not name.isascii():
            name = ".".join(label and names.resolve(label, "") for label in name.split("."))
    return Q(**{f"name__{operator}": name})


def _content_is(operator: str, written: str) -> Q:
    """Also finds the same value written another way: TXT quoted or bare, IPv6 in full, a target with its dot."""
    lookup = f"i{operator}"
    condition = Q(**{f"content__{lookup}": written})
    with suppress(Invalid):
        plain = text.plain_form(text.content_to_wire(written))
        condition |= Q(type="TXT", **{f"plain_text__{lookup}": plain})
    if operator == "exact":
        for rtypes in (["AAAA"], ["CNAME", *WITH_TARGET]):
            with suppress(Invalid):
                condition |= Q(type__in=rtypes, content=api.from_content(rtypes[0], written, None, "").content)
    return condition


def _comment_is(operator: str, written: str) -> Q:
    return Q(**{f"comment__i{operator}": written})


def _tag_conditions(query: Mapping[str, Any]) -> Iterator[Q]:
    for written in query.get("tag", ()):
        yield _tag_is("exact", written) if ":" in written else _has_tag(written)
    for operator in _OPERATORS:
        yield from (_tag_is(operator, written) for written in query.get(f"tag__{operator}", ()))
    yield from map(_has_tag, query.get("tag__present", ()))
    yield from (~_has_tag(name) for name in query.get("tag__absent", ()))


def _has_tag(name: str) -> Q:
    return _tag_is("startswith", f"{name}:")


def _tag_is(operator: str, written: str) -> Q:
    name, _, value = written.partition(":")
    return _any_tag(f"lower(split_part(tag, ':', 1)) = lower(%s) AND {_TAG_TESTS[operator]}", name, value)


def _any_tag(test: str, *parameters: str) -> Q:
    # Most records have none, and a subquery for each would be two fifths of a search's time.
    condition = f"cardinality(tags) > 0 AND EXISTS (SELECT FROM unnest(tags) AS tag WHERE {test})"
    return Q(RawSQL(condition, parameters, BooleanField()))
