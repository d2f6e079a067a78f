"""Whether visitors and mail would notice if the zone's traffic came here now."""

import asyncio
from dataclasses import dataclass

from selvedge.dns.reading import ZoneRecords
from selvedge.moving.readiness.certificates import CaaCheck, CertificateCheck
from selvedge.moving.readiness.comparison import RecordsCheck
from selvedge.moving.readiness.control import CnamesCheck, DnssecCheck, ProofCheck
from selvedge.moving.readiness.findings import Check, Finding, Outcome, Report
from selvedge.moving.readiness.mail import MailCheck
from selvedge.moving.readiness.origins import OriginsCheck
from selvedge.outbound.resolver import NoAnswer
from selvedge.zones.models import Zone

TOTAL_SECONDS = 20.0
FOR_FULL = (ProofCheck, RecordsCheck, DnssecCheck, MailCheck, CaaCheck, CertificateCheck, OriginsCheck)
FOR_PARTIAL = (ProofCheck, MailCheck, CaaCheck, CertificateCheck, OriginsCheck, CnamesCheck)
CHECK_IDS = list(dict.fromkeys(check.id for check in (*FOR_FULL, *FOR_PARTIAL)))


@dataclass(frozen=True)
class Readiness:
    reports: dict[str, Report]

    @property
    def is_ready(self) -> bool:
        return all(report.status != Outcome.FAILED for report in self.reports.values())


class ReadinessCheck:
    """It reads the database only when it is made."""

    def __init__(self, zone: Zone) -> None:
        self._name, records = zone.name, ZoneRecords(zone)
        self._checks: list[Check] = [check(records) for check in (FOR_PARTIAL if zone.is_partial else FOR_FULL)]

    async def run(self) -> Readiness:
        reports = await asyncio.gather(*map(self._run, self._checks))
        return Readiness({check.id: report for check, report in zip(self._checks, reports, strict=True)})

    async def _run(self, check: Check) -> Report:
        try:
            async with asyncio.timeout(TOTAL_SECONDS):
                return await check.run()
        except (NoAnswer, TimeoutError) as silence:
            problem = f"No answer came: {str(silence) or 'the time ran out'}."
            finding = Finding(Outcome.WARNING, self._name, problem, "Check again in a minute.")
            return Report(Outcome.WARNING, "This could not be checked.", [finding])
