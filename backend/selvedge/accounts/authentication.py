"""From a request to the user behind it."""

import re
from dataclasses import dataclass
from ipaddress import ip_address, ip_network

from django.utils import timezone
from rest_framework.authentication import CSRFCheck
from rest_framework.request import Request

from selvedge.accounts.actions import note_use
from selvedge.accounts.models import ApiToken, SignIn, User
from selvedge.accounts.secrets import digest
from selvedge.api.errors import Forbidden, Invalid, NotSignedIn

SIGN_IN_COOKIE = "selvedge_sign_in"
_BEARER = re.compile(r"bearer +([0-9a-z_-]{40,80})", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Caller:
    user: User
    token: ApiToken | None = None


class BadToken(Forbidden):
    code = 9109


def client_ip(request: Request) -> str | None:
    """The peer's address. Behind a proxy, the ASGI server is told which ones to trust."""
    try:
        address = ip_address(request.META.get("REMOTE_ADDR", "").partition("%")[0])
    except ValueError:
        return None
    return str(getattr(address, "ipv4_mapped", None) or address)


def authenticate(request: Request) -> Caller:
    if "Authorization" in request.headers:
        token = _token(request)
        return Caller(token.user, token)
    if "X-Auth-Key" in request.headers:
        raise Forbidden("Unknown X-Auth-Key or X-Auth-Email. Send an API token as `Authorization: Bearer`.", code=9103)
    if user := signed_in_user(request):
        refuse_forgery(request)
        return Caller(user)
    raise NotSignedIn("Sign in, or send an API token as `Authorization: Bearer <token>`.")


def signed_in_user(request: Request) -> User | None:
    if not (secret := request.COOKIES.get(SIGN_IN_COOKIE)):
        return None
    sign_in = SignIn.objects.select_related("user").filter(digest=digest(secret), expires_on__gt=timezone.now()).first()
    return sign_in.user if sign_in else None


def refuse_forgery(request: Request) -> None:
    check = CSRFCheck(lambda _: None)  # type: ignore[arg-type]
    check.process_request(request)
    if reason := check.process_view(request, None, (), {}):  # type: ignore[arg-type]
        raise Forbidden(f"The request may be forged: {reason}", code=9110)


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
