"""From a source to what the edges run and what people are shown of it."""

from dataclasses import dataclass
from uuid import UUID

from selvedge.contract import managed_pb2
from selvedge.firewall.managed import OWASP, SCORE_RULE, Catalogue, ManagedRule, Uncompiled
from selvedge_workers.managed import describing, seclang
from selvedge_workers.managed.errors import SourceError, Unsupported
from selvedge_workers.managed.exemptions import Resolver
from selvedge_workers.managed.folding import Folding
from selvedge_workers.managed.sources import Source, for_people


@dataclass(frozen=True)
class CompiledSet:
    release: str
    message: managed_pb2.ManagedSet
    catalogue: Catalogue


def compile_set(set_id: UUID, source: Source, refused: dict[int, str] | None = None) -> CompiledSet:
    """`refused` has the numbers of rules to leave out, each with its reason."""
    script = seclang.read(source)
    folding = Folding(set_id, script, refused or {})
    if set_id == OWASP and not folding.judge:
        raise SourceError("Rule 949110, which judges the anomaly score, is missing.")
    message = managed_pb2.ManagedSet(
        rules=[detection.compiled for detection in folding.detections],
        exemptions=_exemptions(folding),
        judge_id=SCORE_RULE.bytes if folding.judge else b"",
    )
    rules = [
        ManagedRule(
            set_id, rule.number, describing.description(written), [*rule.categories], rule.score, rule.level == 1
        )
        for written, rule in folding.detections
    ]
    if folding.judge:
        rules.append(ManagedRule(set_id, folding.judge.number, "Inbound Anomaly Score Exceeded", [], 0, True))
    accounted = {rule.number for rule in rules} | {exemption.number for exemption in message.exemptions}
    catalogue = Catalogue(
        rules=sorted(rules, key=lambda rule: rule.number),
        profiles=[describing.profile(name) for name in sorted({found.profile for found in message.exemptions} - {""})],
        uncompiled=[
            Uncompiled(rule.number, describing.description(rule), for_people(folding.reasons[rule.number]))
            for rule in script.rules
            if rule.number in folding.reasons
        ],
        folded=sorted({rule.number for rule in script.rules} - accounted - folding.reasons.keys()),
    )
    return CompiledSet(script.release, message, catalogue)


def _exemptions(folding: Folding) -> list[managed_pb2.Exemption]:
    resolver = Resolver(folding.detections, folding.variables)
    exemptions = []
    for exempting in folding.exemptings:
        try:
            exemptions += resolver.exemptions(exempting)
        except Unsupported as reason:
            folding.reasons[exempting.rule.number] = str(reason)
    return exemptions
