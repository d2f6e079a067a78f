"""One HTTPS request to a tenant's URL, sent to the very address that the guard judged. Redirects are not followed."""

import asyncio
import ssl
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import httpx
from django.conf import settings

from selvedge.api.errors import TooManyRequests
from selvedge.organizations.models import Organization
from selvedge.outbound.guard import Address, Guard
from selvedge.outbound.resolver import addresses_of, is_loopback
from selvedge.outbound.turns import Turns

TOTAL_SECONDS = 10.0
CONNECT_SECONDS = 3.0
MAX_BODY_BYTES = 256 << 10
MAX_URL_LENGTH = 2000
MAX_AT_ONCE = 8

_turns = Turns(most=MAX_AT_ONCE, most_per_organization=2)


class FetchFailed(Exception):
    """Its message is fit for the tenant."""


class Reply(NamedTuple):
    status: int
    body: bytes


def checked_url(text: str) -> httpx.URL:
    """Judges its form, not where it leads."""
    try:
        url = httpx.URL(text)
        is_well_formed = url.host and not (url.userinfo or url.fragment) and (url.port is None or 0 < url.port < 65536)
    except (httpx.InvalidURL, ValueError):
        is_well_formed = False
    if not is_well_formed or len(text) > MAX_URL_LENGTH:
        raise FetchFailed(f"{text[:100]!r} is not a URL that can be used.")
    if url.scheme != "https" and not (url.scheme == "http" and settings.LOCAL_STACK and is_loopback(url.host)):
        raise FetchFailed(f"{url} does not begin with https://.")
    return url


def fetch(
    organization: Organization, method: str, url: str, *, headers: Mapping[str, str] | None = None, body: bytes = b""
) -> Reply:
    """Call it outside transactions, where it hands the database connection back while it waits."""
    target, guard = checked_url(url), Guard.of(organization)
    try:
        with _turns.waiting(organization.id):
            return asyncio.run(_fetch(guard, method, target, headers or {}, body))
    except TooManyRequests as busy:
        raise FetchFailed(busy.message) from None


async def _fetch(guard: Guard, method: str, url: httpx.URL, headers: Mapping[str, str], body: bytes) -> Reply:
    port = url.port or (443 if url.scheme == "https" else 80)
    try:
        async with asyncio.timeout(TOTAL_SECONDS):
            if not (addresses := await addresses_of(url.raw_host.decode().removesuffix("."))):
                raise FetchFailed(f"No address was found for {url.host}.")
            allowed = [address for address in addresses if guard.allows(address, port)]
            if not allowed:
                raise FetchFailed(
                    f"{url.host} is at a private or reserved address, which the operator has not allowed."
                )
            for address in allowed[:-1]:
                with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                    return await _exchange(address, method, url, headers, body)
            return await _exchange(allowed[-1], method, url, headers, body)
    except (TimeoutError, httpx.TimeoutException):
        raise FetchFailed(f"{url.host} did not answer in time.") from None
    except (httpx.HTTPError, OSError, ValueError) as error:
        is_untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
        problem = "has no trusted certificate for its name" if is_untrusted else "cannot be reached"
        raise FetchFailed(f"{url.host} {problem}.") from None


@cache
def _trust() -> ssl.SSLContext:
    return ssl.create_default_context()


async def _exchange(address: Address, method: str, url: httpx.URL, headers: Mapping[str, str], body: bytes) -> Reply:
    timeout = httpx.Timeout(None, connect=CONNECT_SECONDS)
    async with (
        httpx.AsyncClient(verify=_trust(), trust_env=False, timeout=timeout) as client,
        client.stream(
            method,
            url.copy_with(host=str(address)),
            headers={**headers, "Host": url.netloc.decode(), "User-Agent": "Selvedge", "Accept-Encoding": "identity"},
            content=body,
            extensions={"sni_hostname": url.raw_host.decode()},  # which the certificate is checked against
        ) as response,
    ):
        received = bytearray()
        # Raw, since a small compressed body can stand for a huge one.
        async for chunk in response.aiter_raw():
            received += chunk
            if len(received) > MAX_BODY_BYTES:
                raise FetchFailed(f"{url.host} answered with more than {MAX_BODY_BYTES >> 10} KiB.")
        return Reply(response.status_code, bytes(received))
