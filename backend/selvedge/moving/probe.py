"""The strictest SSL mode that works with all of a zone's origins."""

import asyncio
from collections import Counter
from dataclasses import dataclass

from selvedge.dns.aliases import Origin, follow_records
from selvedge.dns.names import is_host_name
from selvedge.dns.reading import ZoneRecords
from selvedge.moving.hosts import proxied_names
from selvedge.moving.origins import Examiner, Mode, Verdict
from selvedge.zones.names import sample_of

MAX_PROBED = 20
MAX_NAMES_CONSIDERED = 100


@dataclass(frozen=True)
class Proposal:
    mode: Mode | None
    reason: str
    proxied_names: int
    origins: list[Verdict]

    @property
    def redirects_to_https(self) -> bool:
        return any(verdict.redirects_to_https for verdict in self.origins)


class Probe:
    """It reads the database only when it is made."""

    def __init__(self, records: ZoneRecords) -> None:
        self._names = [name for name in proxied_names(records.zone) if is_host_name(sample_of(name))]
        self._targets = _sample(records, self._names[:MAX_NAMES_CONSIDERED])
        self._examiner = Examiner(records.zone)

    async def run(self) -> Proposal:
        verdicts = await asyncio.gather(*(self._examiner.examine(*target) for target in self._targets[:MAX_PROBED]))
        mode, reason = _propose(verdicts)
        if len(self._targets) > MAX_PROBED or len(self._names) > MAX_NAMES_CONSIDERED:
            reason += f" This rests on a sample of {len(verdicts)}, from {len(self._names):,} proxied names."
        return Proposal(mode, reason, len(self._names), verdicts)


def _sample(records: ZoneRecords, names: list[str]) -> list[tuple[str, Origin]]:
    """Every origin comes once before any comes twice."""
    records.load(names)
    seen: Counter[Origin] = Counter()
    ranked = []
    for name in names:
        for origin in follow_records(records, records.at(name)).origins:
            seen[origin] += 1
            ranked.append((seen[origin], name, origin))
    return [(name, origin) for _, name, origin in sorted(ranked, key=lambda each: each[0])]


def _propose(verdicts: list[Verdict]) -> tuple[Mode | None, str]:
    if not verdicts:
        return None, "No record is proxied, so there is no origin to probe."
    # One that is out of the control plane's reach may still be within the edges'.
    heard = [verdict for verdict in verdicts if verdict.modes or verdict.redirects_to_https]
    if not heard:
        return None, "No origin answered. One that admits only the edges cannot be probed."
    mode = next((mode for mode in Mode if all(mode in verdict.modes for verdict in heard)), None)

    def why_not(stricter: Mode) -> str:
        verdict = next(verdict for verdict in heard if stricter not in verdict.modes)
        return f"{stricter.label} would fail for {verdict.host}. {verdict.detail}"

    if mode == Mode.STRICT:
        reason = "Every origin that answered has a trusted certificate for its name."
    elif mode is None:
        reason = " ".join(dict.fromkeys(["No mode suits every origin.", why_not(Mode.FULL), why_not(Mode.FLEXIBLE)]))
    else:
        reason = why_not(Mode.STRICT if mode == Mode.FULL else Mode.FULL)
    if silent := len(verdicts) - len(heard):
        reason += f" {silent} of {len(verdicts)} origins could not be probed."
    return mode, reason
