"""Asking the operator's resolver."""

import socket
from dataclasses import dataclass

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
