"""Which SSL modes work with one origin of one host."""

import asyncio
import hashlib
import re
import ssl
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from ipaddress import ip_address
from urllib.parse import urlsplit

from cryptography import x509
from django.utils import timezone

from selvedge.dns.aliases import Origin
from selvedge.moving.visits import Untrusted, Visit, VisitFailed, tls_context, visit
from selvedge.outbound.guard import Address, Guard
from selvedge.outbound.resolver import addresses_of
from selvedge.tls.models import Authority, OriginCertificate, Purpose
from selvedge.zones.models import Zone
from selvedge.zones.names import sample_of

ORIGIN_SECONDS = 10.0
MAX_REDIRECTS = 3
REDIRECTS = (301, 302, 303, 307, 308)
# By OpenSSL's X509_V_ERR codes. Each completes "Its certificate …".
_FLAWS = {
    9: "is not valid yet",
    10: "has expired",
    18: "is self-signed",
    19: "comes from a CA that is neither public nor our Origin CA",
    20: "comes from a CA that is neither public nor our Origin CA, or is sent without its intermediate",
    62: "is for another name",
}


class Mode(StrEnum):
    """The strictest first."""

    STRICT = "strict"
    FULL = "full"
    FLEXIBLE = "flexible"

    @property
    def label(self) -> str:
        return "Full (strict)" if self == Mode.STRICT else self.title()


@dataclass(frozen=True)
class Verdict:
    host: str
    origin: str
    modes: list[Mode]
    redirects_to_https: bool
    detail: str


class Examiner:
    """It reads the database only when it is made."""

    def __init__(self, zone: Zone) -> None:
        self._guard = Guard.of(zone.organization)
        self._origin_ca = Authority.objects.filter(purpose=Purpose.ORIGINS).first()
        in_force = OriginCertificate.objects.filter(zone=zone, revoked_on=None, expires_on__gt=timezone.now())
        self._issued = set(in_force.values_list("fingerprint", flat=True))

    @cached_property
    def _strict(self) -> ssl.SSLContext:
        context = tls_context(verifies=True)
        if self._origin_ca:
            context.load_verify_locations(cadata=self._origin_ca.pem)
        return context

    async def examine(self, host: str, origin: Origin) -> Verdict:
        target = origin.target if isinstance(origin.target, str) else str(ip_address(origin.target))
        try:
            async with asyncio.timeout(ORIGIN_SECONDS):
                return await self._examine(host, target, origin)
        except TimeoutError:
            return Verdict(host, target, [], False, "It did not answer in time.")

    async def _examine(self, host: str, target: str, origin: Origin) -> Verdict:
        if not (addresses := await addresses_of(target)):
            return Verdict(host, target, [], False, "No address was found for it.")
        (plain, loops), (secure, flaw) = await asyncio.gather(
            self._over_http(addresses, origin.port, sample_of(host)),
            self._over_tls(addresses, origin.tls_port, sample_of(host)),
        )
        modes: list[Mode] = []
        if isinstance(secure, VisitFailed):
            detail = f"HTTPS port {origin.tls_port} {secure}."
        elif isinstance(plain, Visit) and _is_another_site(plain, secure):
            detail = f"HTTPS port {origin.tls_port} answers {secure.status} where HTTP answers {plain.status}."
        else:
            modes += [Mode.FULL] if flaw else [Mode.STRICT, Mode.FULL]
            detail = f"It speaks HTTPS, but its certificate {flaw}." if flaw else "Its certificate is trusted."
            if secure.status is None:
                detail += " It asks for a client certificate, so keep Authenticated Origin Pulls on."
        if isinstance(plain, VisitFailed):
            detail += f" HTTP port {origin.port} {plain}."
        elif loops:
            detail += " It redirects HTTP to HTTPS, so Flexible would loop."
        else:
            modes.append(Mode.FLEXIBLE)
        return Verdict(host, target, modes, loops, detail)

    async def _over_http(self, addresses: list[Address], port: int, host: str) -> tuple[Visit | VisitFailed, bool]:
        """Also whether a visitor would be redirected without end, if HTTPS were passed on as HTTP."""
        try:
            address = self._allowed(addresses, port)
            first = last = await visit(address, port, host)
            paths = ["/"]
            while (path := _redirected_path(last, host)) and path not in paths and len(paths) <= MAX_REDIRECTS:
                paths.append(path)
                last = await visit(address, port, host, path)
        except VisitFailed as failure:
            return failure, False
        return first, path is not None

    async def _over_tls(self, addresses: list[Address], port: int, host: str) -> tuple[Visit | VisitFailed, str]:
        """Also the flaw in its certificate, if any."""
        try:
            address = self._allowed(addresses, port)
            try:
                answer = await visit(address, port, host, tls=self._strict)
            except Untrusted as distrust:
                flaw = _FLAWS.get(distrust.code, f"is not trusted: {distrust.cause}")
                return await visit(address, port, host, tls=tls_context(verifies=False)), flaw
        except VisitFailed as failure:
            return failure, ""
        return answer, "was revoked, or issued for another zone" if self._is_withdrawn(answer.certificate) else ""

    def _allowed(self, addresses: list[Address], port: int) -> Address:
        for address in addresses:
            if self._guard.allows(address, port):
                return address
        raise VisitFailed("is at a private or reserved address, which the operator has not allowed")

    def _is_withdrawn(self, der: bytes) -> bool:
        if self._origin_ca is None or hashlib.sha256(der).hexdigest() in self._issued:
            return False
        try:
            return x509.load_der_x509_certificate(der).issuer == self._origin_ca.certificate.subject
        except ValueError:  # OpenSSL reads more oddities, and we issue none
            return False


def _is_another_site(plain: Visit, secure: Visit) -> bool:
    """A shared server often takes HTTPS for every host, and has the site only on HTTP."""
    # 400 is also how nginx asks for a client certificate.
    return (plain.status or 0) < 300 and (secure.status or 0) > 400


def _redirected_path(answer: Visit, host: str) -> str | None:
    """If it redirects to this very host over HTTPS."""
    try:
        url = urlsplit(answer.location)
    except ValueError:
        return None
    if answer.status not in REDIRECTS or url.scheme != "https" or url.hostname != host:
        return None
    path = (url.path or "/") + (f"?{url.query}" if url.query else "")
    return path if re.fullmatch(r"[!-~]{1,2000}", path) else None
