"""How each host can be validated, or what stands in the way. Failing here spends none of the CA's patience."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address

import dns.rdata
from django.conf import settings
from dns.rdtypes.ANY.CAA import CAA

from selvedge.dns.aliases import follow_name
from selvedge.dns.reading import ZoneRecords
from selvedge.fleet.roster import every_address
from selvedge.outbound.resolver import NoAnswer, resolve
from selvedge.tls.caa import caa_obstacle, names_consulted, published_caa
from selvedge.tls.coverage import base_of, is_wildcard
from selvedge.tls.dcv import challenge_name, challenge_names, dcv_target, needs_dcv
from selvedge.tls.issuer import caa_identities
from selvedge.tls.models import CertificatePack, ValidationMethod
from selvedge.zones.names import MAX_NAME_LENGTH, ancestors, is_within
from selvedge_workers.certificates.setbacks import Problem

MAX_ALIASES = 4


@dataclass
class Survey:
    methods: dict[str, str] = field(default_factory=dict)
    obstacles: dict[str, Problem] = field(default_factory=dict)


def survey(pack: CertificatePack, hosts: Sequence[str], falling_back: Collection[str]) -> Survey:
    records, found = ZoneRecords(pack.zone), Survey()
    surveyor = _Surveyor(pack, records, hosts) if settings.ACME_DIRECTORY else None
    for host in hosts:
        outcome: str | Problem = pack.validation_method
        if nested := next((name for name in records.nested_zones if is_within(base_of(host), name)), None):
            outcome = Problem(f"{host} belongs to the zone {nested}, which has certificates of its own.")
        elif surveyor:
            outcome = surveyor.method_for(host, prefers_http=host in falling_back)
        if isinstance(outcome, Problem):
            found.obstacles[host] = outcome
        else:
            found.methods[host] = outcome
    return found


class _Surveyor:
    def __init__(self, pack: CertificatePack, records: ZoneRecords, hosts: Sequence[str]) -> None:
        self._pack, self._zone, self._records = pack, pack.zone, records
        self._identities = caa_identities()
        self._caa = self._caa_records(names_consulted(hosts))
        self._at_the_edges: set[str] = set()
        if needs_dcv(self._zone):
            pack.delegated_names = asyncio.run(_leading_to(dcv_target(self._zone), challenge_names(pack.hosts)))
            CertificatePack.objects.filter(id=pack.id).update(delegated_names=pack.delegated_names)
            exact = [host for host in hosts if not is_wildcard(host)]
            self._at_the_edges = asyncio.run(_resolving_to(every_address(), exact))

    def method_for(self, host: str, *, prefers_http: bool) -> str | Problem:
        if words := caa_obstacle(host, self._identities, self._caa.get):
            bars_only_wildcards = not caa_obstacle(base_of(host), self._identities, self._caa.get)
            return Problem(words, falls_back_to_http=bars_only_wildcards)
        against_http = self._against_http(host)
        if self._pack.validation_method == ValidationMethod.HTTP:
            return Problem(against_http) if against_http else ValidationMethod.HTTP.value
        against_dns = self._against_dns(host)
        if not against_http and (prefers_http or against_dns):
            return ValidationMethod.HTTP.value
        if against_dns:
            # Where the DNS is elsewhere, the names below a wildcard would only ask for more CNAMEs.
            return Problem(against_dns, falls_back_to_http=not needs_dcv(self._zone))
        return ValidationMethod.TXT.value

    def _against_dns(self, host: str) -> str:
        if len(name := challenge_name(host)) > MAX_NAME_LENGTH:
            return f"{host} is too long to be validated by DNS."
        if needs_dcv(self._zone):
            if name in self._pack.delegated_names:
                return ""
            return f"At your present DNS host, add a CNAME record at {name} with the target {dcv_target(self._zone)}."
        for cut in (name, *ancestors(name)):
            if self._is_below_apex(cut) and any(record.type == "NS" for record in self._records.at(cut)):
                return f"The NS records at {cut} hand {name} to other name servers, where we cannot answer for it."
        return ""

    def _against_http(self, host: str) -> str:
        zone = self._zone
        if is_wildcard(host) or not follow_name(self._records, host).proxied:
            return f"{host} must be proxied to be validated over HTTP."
        leads_here = host in self._at_the_edges if needs_dcv(zone) else not (zone.paused or zone.awaits_certificate)
        return "" if leads_here else f"{host} does not lead to the edges now, so it cannot be validated over HTTP."

    def _is_below_apex(self, name: str) -> bool:
        return name != self._zone.name and is_within(name, self._zone.name)

    def _caa_records(self, names: Sequence[str]) -> dict[str, list[CAA]]:
        """What we serve ourselves is read here, since a resolver may remember a record that was just put right."""
        own: dict[str, list[CAA]] = {}
        if not needs_dcv(self._zone):
            for name in (name for name in names if is_within(name, self._zone.name)):
                records = self._records.at(name)
                is_alias = any(record.type == "CNAME" and not record.proxied for record in records)
                if not (is_alias and self._is_below_apex(name)):
                    own[name] = [_caa(record.rdata) for record in records if record.type == "CAA"]
        return own | asyncio.run(published_caa(name for name in names if name not in own))


def _caa(wire: bytes) -> CAA:
    record = dns.rdata.from_wire("IN", "CAA", wire, 0, len(wire))
    assert isinstance(record, CAA)
    return record


async def _leading_to(target: str, names: Sequence[str]) -> list[str]:
    async def leads_there(name: str) -> bool:
        with suppress(NoAnswer):
            for _ in range(MAX_ALIASES):
                if not (aliases := (await resolve(name, "CNAME")).records):
                    break
                if (name := aliases[0].to_text().lower().removesuffix(".")) == target:
                    return True
        return False

    verdicts = await asyncio.gather(*map(leads_there, names))
    return [name for name, verdict in zip(names, verdicts, strict=True) if verdict]


async def _resolving_to(addresses: Iterable[str], hosts: Sequence[str]) -> set[str]:
    ours = set(map(ip_address, addresses))
    record_type = "A" if any(address.version == 4 for address in ours) else "AAAA"

    async def is_ours(host: str) -> bool:
        with suppress(NoAnswer):
            found = {ip_address(record.to_text()) for record in (await resolve(host, record_type)).records}
            return bool(found) and found <= ours
        return False

    verdicts = await asyncio.gather(*map(is_ours, hosts))
    return {host for host, verdict in zip(hosts, verdicts, strict=True) if verdict}
