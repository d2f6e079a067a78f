"""Routes about the service itself, outside the envelope."""

import json
from functools import cache

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator

from selvedge.api import reachability


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    if not reachability.database.is_up():
        return HttpResponse("The database is not answering.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")


@cache
def _document() -> str:
    return json.dumps(SchemaGenerator().get_schema(public=True))  # type: ignore[no-untyped-call]


@require_safe
def openapi(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_document(), content_type="application/json")
