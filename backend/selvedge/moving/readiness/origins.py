"""Whether the zone's SSL mode works with its origins."""

from selvedge.dns.reading import ZoneRecords
from selvedge.moving.origins import Mode, Verdict
from selvedge.moving.probe import Probe, Proposal
from selvedge.moving.readiness.findings import Finding, Outcome, Report
from selvedge.zones.settings import read_setting


class OriginsCheck:
    id = "origins"

    def __init__(self, records: ZoneRecords) -> None:
        self._name, self._probe = records.zone.name, Probe(records)
        setting = read_setting(records.zone, "ssl")
        # Off reaches the origins as Flexible does.
        self._mode = Mode.FLEXIBLE if setting == "off" else Mode(setting)
        self._label = "Off" if setting == "off" else self._mode.label

    async def run(self) -> Report:
        proposal = await self._probe.run()
        if not proposal.origins:
            return Report(Outcome.SKIPPED, proposal.reason)
        findings = [self._finding(verdict, proposal) for verdict in proposal.origins if self._mode not in verdict.modes]
        if not findings and proposal.mode and proposal.mode.label != self._label:
            problem = f"The SSL mode is {self._label}, but your origins allow a safer one."
            advice = Finding(Outcome.WARNING, self._name, problem, f"Set the SSL mode to {proposal.mode.label}.")
            return Report(Outcome.WARNING, "The SSL mode works, but could be stricter.", [advice])
        good = f"The origins work with the SSL mode {self._label}."
        return Report.of(findings, good=good, bad=f"Not every origin was seen to work with the SSL mode {self._label}.")

    def _finding(self, verdict: Verdict, proposal: Proposal) -> Finding:
        problem = f"{verdict.origin}: {verdict.detail}"
        if not (verdict.modes or verdict.redirects_to_https):
            remedy = "Check the record's address and ports. If the origin admits only the edges, test it through one."
            return Finding(Outcome.WARNING, verdict.host, problem, remedy)
        if proposal.mode:
            return Finding(Outcome.FAILED, verdict.host, problem, f"Set the SSL mode to {proposal.mode.label}.")
        return Finding(
            Outcome.FAILED, verdict.host, problem, "Serve HTTPS on every origin, and set the SSL mode to Full."
        )
