"""Reading request bodies."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from typing import IO, Any, NoReturn

from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from selvedge.api.errors import Invalid, TooLarge

MAX_JSON_BYTES = 8 << 20
MAX_JSON_DEPTH = 32
MALFORMED = 6007
# PostgreSQL can store neither a NUL nor half of a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = stream.read(MAX_JSON_BYTES + 1)
        if len(body) > MAX_JSON_BYTES:
            raise TooLarge(f"A JSON body may have at most {MAX_JSON_BYTES >> 20} MiB.")
        if not body.strip():
            return {}
        try:
            document = json.loads(body, parse_constant=_refuse_constant, parse_float=_finite)
        except RecursionError:
            raise _too_deep() from None
        except ValueError as error:
            raise Invalid(f"The body is not valid JSON: {error}.", code=MALFORMED) from error
        _check(document, depth=0)
        return document


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


def _finite(text: str) -> float:
    if math.isinf(number := float(text)):
        raise ValueError(f"{text[:80]} is too large a number")
    return number


def _too_deep() -> Invalid:
    return Invalid(f"The body is nested more than {MAX_JSON_DEPTH} levels deep.", code=MALFORMED)


def _check(value: object, depth: int) -> None:
    if isinstance(value, str):
        if _UNSTORABLE.search(value):
            raise Invalid("The body has text with a NUL or an unpaired surrogate.", code=MALFORMED)
    elif isinstance(value, dict | list):
        if depth == MAX_JSON_DEPTH:
            raise _too_deep()
        for inner in (*value, *value.values()) if isinstance(value, dict) else value:
            _check(inner, depth + 1)


class LenientNegotiation(DefaultContentNegotiation):
    """Answers in JSON whatever `Accept` says, and reads JSON that `curl -d` labelled as a form."""

    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser | None:
        offered = list(parsers)
        fallback = next((parser for parser in offered if isinstance(parser, JsonParser)), None)
        return super().select_parser(request, offered) or fallback

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
