"""Whether CAA records (RFC 8659) let a CA issue for a host."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress

from dns.rdtypes.ANY.CAA import CAA

from selvedge.outbound.resolver import NoAnswer, resolve
from selvedge.tls.coverage import base_of, is_wildcard
from selvedge.zones.names import ancestors

CRITICAL = 128
KNOWN_TAGS = (b"issue", b"issuewild", b"iodef", b"issuemail", b"issuevmc", b"contactemail", b"contactphone")
QUERIES_AT_ONCE = 20
# For all of them together, since deep names at silent name servers could take a quarter of an hour.
PATIENCE_SECONDS = 5
MAX_QUOTED = 80
# The CAA records at a name, or None if that is unknown.
RecordsAt = Callable[[str], Sequence[CAA] | None]


def caa_obstacle(host: str, identities: Collection[str], records_at: RecordsAt) -> str:
    """In plain words, or "". In doubt there is none, since the CA has the last word anyway."""
    for name in names_consulted([host]):
        if (records := records_at(name)) is None:
            return ""
        if records:
            return _obstacle(host, name, records, identities)
    return ""


def names_consulted(hosts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for host in hosts for name in (base_of(host), *ancestors(base_of(host)))))


async def published_caa(names: Iterable[str]) -> dict[str, list[CAA]]:
    """What resolvers say now. Leaves out the names that got no answer."""
    found: dict[str, list[CAA]] = {}
    turns = asyncio.Semaphore(QUERIES_AT_ONCE)

    async def ask(name: str) -> None:
        with suppress(NoAnswer):
            async with turns:
                found[name] = [record for record in (await resolve(name, "CAA")).records if isinstance(record, CAA)]

    with suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(*map(ask, names)), PATIENCE_SECONDS)
    return found


def _obstacle(host: str, name: str, records: Sequence[CAA], identities: Collection[str]) -> str:
    for record in records:
        if record.flags & CRITICAL and record.tag.lower() not in KNOWN_TAGS:
            return f"A CAA record at {name} has the unknown critical tag {record.tag.decode()}, which bars every CA."
    has_issuewild = any(record.tag.lower() == b"issuewild" for record in records)
    tag = "issuewild" if is_wildcard(host) and has_issuewild else "issue"
    allowed = {_issuer(record) for record in records if record.tag.lower() == tag.encode()}
    if not allowed or not identities or allowed & {identity.lower() for identity in identities}:
        return ""
    barring = [record.to_text()[:MAX_QUOTED] for record in records if record.tag.lower() == tag.encode()]
    return (
        f"The CAA records at {name} ({', '.join(sorted(barring)[:3])}{', …' if barring[3:] else ''}) "
        f"do not let our certificate authority issue for {host}. "
        f'Add one there with the content 0 {tag} "{next(iter(identities))}".'
    )


def _issuer(record: CAA) -> str:
    return str(record.value.partition(b";")[0].strip().lower().decode(errors="replace"))
