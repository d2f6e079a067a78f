"""Asking the operator's resolver."""

import socket
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address

import dns.asyncresolver
import dns.exception
import dns.rdata
import dns.resolver
from django.conf import settings

TIMEOUT_SECONDS = 3.0
NEGATIVE_TTL = 60


class NoAnswer(Exception):
    """Nothing was learnt, not even that the name does not exist."""


@dataclass(frozen=True)
class Answer:
    records: list[dns.rdata.Rdata]
    ttl: int
    # False if a CNAME led to the records.
    is_direct: bool = True


def _resolver() -> dns.asyncresolver.Resolver:
    resolver = dns.asyncresolver.Resolver(configure=settings.RESOLVER is None)
    if settings.RESOLVER:
        host, resolver.port = settings.RESOLVER
        resolver.nameservers = [str(socket.getaddrinfo(host, None)[0][4][0])]
    resolver.use_edns(0, 0, 1232)
    resolver.timeout, resolver.lifetime = TIMEOUT_SECONDS / 2, TIMEOUT_SECONDS
    return resolver


def resolver_address() -> tuple[str, int]:
    try:
        resolver = _resolver()
    except (dns.exception.DNSException, OSError) as error:
        raise NoAnswer("no resolver is configured") from error
    return str(resolver.nameservers[0]), resolver.port


async def resolve(name: str, record_type: str) -> Answer:
    try:
        answer = await _resolver().resolve(f"{name}.", record_type, raise_on_no_answer=False)
    except dns.resolver.NXDOMAIN:
        return Answer([], NEGATIVE_TTL)
    except (dns.exception.DNSException, OSError) as error:
        raise NoAnswer(f"the resolver gave no answer for {name} {record_type}") from error
    if answer.rrset is None:
        return Answer([], NEGATIVE_TTL)
    return Answer(list(answer.rrset), answer.chaining_result.minimum_ttl, answer.canonical_name == answer.qname)


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return f".{host}".endswith(".localhost")


async def addresses_of(host: str) -> list[IPv4Address | IPv6Address]:
    """Those that could be found, IPv4 first. `host` may itself be one."""
    with suppress(ValueError):
        return [ip_address(host)]
    if is_loopback(host):
        return [ip_address("127.0.0.1"), ip_address("::1")]
    found: list[IPv4Address | IPv6Address] = []
    for record_type in ("A", "AAAA"):
        with suppress(NoAnswer):
            found += (ip_address(record.to_text()) for record in (await resolve(host, record_type)).records)
    return found
