from collections.abc import Iterator
from uuid import UUID

from django.conf import settings

from selvedge.alerts.watching.findings import Finding, Key, Outcome, Watch
from selvedge.api import sql
from selvedge.approvals.models import Proposal, Status


def watch_approvals(watch: Watch) -> Iterator[Finding | Outcome]:
    waiting = Proposal.objects.waiting().filter(sql.among("organization_id", watch.organization_ids))
    for proposal in waiting | Proposal.objects.filter(sql.among("id", [UUID(key.subject) for key in watch.ongoing])):
        key = Key(proposal.organization_id, proposal.id.hex)
        if proposal.present_status != Status.AWAITING_APPROVAL:
            has_expired = proposal.present_status == Status.EXPIRED
            yield Outcome(key, "It has expired." if has_expired else f"It was {proposal.present_status}.")
            continue
        yield Finding(
            key,
            f"A change to {proposal.scope_name} awaits approval",
            f"Unless it is approved, it expires on {proposal.expires_on:%Y-%m-%d at %H:%M} UTC.",
            proposal.link.removeprefix(settings.PUBLIC_URL),
            proposal.zone_id,
            data={"change_id": proposal.id.hex},
            detail=f"By {proposal.author_email or f'the token {proposal.author_token_name}'}: {proposal.summary}",
            detail_needs=proposal.permissions,
        )
