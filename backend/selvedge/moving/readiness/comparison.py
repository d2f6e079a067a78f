"""Our records beside the old name servers' answers.

A name server lists its zone for nobody, so the questions are about our own names and the usual ones. A proxied record
is compared by its origin, since that is what the old host answers with. TTLs are not compared: none loses a visitor.
"""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import dns.rdata
from dns.rdata import Rdata
from dns.rdtypes.txtbase import TXTBase

from selvedge.dns.aliases import Chain, answering, follow_records
from selvedge.dns.reading import Record, ZoneRecords
from selvedge.moving.hosts import by_prominence
from selvedge.moving.readiness.findings import Finding, Outcome, Report, listed
from selvedge.moving.readiness.old_host import OldHost, Sets, old_name_servers, reach_any
from selvedge.outbound.guard import Guard
from selvedge.outbound.resolver import addresses_of
from selvedge.zones.names import MAX_NAME_LENGTH, sample_of

MAX_NAMES = 300
MAX_QUESTIONS_ABOUT_NAME = 12
NAMES_AT_ONCE = 20
ASKING_SECONDS = 10.0
ADDRESS_TYPES = ("A", "AAAA", "CNAME")
_HOSTS = "* www m api app blog shop cdn ftp mail webmail smtp imap pop autodiscover autoconfig mta-sts"
_DKIM_SELECTORS = "default dkim google k1 mail s1 s2 selector1 selector2"
USUAL_NAMES = [
    *_HOSTS.split(),
    *(f"{selector}._domainkey" for selector in _DKIM_SELECTORS.split()),
    *("_dmarc", "_mta-sts", "_smtp._tls", "_autodiscover._tcp", "_submission._tcp", "_imaps._tcp", "_sip._tls"),
]
# These are at the old host for the move's own sake.
SCAFFOLDING = ("_acme-challenge.", "_selvedge-verify.")


@dataclass
class _Name:
    name: str
    ours: Sets
    chain: Chain
    is_guess: bool
    old: Sets = field(default_factory=dict)
    is_answered: bool = False

    def questions(self, apex: str) -> list[str]:
        if "NS" in self.ours:
            return ["NS"]
        usual = ["TXT", "SRV"] if self.name.startswith("_") or "._" in self.name else ["A", "AAAA", "MX", "TXT"]
        types = dict.fromkeys([*usual, *(["CAA"] if self.name == apex else []), *self.ours])
        return [rtype for rtype in types if rtype != "CNAME"][:MAX_QUESTIONS_ABOUT_NAME]


class RecordsCheck:
    id = "records"

    def __init__(self, records: ZoneRecords) -> None:
        zone = records.zone
        self._apex, self._guard = zone.name, Guard.of(zone.organization)
        own = sorted({zone.name, *zone.records.values_list("name", flat=True)}, key=by_prominence)
        self._left_out = max(0, len(own) - MAX_NAMES)
        names = dict.fromkeys([*own[:MAX_NAMES], *(f"{label}.{zone.name}" for label in USUAL_NAMES)])
        records.load(names)
        self._names = []
        for name in names:
            if name.startswith(SCAFFOLDING) or len(sample_of(name)) > MAX_NAME_LENGTH:
                continue
            cut = [record for record in records.at(name) if record.type == "NS" and name != zone.name]
            if (found := cut or answering(records, name)) is not None:
                is_guess = name != zone.name and not records.at(name)
                self._names.append(_Name(name, _sets(found), follow_records(records, found), is_guess))

    async def run(self) -> Report:
        if not (servers := await old_name_servers(self._apex)):
            return Report(Outcome.SKIPPED, "The domain has no other name servers to compare with.")
        host = await reach_any(servers, self._apex, self._guard)
        turns, findings = asyncio.Semaphore(NAMES_AT_ONCE), list[Finding]()
        with suppress(TimeoutError):
            async with asyncio.timeout(ASKING_SECONDS):
                await asyncio.gather(*(self._ask(host, each, turns) for each in self._names))
        wildcard = next((each for each in self._names if each.name == f"*.{self._apex}"), None)
        for each in self._names:
            # What the old host's wildcard answers for a guessed name is one finding, not one for each guess.
            is_echo = each.is_guess and wildcard and each is not wildcard and _is_within(each.old, wildcard.old)
            findings += [] if is_echo else _differences(each, host.name)
        findings += self._gaps(host)
        compared = sum(each.is_answered for each in self._names)
        good = f"{host.name} has nothing that is missing or different here, in the {compared} names that were asked."
        return Report.of(findings, good=good, bad=f"{compared} names were compared with {host.name}.")

    async def _ask(self, host: OldHost, each: _Name, turns: asyncio.Semaphore) -> None:
        old: Sets = {}
        async with turns:
            for rtype in each.questions(self._apex):
                if (found := await host.ask(sample_of(each.name), rtype)) is None:
                    return
                old |= found
                if "CNAME" in found or "NS" in found:  # it would say the same to every other question
                    break
            if ("CNAME" in old) != ("CNAME" in each.ours) and await _lead_to_one_server(old, each.chain):
                old = {rtype: values for rtype, values in old.items() if rtype not in ADDRESS_TYPES}
        each.old, each.is_answered = old, True

    def _gaps(self, host: OldHost) -> Iterator[Finding]:
        remedy = "Export the zone file there, and import it here: the preview shows what is new."
        if silent := [each.name for each in self._names if not each.is_answered]:
            yield Finding(Outcome.WARNING, silent[0], f"{host.name} gave no answer about {listed(silent)}.", remedy)
        if self._left_out:
            problem = f"The zone is large, and {self._left_out:,} of its names were not compared."
            yield Finding(Outcome.WARNING, self._apex, problem, remedy)


def _sets(records: list[Record]) -> Sets:
    sets: Sets = {}
    for record in (record for record in records if not record.is_claim):
        sets.setdefault(record.type, []).append(
            dns.rdata.from_wire("IN", record.type, record.rdata, 0, len(record.rdata))
        )
    return sets


async def _lead_to_one_server(old: Sets, chain: Chain) -> bool:
    """One side has a CNAME where the other has its addresses, as flattening makes it."""
    ours = {record.rdata for record in chain.addresses}
    if chain.outside:
        ours = {address.packed for address in await addresses_of(chain.outside)}
    theirs = {value.to_digestable() for rtype in ("A", "AAAA") for value in old.get(rtype, [])}
    for alias in old.get("CNAME", []):
        theirs = {address.packed for address in await addresses_of(alias.to_text().removesuffix("."))}
    return not ours.isdisjoint(theirs)


def _is_within(some: Sets, others: Sets) -> bool:
    return all(set(values) == set(others.get(rtype, [])) for rtype, values in some.items())


def _differences(each: _Name, server: str) -> Iterator[Finding]:
    has_alias = "CNAME" in each.old or "CNAME" in each.ours
    groups = dict.fromkeys(ADDRESS_TYPES if has_alias and rtype in ADDRESS_TYPES else (rtype,) for rtype in each.old)
    for types in groups:
        old, ours = _values(each.old, types), _values(each.ours, types)
        is_proxied = bool(each.chain.proxied) and types[0] in ADDRESS_TYPES
        # The edges take visitors of both families, whichever the origin has.
        if not (lacking := [text for key, text in old.items() if key not in ours]) or (is_proxied and not ours):
            continue
        if ours.keys() <= old.keys():
            problem = f"{server} has {listed(lacking)}, which is missing here."
            yield Finding(Outcome.FAILED, each.name, problem, "Add it here, or delete it there if nothing needs it.")
            continue
        remedy = "Correct it here, unless you mean it to change with the switch."
        if is_proxied:
            remedy += " If the old host is a proxy too, it is enough that the origin here is right."
        problem = f"{server} has {listed(old.values())}, but here it is {listed(ours.values())}."
        yield Finding(Outcome.WARNING, each.name, problem, remedy)


def _values(sets: Sets, types: tuple[str, ...]) -> dict[tuple[str, bytes], str]:
    return {(rtype, _meaning(value)): _shown(rtype, value) for rtype in types for value in sets.get(rtype, [])}


def _shown(rtype: str, value: Rdata) -> str:
    """A target without its final dot, as the API gives it."""
    return re.sub(r"(?<=\S)\.$", "", f"{rtype} {value}")


def _meaning(value: Rdata) -> bytes:
    """Hosts cut a long text into strings at different places."""
    return b"".join(value.strings) if isinstance(value, TXTBase) else value.to_digestable()
