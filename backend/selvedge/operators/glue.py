"""What the zone above the platform's must say of it, and whether it does."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from ipaddress import ip_address

import dns.asyncquery
import dns.exception
import dns.flags
import dns.message
import dns.rcode
from django.conf import settings

from selvedge.fleet import roster
from selvedge.outbound import delegation
from selvedge.outbound.resolver import TIMEOUT_SECONDS, NoAnswer, resolve
from selvedge.zones.names import platform_name_servers

# Registries limit a host's addresses, and a referral should fit one datagram. Resolvers learn the rest from the edges.
MOST_OF_A_FAMILY = 6


class Verdict(StrEnum):
    GOOD = "good"
    WARNING = "warning"
    BAD = "bad"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Finding:
    subject: str
    verdict: Verdict
    detail: str


@dataclass(frozen=True)
class Glue:
    zone: str
    name_servers: list[str]
    # Drained edges' too: they still answer DNS, and glue changes slowly.
    reachable: list[str]

    @classmethod
    def current(cls) -> "Glue":
        addresses = roster.addresses_of(roster.in_service(roster.members()))
        return cls(settings.PLATFORM_ZONE, platform_name_servers(), addresses)

    def _of_family(self, version: int) -> list[str]:
        return [address for address in self.reachable if ip_address(address).version == version][:MOST_OF_A_FAMILY]

    @property
    def addresses(self) -> list[str]:
        """To register for each name server."""
        return self._of_family(4) + self._of_family(6)

    @property
    def records(self) -> str:
        """As a zone file has them."""
        lines = [f"{self.zone}. NS {server}." for server in self.name_servers]
        for server in self.name_servers:
            lines += [f"{server}. {'AAAA' if ':' in address else 'A'} {address}" for address in self.addresses]
        return "\n".join(lines)


async def check(glue: Glue) -> list[Finding]:
    parts = await asyncio.gather(
        _unless_silent("Delegation", _check_parent(glue)),
        _unless_silent("DNSSEC", _check_unsigned(glue.zone)),
        *(_check_address(glue.zone, address) for address in glue.addresses),
        _check_resolution(glue),
    )
    return [finding for part in parts for finding in part]


async def _unless_silent(subject: str, findings: Awaitable[list[Finding]]) -> list[Finding]:
    try:
        return await findings
    except NoAnswer as silence:
        return [Finding(subject, Verdict.UNKNOWN, f"The check could not be made: {silence}.")]


def _listed(items: set[str] | list[str]) -> str:
    return ", ".join(sorted(items))


async def _check_parent(glue: Glue) -> list[Finding]:
    registered = await delegation.glue_of(glue.zone)
    if not registered:
        return [Finding("Delegation", Verdict.BAD, f"The zone above does not delegate {glue.zone}.")]
    if strangers := set(registered) - set(glue.name_servers):
        delegated = Finding("Delegation", Verdict.BAD, f"Remove {_listed(strangers)} from the name servers.")
    elif missing := set(glue.name_servers) - set(registered):
        delegated = Finding("Delegation", Verdict.WARNING, f"Add {_listed(missing)} to the name servers.")
    else:
        delegated = Finding("Delegation", Verdict.GOOD, f"{glue.zone} is delegated to both name servers.")
    return [delegated, *_judge_glue(glue, {name: registered[name] for name in glue.name_servers if name in registered})]


def _judge_glue(glue: Glue, registered: dict[str, set[str]]) -> Iterator[Finding]:
    """The addresses may be shared out between the name servers, as some registries demand."""
    known = {address for addresses in registered.values() for address in addresses}.intersection(glue.reachable)
    missing = set(glue.addresses) - known if len(known) < len(glue.addresses) else set()
    for server, addresses in registered.items():
        subject = f"Glue of {server}"
        if not addresses:
            yield Finding(subject, Verdict.BAD, "It has no address at the zone above.")
        elif stale := addresses - known:
            yield Finding(subject, Verdict.BAD, f"Remove {_listed(stale)}: no edge in service is there.")
        elif missing:
            yield Finding(
                subject, Verdict.WARNING, f"Add {_listed(missing)}, so that fewer failures can hide the zone."
            )
        else:
            yield Finding(subject, Verdict.GOOD, f"It leads to {_listed(addresses)}.")


async def _check_unsigned(zone: str) -> list[Finding]:
    if (await delegation.ds_of(zone)).records:
        detail = f"Remove the DS record of {zone}. The zone is not signed, so validating resolvers would reject it."
        return [Finding("DNSSEC", Verdict.BAD, detail)]
    return [Finding("DNSSEC", Verdict.GOOD, "The zone above has no DS record for it, which is right.")]


async def _check_address(zone: str, address: str) -> list[Finding]:
    subject, parsed, port = f"DNS at {address}", ip_address(address), settings.EDGE_DNS_PORT
    if not (parsed.is_loopback if settings.LOCAL_STACK else parsed.is_global):
        reason = "the local stack asks only loopback" if settings.LOCAL_STACK else "the Internet cannot reach it"
        return [Finding(subject, Verdict.UNKNOWN, f"It was not asked, since {reason}.")]

    async def answers(send: Callable[..., Awaitable[dns.message.Message]]) -> bool:
        try:
            reply = await send(dns.message.make_query(f"{zone}.", "SOA", flags=0), address, TIMEOUT_SECONDS, port)
        except (dns.exception.DNSException, OSError, EOFError):
            return False
        return reply.rcode() == dns.rcode.NOERROR and bool(reply.flags & dns.flags.AA and reply.answer)

    results = await asyncio.gather(answers(dns.asyncquery.udp), answers(dns.asyncquery.tcp))
    if silent := " or ".join(
        name for name, is_answered in zip(("UDP", "TCP"), results, strict=True) if not is_answered
    ):
        detail = f"The control plane gets no answer for {zone} by {silent}. Check the edge, and open port {port}."
        return [Finding(subject, Verdict.BAD, detail)]
    return [Finding(subject, Verdict.GOOD, "It answers by UDP and TCP.")]


async def _check_resolution(glue: Glue) -> list[Finding]:
    """Asks for a name that has no glue, so that the answer must have come from an edge."""
    host, kinds = f"check.ns.{glue.zone}", {"AAAA" if ":" in address else "A" for address in glue.reachable}
    if not kinds:
        return [Finding("Resolution", Verdict.BAD, "No edge has a public address yet.")]
    try:
        found = {str(ip_address(record.to_text())) for record in (await resolve(host, min(kinds))).records}
    except NoAnswer:
        found = set()
    if found and found.issubset(glue.reachable):
        return [Finding("Resolution", Verdict.GOOD, "The resolver finds the organizations' name servers at the edges.")]
    outcome = f"leads {host} to {_listed(found)}" if found else f"does not find {host}"
    return [Finding("Resolution", Verdict.BAD, f"The resolver {outcome}. It may keep an old answer for a day or two.")]
