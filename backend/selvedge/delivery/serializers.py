from typing import Any

from rest_framework import serializers

from selvedge.api.fields import Input, Output, TimeField
from selvedge.delivery.models import ErrorPage
from selvedge.delivery.pages import MAX_PAGE_BYTES, OCCASIONS
from selvedge.outbound.http import MAX_URL_LENGTH

PAGE_STATES = ["default", "customized"]


class CustomPageSummarySerializer(Output):
    id = serializers.CharField()
    description = serializers.CharField()
    state = serializers.ChoiceField(PAGE_STATES)
    url = serializers.CharField(allow_null=True, help_text="Where it was fetched from, if it was.")
    required_tokens = serializers.ListField(child=serializers.CharField(), help_text="Always empty.")
    created_on = TimeField(allow_null=True)
    modified_on = TimeField(allow_null=True)


class CustomPageSerializer(CustomPageSummarySerializer):
    content = serializers.CharField(allow_null=True)


class CustomPagePutSerializer(Input):
    state = serializers.ChoiceField(PAGE_STATES)
    content = serializers.CharField(
        max_length=MAX_PAGE_BYTES, trim_whitespace=False, allow_blank=True, required=False, help_text="The HTML."
    )
    url = serializers.CharField(
        max_length=MAX_URL_LENGTH, allow_blank=True, required=False, help_text="Fetched once, if there is no content."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["state"] == "customized" and not (attrs.get("content") or attrs.get("url")):
            raise serializers.ValidationError({"content": "Give the page's HTML, or a url to fetch it from."})
        return attrs


def described(occasion: str, page: ErrorPage | None) -> dict[str, Any]:
    return {
        "id": occasion,
        "description": OCCASIONS[occasion].description,
        "state": "customized" if page else "default",
        "url": (page and page.url) or None,
        "required_tokens": [],
        "created_on": page and page.created_on,
        "modified_on": page and page.modified_on,
    }
