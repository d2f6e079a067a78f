"""Asking the name servers that a zone is moving from."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

import dns.asyncquery
import dns.exception
import dns.flags
import dns.message
import dns.rcode
from django.conf import settings
from dns.rdata import Rdata

from selvedge.outbound import delegation
from selvedge.outbound.guard import Guard
from selvedge.outbound.resolver import NoAnswer, addresses_of, resolver_address

MAX_SERVERS_TRIED = 4
QUERY_SECONDS = 2.0
# By type.
Sets = dict[str, list[Rdata]]


@dataclass(frozen=True)
class OldHost:
    name: str
    address: str
    port: int
    is_resolver: bool = False

    async def ask(self, name: str, rtype: str) -> Sets | None:
        """What it has at that very name, which may be a CNAME or a delegation instead. None if it does not say."""
        query = dns.message.make_query(f"{name}.", rtype, use_edns=0, flags=dns.flags.RD if self.is_resolver else 0)
        for _ in range(2):
            with suppress(dns.exception.DNSException, OSError, EOFError):
                reply, _ = await dns.asyncquery.udp_with_fallback(query, self.address, QUERY_SECONDS, self.port)
                return self._read(reply, query, rtype)
        return None

    def _read(self, reply: dns.message.Message, query: dns.message.Message, rtype: str) -> Sets | None:
        if reply.rcode() not in (dns.rcode.NOERROR, dns.rcode.NXDOMAIN):
            return None
        is_answer = self.is_resolver or bool(reply.flags & dns.flags.AA)
        rrsets, types = (reply.answer, (rtype, "CNAME")) if is_answer else (reply.authority, ("NS",))
        owner = query.question[0].name
        found = {each.rdtype.name: list(each) for each in rrsets if each.name == owner and each.rdtype.name in types}
        return found if is_answer or found else None


async def old_name_servers(zone_name: str) -> list[str]:
    # Where one host has both the parent and the child, there is no referral to read.
    servers = await delegation.delegation_of(zone_name) or await delegation.name_servers_of(zone_name)
    return sorted(server for server in servers if not delegation.is_ours(server))


async def reach_any(servers: list[str], zone_name: str, guard: Guard) -> OldHost:
    if settings.LOCAL_STACK:  # it may contact nothing but the resolver
        return OldHost(servers[0], *resolver_address(), is_resolver=True)

    async def reach(server: str) -> OldHost | None:
        # Whoever holds the domain chose these addresses.
        allowed = [address for address in await addresses_of(server) if guard.allows(address, delegation.DNS_PORT)]
        host = OldHost(server, str(allowed[0]), delegation.DNS_PORT) if allowed else None
        return host if host and "SOA" in (await host.ask(zone_name, "SOA") or {}) else None

    tried = servers[:MAX_SERVERS_TRIED]
    for host in filter(None, await asyncio.gather(*map(reach, tried))):
        return host
    raise NoAnswer(f"none of {', '.join(tried)} is at an allowed address and answers for {zone_name}")
