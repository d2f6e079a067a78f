"""Requests that carry an API token or key."""

import re
from dataclasses import replace
from typing import cast

from django.utils import timezone
from rest_framework.request import Request

from selvedge.accounts.actions.tokens import note_use
from selvedge.accounts.actors import actor_for, actor_for_token
from selvedge.accounts.authentication.callers import Caller, client_ip, from_request
from selvedge.accounts.authentication.rates import count_failure
from selvedge.accounts.models import ApiKey, ApiToken, TokenSecret, User
from selvedge.accounts.ranges import admits
from selvedge.accounts.secrets import digest
from selvedge.api import sql
from selvedge.api.errors import ApiError, Forbidden, Invalid
from selvedge.changes.actors import Via

_BEARER = re.compile(r"bearer +([0-9a-z_-]{40,80})", re.IGNORECASE | re.ASCII)
_KEY = re.compile(r"[0-9A-Za-z_-]{37,60}")
_TOKEN_MODELS = (ApiToken, TokenSecret, User)
_TOKEN_BY_DIGEST = f"""
    SELECT {sql.columns(*_TOKEN_MODELS)} FROM accounts_apitoken
    JOIN accounts_tokensecret ON accounts_tokensecret.id = secret_id
    LEFT JOIN accounts_user ON accounts_user.id = user_id
    WHERE accounts_tokensecret.digest = %s
"""


class BadToken(Forbidden):
    code = 9109


def api_caller(request: Request) -> Caller | None:
    """None if the request has neither."""
    try:
        if "Authorization" in request.headers:
            token = _token(request)
            return Caller(from_request(actor_for_token(token), request), token.user, token)
        if "X-Auth-Key" in request.headers or "X-Auth-Email" in request.headers:
            key = _key(request)
            actor = replace(actor_for(key.user), via=Via.KEY, credential_id=key.secret_id)
            return Caller(from_request(actor, request), key.user)
    except ApiError:
        count_failure(client_ip(request))
        raise
    return None


def _token(request: Request) -> ApiToken:
    if not (bearer := _BEARER.fullmatch(request.headers["Authorization"].strip())):
        raise _malformed("Invalid format for Authorization header: it must be `Bearer <token>`.", 6111)
    if not (rows := sql.run(_TOKEN_BY_DIGEST, digest(bearer[1]))):
        raise BadToken("Invalid API token.")
    token, secret, user = cast(tuple[ApiToken, TokenSecret, User | None], sql.instances(rows[0], *_TOKEN_MODELS))
    token.secret, token.user = secret, user
    if token.status != "active":
        raise BadToken(f"This API token is {token.status}.")
    if token.not_before and token.not_before > timezone.now():
        raise BadToken("This API token is not valid yet.")
    if not admits(token.allowed_ranges, token.denied_ranges, ip := client_ip(request)):
        raise BadToken(f"This API token cannot be used from {ip or 'an unknown address'}.")
    note_use(token.secret)
    return token


def _key(request: Request) -> ApiKey:
    secret, email = (request.headers.get(name, "").strip() for name in ("X-Auth-Key", "X-Auth-Email"))
    if not _KEY.fullmatch(secret):
        raise _malformed("Invalid format for X-Auth-Key header.", 6103)
    if "@" not in email:
        raise _malformed("Invalid format for X-Auth-Email header: it must be the address of the key's user.", 6102)
    key = ApiKey.objects.select_related("user", "secret").filter(secret__digest=digest(secret)).first()
    if key is None or key.user.email != email.lower():
        raise Forbidden("Unknown X-Auth-Key or X-Auth-Email.", code=9103)
    note_use(key.secret)
    return key


def _malformed(message: str, code: int) -> Invalid:
    return Invalid("Invalid request headers.", code=6003, chain=[Invalid(message, code=code)])
