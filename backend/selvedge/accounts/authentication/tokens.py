"""Requests that carry an API token or key."""

import re
from ipaddress import ip_address, ip_network

from django.utils import timezone
from rest_framework.request import Request

from selvedge.accounts.actions.tokens import note_use
from selvedge.accounts.actors import actor_for_token
from selvedge.accounts.authentication.callers import Caller, client_ip, from_request
from selvedge.accounts.models import ApiToken
from selvedge.accounts.secrets import digest
from selvedge.api.errors import Forbidden, Invalid

_BEARER = re.compile(r"bearer +([0-9a-z_-]{40,80})", re.IGNORECASE | re.ASCII)


class BadToken(Forbidden):
    code = 9109


def api_caller(request: Request) -> Caller | None:
    """None if the request has neither."""
    if "Authorization" in request.headers:
        token = _token(request)
        return Caller(from_request(actor_for_token(token), request), token.user, token)
    if "X-Auth-Key" in request.headers:
        raise Forbidden("Unknown X-Auth-Key or X-Auth-Email.", code=9103)
    return None


def _token(request: Request) -> ApiToken:
    if not (bearer := _BEARER.fullmatch(request.headers["Authorization"].strip())):
        cause = Invalid("Invalid format for Authorization header: it must be `Bearer <token>`.", code=6111)
        raise Invalid("Invalid request headers.", code=6003, chain=[cause])
    token = ApiToken.objects.select_related("user", "secret").filter(secret__digest=digest(bearer[1])).first()
    if token is None:
        raise BadToken("Invalid API token.")
    if token.status != "active":
        raise BadToken(f"This API token is {token.status}.")
    if token.not_before and token.not_before > timezone.now():
        raise BadToken("This API token is not valid yet.")
    if not _admits_address(token, ip := client_ip(request)):
        raise BadToken(f"This API token cannot be used from {ip or 'an unknown address'}.")
    note_use(token)
    return token


def _admits_address(token: ApiToken, ip: str | None) -> bool:
    if ip is None:
        return not token.allowed_ranges and not token.denied_ranges

    def within(ranges: list[str]) -> bool:
        return any(ip_address(ip) in ip_network(text) for text in ranges)

    return (not token.allowed_ranges or within(token.allowed_ranges)) and not within(token.denied_ranges)
