"""The `action_parameters` of traffic rules."""

import re
from typing import Any

from rest_framework import serializers

from selvedge.api.fields import OfferedChoiceField
from selvedge.rules.serializers.parts import Part
from selvedge.rules.spelling import normal_path
from selvedge.traffic.phases.names import BULK_REDIRECTS, REDIRECTS, REQUEST_HEADERS, REWRITES

MAX_VALUE_BYTES = 8192


class ValueOrExpression(Part):
    """Some clients send the one that they do not use as an empty string."""

    value = serializers.CharField(allow_blank=True, trim_whitespace=False, required=False)
    expression = serializers.CharField(allow_blank=True, trim_whitespace=False, required=False)

    def validate_value(self, value: str) -> str:
        if len(value.encode()) > MAX_VALUE_BYTES:
            raise serializers.ValidationError(f"This may have at most {MAX_VALUE_BYTES:,} bytes.")
        if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", value):
            raise serializers.ValidationError("This must be one line, without control characters.")
        return value

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if bool(attrs.get("value", "").strip()) == bool(attrs.get("expression")):
            raise serializers.ValidationError("Give either a value or an expression.")
        return attrs


class RedirectTargetSerializer(ValueOrExpression):
    def validate_value(self, value: str) -> str:
        if re.search(r"\s", super().validate_value(value)):
            raise serializers.ValidationError("An address has no white space. Write a space as %20.")
        if value and not re.match(r"/|https?://[^/?#]|(?!https?:)[a-z][a-z0-9+-]*:(?!\d+(/|$)).", value, re.IGNORECASE):
            raise serializers.ValidationError("Begin with a scheme and a host, as in https://example.com, or with /.")
        return value


class RedirectSerializer(Part):
    target_url = RedirectTargetSerializer()
    status_code = OfferedChoiceField([301, 302, 303, 307, 308], lacking={}, required=False, help_text="By default 301.")
    preserve_query_string = serializers.BooleanField(required=False)


class RedirectParametersSerializer(Part):
    lacking = {"from_list": f"bulk redirects are an account's, in the phase {BULK_REDIRECTS}"}

    from_value = RedirectSerializer(required=False)


class BulkRedirectSerializer(Part):
    name = serializers.CharField(help_text="Of a list of redirects.")
    key = serializers.CharField(help_text="An expression for the URL to look up, usually `http.request.full_uri`.")


class BulkRedirectParametersSerializer(Part):
    lacking = {"from_value": f"single redirects are a zone's, in the phase {REDIRECTS}"}

    from_list = BulkRedirectSerializer(required=False)


class RewrittenPathSerializer(ValueOrExpression):
    def validate_value(self, value: str) -> str:
        if super().validate_value(value) and not re.fullmatch(r"/[^?#\s\\]*", value):
            raise serializers.ValidationError("A path begins with /, and has no white space, backslash, ? or #.")
        try:
            normal_path(value)
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None
        return value


class RewrittenQuerySerializer(ValueOrExpression):
    """An empty value removes the query."""

    def validate_value(self, value: str) -> str:
        if re.search(r"^\?|[#\s]", super().validate_value(value)):
            raise serializers.ValidationError("Give the query without its ?, and without white space or #.")
        return value

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return attrs if attrs.get("value") == "" else super().validate(attrs)


class RewrittenUriSerializer(Part):
    path = RewrittenPathSerializer(required=False)
    query = RewrittenQuerySerializer(required=False)


class RewriteParametersSerializer(Part):
    lacking = {"headers": f"a request's headers are changed in the phase {REQUEST_HEADERS}"}

    uri = RewrittenUriSerializer(required=False)


class HeaderEditSerializer(ValueOrExpression):
    operation = OfferedChoiceField(["set", "add", "remove"], lacking={})

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["operation"] != "remove":
            return super().validate(attrs)
        if attrs.get("value") or attrs.get("expression"):
            raise serializers.ValidationError("Removing a header takes neither a value nor an expression.")
        return attrs


class HeaderParametersSerializer(Part):
    lacking = {"uri": f"URLs are rewritten in the phase {REWRITES}"}

    headers = serializers.DictField(child=HeaderEditSerializer(), required=False, help_text="By name.")
