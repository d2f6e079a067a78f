"""Which name servers a parent zone names for its child."""

import asyncio
from contextlib import suppress
from ipaddress import ip_address

import dns.asyncquery
import dns.exception
import dns.flags
import dns.message
import dns.rcode
from django.conf import settings
from dns.rdatatype import NS

from selvedge.outbound.resolver import TIMEOUT_SECONDS, NoAnswer, resolve
from selvedge.zones.names import ancestors, is_within

DNS_PORT = 53
MAX_SERVERS_ASKED = 3


def is_ours(name_server: str) -> bool:
    return is_within(name_server, settings.PLATFORM_ZONE)


def may_contact(address: str) -> bool:
    """Whoever runs the parent zone chose this address."""
    parsed = ip_address(address)
    return parsed.is_global and not parsed.is_multicast and not any(parsed in own for own in settings.OWN_RANGES)


async def delegation_of(name: str) -> set[str]:
    """Asks the parent's servers. A resolver would give the child's own NS set, which any claimant here can make."""
    if settings.LOCAL_STACK:
        # It may contact nothing but the resolver, and no real delegation can lead to its edges.
        return await name_servers_of(name)
    for parent in ancestors(name):
        if servers := await name_servers_of(parent):
            return await _ask_any(sorted(server for server in servers if not is_ours(server)), name)
    return set()


async def name_servers_of(name: str) -> set[str]:
    answer = await resolve(name, "NS")
    return {record.to_text().lower().removesuffix(".") for record in answer.records if answer.is_direct}


async def _ask_any(servers: list[str], name: str) -> set[str]:
    if not servers:
        return set()
    replies = await asyncio.gather(*(_ask(server, name) for server in servers[:MAX_SERVERS_ASKED]))
    if not (heard := [reply for reply in replies if reply is not None]):
        raise NoAnswer(f"no name server of the zone above {name} answered")
    return set().union(*heard)


async def _ask(server: str, name: str) -> set[str] | None:
    query = dns.message.make_query(f"{name}.", NS, use_edns=0, flags=0)
    with suppress(NoAnswer, dns.exception.DNSException, OSError, EOFError):
        records = (await resolve(server, "A")).records
        if address := next(filter(may_contact, (record.to_text() for record in records)), None):
            reply, _ = await dns.asyncquery.udp_with_fallback(query, address, TIMEOUT_SECONDS, DNS_PORT)
            return _referral(reply)
    return None


def _referral(reply: dns.message.Message) -> set[str] | None:
    """Only a referral counts: an authoritative NS set comes from the child. None if the server knows nothing."""
    if reply.rcode() not in (dns.rcode.NOERROR, dns.rcode.NXDOMAIN):
        return None
    if reply.flags & dns.flags.AA:
        return set()
    for rrset in reply.authority:
        if rrset.rdtype == NS and rrset.name == reply.question[0].name:
            return {record.to_text().lower().removesuffix(".") for record in rrset}
    return None
