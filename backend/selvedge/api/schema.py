"""How the envelope appears in the OpenAPI document."""

from functools import cache
from typing import Any, Literal

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

from selvedge.api.fields import ID_PATTERN, Output

Shape = Literal["object", "list", "page"]
SerializerClass = type[serializers.Serializer[Any]]


class SourceSerializer(Output):
    pointer = serializers.CharField()


class CauseSerializer(Output):
    code = serializers.IntegerField()
    message = serializers.CharField()


class MessageSerializer(CauseSerializer):
    source = SourceSerializer(required=False)  # type: ignore[assignment]
    error_chain = CauseSerializer(many=True, required=False)


class ResultInfoSerializer(Output):
    page = serializers.IntegerField()
    per_page = serializers.IntegerField()
    count = serializers.IntegerField()
    total_count = serializers.IntegerField()
    total_pages = serializers.IntegerField()


class FailureSerializer(Output):
    success = serializers.BooleanField()
    errors = MessageSerializer(many=True)  # type: ignore[assignment]
    messages = MessageSerializer(many=True)


@cache
def enveloped(result: SerializerClass, shape: Shape, info: SerializerClass | None = None) -> SerializerClass:
    fields: dict[str, Any] = {"result": result(many=shape != "object")}
    if shape == "page":
        fields["result_info"] = (info or ResultInfoSerializer)()
    suffix = {"object": "Response", "list": "List", "page": "Page"}[shape]
    return type(result.__name__.removesuffix("Serializer") + suffix, (FailureSerializer,), fields)


class Schema(AutoSchema):
    def _get_request_body(self, direction: str = "request") -> Any:
        """drf-spectacular leaves out the body of a DELETE, which Cloudflare's API has."""
        method = self.method
        self.method = "POST" if method == "DELETE" else method
        try:
            return super()._get_request_body(direction)  # type: ignore[no-untyped-call]
        finally:
            self.method = method


def id_parameter(name: str) -> OpenApiParameter:
    return OpenApiParameter(name, str, OpenApiParameter.PATH, pattern=f"^{ID_PATTERN}$")


WRITE_HEADERS = [
    OpenApiParameter("Prefer", str, OpenApiParameter.HEADER, description="`wait=<seconds>`: answer once it is live."),
    OpenApiParameter("If-Match", str, OpenApiParameter.HEADER, description="The object's ETag when it was read."),
]
