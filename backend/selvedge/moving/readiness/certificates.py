"""Whether our CA may issue for the zone, and whether the edges have what it issued."""

from collections.abc import Iterator

import dns.rdata
from django.conf import settings
from dns.rdtypes.ANY.CAA import CAA

from selvedge.dns.reading import ZoneRecords
from selvedge.moving.hosts import hosts_to_certify, proxied_names
from selvedge.moving.progress import certified_hosts, held_names, served_version
from selvedge.moving.readiness.findings import MAX_LISTED, Finding, Outcome, Report, listed
from selvedge.tls.caa import caa_obstacle, names_consulted, published_caa
from selvedge.tls.coverage import covers, host_for, is_certifiable
from selvedge.tls.issuer import caa_identities
from selvedge.tls.pack_status import problems_of
from selvedge.tls.settings import UNIVERSAL_SSL
from selvedge.zones.models import Status
from selvedge.zones.names import is_within
from selvedge.zones.settings import read_setting

MAX_CAA_HOSTS = 50


class CaaCheck:
    """The CA reads the old host's records before the switch, and ours for every renewal after it."""

    id = "caa"

    def __init__(self, records: ZoneRecords) -> None:
        self._zone = zone = records.zone
        self._hosts = hosts_to_certify(zone, proxied_names(zone))[:MAX_CAA_HOSTS]
        self._identities = caa_identities()
        self._is_ca_unnamed = bool(settings.ACME_DIRECTORY) and not self._identities
        self._is_wanted = read_setting(zone, UNIVERSAL_SSL)
        self._ours = {
            name: [
                dns.rdata.from_wire("IN", "CAA", r.rdata, 0, len(r.rdata)) for r in records.at(name) if r.type == "CAA"
            ]
            for name in names_consulted(self._hosts)
            if is_within(name, zone.name)
        }

    async def run(self) -> Report:
        if not self._is_wanted:
            return Report(Outcome.SKIPPED, "Universal SSL is off.")
        names = names_consulted(self._hosts)
        published = await published_caa(names)
        findings: list[Finding] = []
        if self._zone.status != Status.ACTIVE or self._zone.has_dns_elsewhere:
            findings += self._obstacles(published, "at your present DNS host")
        if not self._zone.is_partial:
            ours = {name: [each for each in found if isinstance(each, CAA)] for name, found in self._ours.items()}
            findings += self._obstacles(published | ours, "here, or renewals will fail")
        if not findings and (unknown := [name for name in names if name not in published]):
            problem = f"The resolver gave no answer about the CAA records of {listed(unknown)}."
            findings.append(Finding(Outcome.WARNING, unknown[0], problem, "Check again in a minute."))
        if not findings and self._is_ca_unnamed and (ruled := self._names_with_records(published)):
            problem = f"There are CAA records at {listed(ruled)}, and our CA has not said which name they must allow."
            findings.append(Finding(Outcome.WARNING, ruled[0], problem, "Ask the operator which CA is in use."))
        return Report.of(findings, good="No CAA record bars our CA.", bad="Our CA may be unable to issue.")

    def _names_with_records(self, published: dict[str, list[CAA]]) -> list[str]:
        return [name for name in names_consulted(self._hosts) if published.get(name) or self._ours.get(name)]

    def _obstacles(self, records: dict[str, list[CAA]], where: str) -> Iterator[Finding]:
        for host in self._hosts:
            if obstacle := caa_obstacle(host, self._identities, records.get):
                yield Finding(Outcome.FAILED, host, obstacle, f"Change the CAA records {where}.")


class CertificateCheck:
    id = "certificate"

    def __init__(self, records: ZoneRecords) -> None:
        self._zone = zone = records.zone
        self._names, self._held = proxied_names(zone), held_names(zone)
        self._certified = certified_hosts(zone, served_version(zone))
        self._problems = [problem for pack in zone.packs.all() for problem in problems_of(pack)]
        self._is_automatic = read_setting(zone, UNIVERSAL_SSL)

    async def run(self) -> Report:
        if not self._names:
            return Report(Outcome.SKIPPED, "No record is proxied, so no certificate is needed.")
        if not self._zone.is_served:
            return Report(Outcome.SKIPPED, "It is ordered once control is proved.")
        good = "Every edge has a certificate for every proxied name."
        return Report.of(self._findings(), good=good, bad="Not every proxied name has its certificate yet.")

    def _findings(self) -> Iterator[Finding]:
        held = set(self._held)
        if exposed := [name for name in self._names if name not in held and not covers(self._certified, name)]:
            problem = f"HTTPS would fail for {listed(exposed)}."
            yield Finding(Outcome.FAILED, exposed[0], problem, self._remedy(exposed))
        if waiting := [name for name in self._held if not covers(self._certified, name)]:
            problem = f"No visitor is lost, but until then the DNS gives the origin's address for {listed(waiting)}."
            yield Finding(Outcome.WARNING, waiting[0], problem, self._remedy(waiting))

    def _remedy(self, names: list[str]) -> str:
        if hopeless := [name for name in names if not is_certifiable(host_for(self._zone, name))]:
            return (
                "No CA signs a name with an underscore or another odd character, so upload a certificate for "
                f"{listed(hopeless)}, or turn the proxy off there."
            )
        if not self._is_automatic:
            return "Turn Universal SSL on, or upload a certificate."
        return " ".join(self._problems[:MAX_LISTED]) or "Wait a few minutes, and see that every edge is up to date."
