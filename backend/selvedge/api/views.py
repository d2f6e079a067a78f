"""The base of every route."""

import hashlib
import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from drf_spectacular.utils import extend_schema
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework.views import APIView

from selvedge.api.envelope import Message, success
from selvedge.api.errors import Stale
from selvedge.api.queries import PagedQuery, Query
from selvedge.api.schema import WRITE_HEADERS, FailureSerializer, SerializerClass, Shape, enveloped, id_parameter

Handler = TypeVar("Handler", bound=Callable[..., Any])
# Fields that change each second, which would make every `If-Match` stale.
_COUNTDOWNS = ("time_remaining", "development_mode")


@dataclass(frozen=True)
class Route:
    needs: str
    query: type[Query]
    body: type[BaseSerializer[Any]] | None
    sensitive: bool


def route(
    operation: str,
    *,
    needs: str,
    result: SerializerClass | None,
    many: bool = False,
    info: SerializerClass | None = None,
    query: type[Query] = Query,
    body: type[BaseSerializer[Any]] | None = None,
    sensitive: bool = False,
    media_type: str = "text/plain",
) -> Callable[[Handler], Handler]:
    """Declares a handler's permission, parameters and shapes, for the view to enforce and for the OpenAPI document.

    A `result` of None means a body of `media_type` without the envelope. A `sensitive` route asks a browser for
    fresh proof. `info` is the `result_info` of a list that pages by a cursor.
    """

    def declare(handler: Handler) -> Handler:
        handler.route = Route(needs, query, body, sensitive)  # type: ignore[attr-defined]
        shape: Shape = "page" if info or issubclass(query, PagedQuery) else "list" if many else "object"
        answer: dict[Any, Any] = {200: enveloped(result, shape, info)} if result else {(200, media_type): str}
        ids = [id_parameter(name) for name in inspect.signature(handler).parameters if name.endswith("_id")]
        return extend_schema(
            operation_id=operation,
            parameters=[
                *ids,
                *([] if query is Query else [query]),
                *([] if handler.__name__ == "get" else WRITE_HEADERS),
            ],
            request=body,
            responses={**answer, "4XX": FailureSerializer},
            extensions={"x-permission": str(needs)},
        )(handler)

    return declare


class ApiView(APIView):
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]
    route: Route
    query: dict[str, Any]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        method = (request.method or "").lower()
        if method not in self.http_method_names or not hasattr(self, method):
            raise exceptions.MethodNotAllowed(method.upper())
        self.route = getattr(self, method).route
        self.admit(request)
        self.query = self.route.query.read(request.query_params)

    def admit(self, request: Request) -> None:
        """Raises unless the caller may use `self.route`."""
        raise NotImplementedError

    def body(self) -> dict[str, Any]:
        assert self.route.body, "the route declares no body"
        serializer = self.route.body(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def refuse_if_stale(self, current: Any) -> None:
        """Honours `If-Match`. Call it with the scope locked, and with what a GET would answer now."""
        if condition := self.request.headers.get("If-Match"):
            # A compressing proxy in front of the API marks our tags as weak.
            tags = {tag.strip().removeprefix("W/") for tag in condition.split(",")}
            if not tags & {"*", etag(current)}:
                raise Stale("This has changed since you read it. Read it again, then repeat your edit.")


def etag(result: Any) -> str:
    if isinstance(result, dict):
        result = {name: bool(value) if name in _COUNTDOWNS else value for name, value in result.items()}
    return f'"{hashlib.sha256(json.dumps(result, sort_keys=True).encode()).hexdigest()[:32]}"'


def tagged(result: Any, *, messages: Sequence[Message] = ()) -> Response:
    """One object, with its ETag."""
    response = success(result, messages=messages)
    response["ETag"] = etag(result)
    return response
