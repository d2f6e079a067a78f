"""Who a request comes from."""

from dataclasses import dataclass, replace
from ipaddress import ip_address
from typing import TypeVar

from rest_framework.request import Request

from selvedge.accounts.actors import Principal
from selvedge.accounts.models import ApiToken, SignIn, User
from selvedge.changes.actors import Actor

MAX_RECORDED_LENGTH = 300
AnyActor = TypeVar("AnyActor", bound=Actor)


@dataclass(frozen=True)
class Caller:
    actor: Principal
    # None for an organization's token.
    user: User | None
    token: ApiToken | None = None
    sign_in: SignIn | None = None


def client_ip(request: Request) -> str | None:
    """The peer's address. Behind a proxy, the ASGI server is told which ones to trust."""
    try:
        address = ip_address(request.META.get("REMOTE_ADDR", "").partition("%")[0])
    except ValueError:
        return None
    return str(getattr(address, "ipv4_mapped", None) or address)


def from_request(actor: AnyActor, request: Request) -> AnyActor:
    """The actor, with where and how it is calling, for the audit log."""

    def recordable(text: str) -> str:
        return text[:MAX_RECORDED_LENGTH].replace("\0", "").encode(errors="replace").decode()

    return replace(
        actor,
        ip=client_ip(request),
        request_line=recordable(f"{request.method} {request.path}"),
        user_agent=recordable(request.headers.get("User-Agent", "")),
    )
