"""A staged change is published with the platform's scope, but is not in it. Its receipt must say so."""

from dataclasses import replace

from selvedge.changes.scopes import PLATFORM
from selvedge.fleet.receipts import EdgeReceipt, Receipt, State, Version, receipts
from selvedge.rollouts.audiences import holdings
from selvedge.rollouts.models import Rollout, RolloutStatus


def mind_stages(found: dict[Version, Receipt]) -> None:
    numbers = [version.number for version in found if version.scope_id == PLATFORM.id]
    carriers = Rollout.objects.filter(change_version__in=numbers)
    for subject, number, live_version in carriers.values_list("subject", "change_version", "live_version"):
        version = Version(PLATFORM.id, number or 0)
        if live_version:
            live = Version(PLATFORM.id, live_version)
            found[version] = receipts([live])[live]
        else:
            found[version] = _while_held_back(found[version], subject)


def _while_held_back(receipt: Receipt, subject: str) -> Receipt:
    """By the subject's newest candidate, which has every earlier edit in it."""
    candidate = Rollout.objects.filter(subject=subject).only("status", "reason").latest("created_on")
    stage = candidate.stages.filter(ended_on=None).first()
    holders = {held.edge.name for held in holdings(stage) if held.version >= stage.version} if stage else set()

    def amend(edge: EdgeReceipt) -> EdgeReceipt:
        if edge.state == State.OFFLINE:
            return edge
        if candidate.status == RolloutStatus.REVERTED:
            return replace(edge, state=State.REFUSED, reason=f"Its rollout was reverted. {candidate.reason}")
        if edge.name in holders:
            return replace(edge, state=State.SERVING, reason="")
        return replace(edge, state=State.WAITING, reason="Its rollout has not reached this edge.")

    return Receipt([amend(edge) for edge in receipt.edges])
