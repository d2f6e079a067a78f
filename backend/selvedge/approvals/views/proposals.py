"""These routes ask only that the proposal can be read. Its own edits say what deciding on it needs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db import transaction
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.serializers.sessions import ChallengeSerializer
from selvedge.api.envelope import success
from selvedge.api.errors import Forbidden, NotFound
from selvedge.api.queries import Page, PagedQuery
from selvedge.api.views import route, tagged
from selvedge.approvals.actions import decisions, drafts
from selvedge.approvals.actions.proposals import lock
from selvedge.approvals.models import OPEN, Proposal
from selvedge.approvals.people import approver_ids, readable_proposals
from selvedge.approvals.places import with_places
from selvedge.approvals.replaying import is_issuance, stored_edits
from selvedge.approvals.serializers import (
    ApprovalInputSerializer,
    ProposalQuery,
    ProposalSerializer,
    RejectionSerializer,
    UnstageSerializer,
)
from selvedge.changes.applying import net
from selvedge.changes.edits import RowEdit
from selvedge.history.diffs import diffs
from selvedge.history.serializers import DiffSerializer
from selvedge.zones.views.base import ZoneScopedView


class ProposalScopedView(ZoneScopedView):
    def proposal(self, account_id: UUID, proposal_id: UUID) -> Proposal:
        self.enter(account_id)
        if proposal := readable_proposals(self.rights, account_id).filter(id=proposal_id).first():
            return proposal
        raise NotFound("There is no such draft or waiting change.")

    def results(self, account_id: UUID, proposals: Sequence[Proposal]) -> Any:
        context = {"rights": self.rights, "approver_ids": approver_ids(account_id)}
        return ProposalSerializer(proposals, many=True, context=context).data

    def result(self, proposal: Proposal) -> Any:
        return self.results(proposal.organization_id, [proposal])[0]

    @contextmanager
    def unchanged(self, proposal: Proposal) -> Iterator[None]:
        """Honours `If-Match`, so that nobody publishes a step that they have not seen."""
        with transaction.atomic():
            lock(proposal, *OPEN)
            self.refuse_if_stale(self.result(proposal))
            yield

    def require_browser(self) -> None:
        if not self.caller.sign_in:
            raise Forbidden("A change is approved in a signed-in browser, not with an API token or key.")


class DraftsView(ProposalScopedView):
    @route("start_draft", needs=Permission.ZONE_READ, result=ProposalSerializer)
    def post(self, request: Request, zone_id: UUID) -> Response:
        """Send its id as `Selvedge-Draft` with the zone's requests, to stage writes and to read what they leave."""
        zone = self.zone(zone_id)
        if all(permission.endswith(":read") for permission in self.rights.held(zone.organization_id, zone.id)):
            raise Forbidden(f"You may change nothing in {zone.name}, so you have nothing to stage.")
        return success(self.result(drafts.start_draft(zone, actor=self.actor)))


class ProposalsView(ProposalScopedView):
    @route("list_proposals", needs=Permission.ZONE_READ, query=ProposalQuery, result=ProposalSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        """The caller's drafts, and changes that await approval or have done so. Newest first."""
        self.enter(account_id)
        proposals = readable_proposals(self.rights, account_id).order_by("-created_on", "pk")
        if zone_id := self.query.get("zone__id"):
            proposals = proposals.filter(zone_id=zone_id)
        if (status := self.query.get("status")) == "closed":
            proposals = proposals.exclude(id__in=Proposal.objects.open().values("id"))
        elif status:
            proposals = proposals.filter(id__in=Proposal.objects.open().values("id"), status=status)
        page = Page(proposals, self.query)
        return page.respond(self.results(account_id, page.rows))


class ProposalView(ProposalScopedView):
    @route("get_proposal", needs=Permission.ZONE_READ, result=ProposalSerializer)
    def get(self, request: Request, account_id: UUID, proposal_id: UUID) -> Response:
        return tagged(self.result(self.proposal(account_id, proposal_id)))

    @route("withdraw_proposal", needs=Permission.ZONE_READ, result=ProposalSerializer)
    def delete(self, request: Request, account_id: UUID, proposal_id: UUID) -> Response:
        """Discards a draft, or withdraws a change that awaits approval."""
        proposal = self.proposal(account_id, proposal_id)
        with self.unchanged(proposal):
            decisions.withdraw(proposal, actor=self.actor)
        return success(self.result(proposal))


class ProposedEditsView(ProposalScopedView):
    @route("list_proposed_edits", needs=Permission.ZONE_READ, query=PagedQuery, result=DiffSerializer)
    def get(self, request: Request, account_id: UUID, proposal_id: UUID) -> Response:
        """The diff that publishing or approving it applies."""
        proposal = self.proposal(account_id, proposal_id)
        edits = stored_edits(proposal)
        rows = net(edits)
        page = Page([*rows, *(edit for edit in edits if edit.event)], self.query)
        shown = diffs([_without_certificate(edit) for edit in page.rows], proposal.target, self.rights)
        return page.respond(DiffSerializer(with_places(shown, rows), many=True).data)


def _without_certificate(edit: RowEdit) -> RowEdit:
    return edit._replace(after={**edit.after, "pem": ""}) if edit.after and is_issuance(edit) else edit


class UnstageView(ProposalScopedView):
    @route("unstage", needs=Permission.ZONE_READ, body=UnstageSerializer, result=ProposalSerializer)
    def post(self, request: Request, account_id: UUID, proposal_id: UUID) -> Response:
        """Takes one step out of a draft."""
        draft = self.proposal(account_id, proposal_id)
        with self.unchanged(draft):
            drafts.unstage(draft, self.body()["step"])
        return success(self.result(draft))


class PublishView(ProposalScopedView):
    @route("publish_draft", needs=Permission.ZONE_READ, result=ProposalSerializer)
    def post(self, request: Request, account_id: UUID, proposal_id: UUID) -> Response:
        """Its status is then `applied` or, under the two-person rule, `awaiting_approval`."""
        draft = self.proposal(account_id, proposal_id)
        with self.unchanged(draft):
            drafts.publish(draft, actor=self.actor)
        return success(self.result(draft))


class ApprovalChallengeView(ProposalScopedView):
    @route("get_approval_challenge", needs=Permission.ZONE_READ, result=ChallengeSerializer)
    def post(self, request: Request, account_id: UUID, proposal_id: UUID) -> Response:
        proposal = self.proposal(account_id, proposal_id)
        self.require_browser()
        return success({"options": decisions.challenge(proposal, self.user, actor=self.actor)})


class ApproveView(ProposalScopedView):
    @route("approve_proposal", needs=Permission.ZONE_READ, body=ApprovalInputSerializer, result=ProposalSerializer)
    def post(self, request: Request, account_id: UUID, proposal_id: UUID) -> Response:
        proposal = self.proposal(account_id, proposal_id)
        self.require_browser()
        self.refuse_if_stale(self.result(proposal))
        decisions.approve(proposal, self.body()["credential"], actor=self.actor)
        return success(self.result(proposal))


class RejectView(ProposalScopedView):
    @route("reject_proposal", needs=Permission.ZONE_READ, body=RejectionSerializer, result=ProposalSerializer)
    def post(self, request: Request, account_id: UUID, proposal_id: UUID) -> Response:
        proposal = self.proposal(account_id, proposal_id)
        with self.unchanged(proposal):
            decisions.reject(proposal, self.body()["reason"], actor=self.actor)
        return success(self.result(proposal))
