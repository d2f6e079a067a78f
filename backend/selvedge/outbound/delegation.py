"""What a parent zone says of its child: the name servers, their glue, and the DS records."""

import asyncio
from contextlib import suppress
from ipaddress import ip_address

import dns.asyncquery
import dns.exception
import dns.flags
import dns.message
import dns.rcode
from django.conf import settings
from dns.rdatatype import AAAA, DS, NS, A, RdataType

from selvedge.dns.reading import ZoneRecords
from selvedge.outbound.resolver import TIMEOUT_SECONDS, Answer, NoAnswer, addresses_of, resolve
from selvedge.zones.models import Status, Zone
from selvedge.zones.names import ancestors, is_within

DNS_PORT = 53
MAX_SERVERS_ASKED = 3
# A DS record counts for as long as any of them has it. This is all that .com has.
MAX_SERVERS_ASKED_FOR_DS = 13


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
    return await _ask_any(await _outside_servers_above(name), name)


async def glue_of(name: str) -> dict[str, set[str]]:
    """The name servers of the parent's referral, each with the addresses that came with it."""
    if settings.LOCAL_STACK:
        return {server: set(map(str, await addresses_of(server))) for server in await name_servers_of(name)}
    servers = (await _outside_servers_above(name))[:MAX_SERVERS_ASKED]
    replies = await asyncio.gather(*(_ask(server, name, NS) for server in servers))
    heard = [(reply, named) for reply in replies if reply and (named := _referral(reply)) is not None]
    if servers and not heard:
        raise NoAnswer(f"no name server of the zone above {name} answered")
    glue: dict[str, set[str]] = {server: set() for _, named in heard for server in named}
    for rrset in (rrset for reply, _ in heard for rrset in reply.additional if rrset.rdtype in (A, AAAA)):
        if (server := rrset.name.to_text(omit_final_dot=True).lower()) in glue:
            glue[server].update(str(ip_address(record.to_text())) for record in rrset)
    return glue


async def ds_of(name: str) -> Answer:
    """Asks the parent's servers, for a resolver's copy may be a day old. Gives every record that any of them has."""
    if settings.LOCAL_STACK:
        answer = await resolve(name, "DS")
        return answer if answer.is_direct else Answer([], answer.ttl)
    servers = (await _outside_servers_above(name))[:MAX_SERVERS_ASKED_FOR_DS]
    replies = await asyncio.gather(*(_ask(server, name, DS) for server in servers))
    if not (heard := [reply for reply in replies if reply and _is_final(reply)]):
        raise NoAnswer(f"no name server of the zone above {name} answered")
    sets = [
        each for reply in heard for each in reply.answer if (each.name, each.rdtype) == (reply.question[0].name, DS)
    ]
    return Answer(list({record for each in sets for record in each}), max((each.ttl for each in sets), default=0))


def served_zone_above(name: str) -> Zone | None:
    return Zone.objects.filter(is_served=True).exclude(name=name).nearest_at_or_above(name)


def hosted_parent(above: Zone, name: str) -> ZoneRecords | None:
    """The records of `above`, if we answer for it and it is the zone in which `name` would be delegated."""
    if above.status != Status.ACTIVE or above.has_dns_elsewhere:
        return None
    records = ZoneRecords(above)
    between = [parent for parent in ancestors(name) if len(parent) > len(above.name)]
    return None if any(record.type == "NS" for parent in between for record in records.at(parent)) else records


async def name_servers_of(name: str) -> set[str]:
    answer = await resolve(name, "NS")
    return {record.to_text().lower().removesuffix(".") for record in answer.records if answer.is_direct}


async def _outside_servers_above(name: str) -> list[str]:
    for parent in ancestors(name):
        if servers := await name_servers_of(parent):
            return sorted(server for server in servers if not is_ours(server))
    return []


async def _ask_any(servers: list[str], name: str) -> set[str]:
    if not servers:
        return set()
    replies = await asyncio.gather(*(_ask(server, name, NS) for server in servers[:MAX_SERVERS_ASKED]))
    if not (heard := [named for named in map(_referral, filter(None, replies)) if named is not None]):
        raise NoAnswer(f"no name server of the zone above {name} answered")
    return set().union(*heard)


async def _ask(server: str, name: str, record_type: RdataType) -> dns.message.Message | None:
    query = dns.message.make_query(f"{name}.", record_type, use_edns=0, flags=0)
    with suppress(NoAnswer, dns.exception.DNSException, OSError, EOFError):
        records = (await resolve(server, "A")).records
        if address := next(filter(may_contact, (record.to_text() for record in records)), None):
            reply, _ = await dns.asyncquery.udp_with_fallback(query, address, TIMEOUT_SECONDS, DNS_PORT)
            return reply
    return None


def _is_final(reply: dns.message.Message) -> bool:
    return bool(reply.flags & dns.flags.AA) and reply.rcode() in (dns.rcode.NOERROR, dns.rcode.NXDOMAIN)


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
