from collections.abc import Callable, Sequence
from uuid import UUID

from selvedge.accounts.permissions import Permission
from selvedge.approvals.actions.reviving import protect_again
from selvedge.approvals.actions.rule import settle
from selvedge.approvals.judging import gate
from selvedge.approvals.models import Approver, Exemption, PartOfRule, Proposal, ProtectedZone
from selvedge.changes.gates import register_gate
from selvedge.changes.kinds import Kind, Snapshot, register
from selvedge.changes.undoing import needing, never
from selvedge.history.deleted_zones import register_reviver
from selvedge.history.held import Outcome, register_outcomes


def _outcomes(change_ids: Sequence[UUID]) -> dict[UUID, Outcome]:
    proposals = Proposal.objects.filter(id__in=change_ids).only("status", "expires_on", "change_id")
    return {proposal.id: Outcome(proposal.present_status, proposal.change_id) for proposal in proposals}


def _register(
    name: str, model: type[PartOfRule], nouns: tuple[str, str], describe: Callable[[Snapshot], str], *owners: str
) -> None:
    register(
        Kind(
            name,
            model,
            nouns=nouns,
            describe=describe,
            permission=Permission.ORGANIZATION_READ,
            owner_columns=("organization_id", *owners),
            writers=needing(Permission.ORGANIZATION_WRITE),
            undo=never("The two-person rule is changed only under Approvals."),
            settle=settle,
        )
    )


_register(
    "protected_zone",
    ProtectedZone,
    ("zone's two-person rule", "zones' two-person rules"),
    lambda row: f"the two-person rule for {row['name']}",
    "zone_id",
)
_register("approver", Approver, ("approver", "approvers"), lambda row: f"the approver {row['name']}")
_register(
    "exemption",
    Exemption,
    ("exemption from the two-person rule", "exemptions from the two-person rule"),
    lambda row: f"the token {row['name']}'s exemption from the two-person rule",
)
register_gate(gate)
register_outcomes(_outcomes)
register_reviver(protect_again)
