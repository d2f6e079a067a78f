from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.errors import NotFound
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, ordering
from selvedge.api.views import route, tagged
from selvedge.organizations.actions import invitations, members
from selvedge.organizations.models import Membership, Organization
from selvedge.organizations.roles import roles_of
from selvedge.organizations.serializers.members import (
    MEMBER_ORDERS,
    DeliverySerializer,
    InvitationInputSerializer,
    InvitedMemberSerializer,
    MemberQuery,
    MemberSerializer,
    TermsSerializer,
    read_terms,
)
from selvedge.organizations.views.base import OrganizationScopedView
from selvedge.organizations.views.filters import with_status

READ, WRITE = Permission.MEMBERS_READ, Permission.MEMBERS_WRITE


def shown(member: Membership) -> Any:
    return MemberSerializer(member, context={"roles": roles_of(member.organization_id)}).data


def _find(organization: Organization, member_id: UUID) -> Membership:
    if member := organization.memberships.filter(id=member_id).first():
        return member
    raise NotFound("There is no such member.")


class MembersView(OrganizationScopedView):
    @route("list_members", needs=READ, query=MemberQuery, result=MemberSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        rows = with_status(self.organization(account_id).memberships.select_related("user"), self.query)
        if "search" in self.query:
            rows = rows.filter(email__icontains=self.query["search"])
        page = Page(rows.order_by(*ordering(self.query, MEMBER_ORDERS[self.query["order"]])), self.query)
        return page.respond(MemberSerializer(page.rows, many=True, context={"roles": roles_of(account_id)}).data)

    @route("invite_member", needs=WRITE, body=InvitationInputSerializer, result=InvitedMemberSerializer, sensitive=True)
    def post(self, request: Request, account_id: UUID) -> Response:
        organization, body = self.organization(account_id), self.body()
        terms = read_terms(body, account_id, members.Terms([]))
        member, link = invitations.invite(
            organization, body["email"], terms, by_mail=body["send_mail"], actor=self.actor
        )
        return success({**shown(member), "invitation_link": link})


class MemberView(OrganizationScopedView):
    @route("get_member", needs=READ, result=MemberSerializer)
    def get(self, request: Request, account_id: UUID, member_id: UUID) -> Response:
        return tagged(shown(_find(self.organization(account_id), member_id)))

    @route("edit_member", needs=WRITE, body=TermsSerializer, result=MemberSerializer, sensitive=True)
    def put(self, request: Request, account_id: UUID, member_id: UUID) -> Response:
        with self.locked_organization(account_id) as organization:
            member = _find(organization, member_id)
            self.refuse_if_stale(shown(member))
            terms = read_terms(self.body(), account_id, members.Terms.held_by(member))
            members.change_terms(member, terms, actor=self.actor)
        return tagged(shown(member))

    @route("remove_member", needs=WRITE, result=IdSerializer, sensitive=True)
    def delete(self, request: Request, account_id: UUID, member_id: UUID) -> Response:
        """Also withdraws an invitation."""
        with self.locked_organization(account_id) as organization:
            member = _find(organization, member_id)
            self.refuse_if_stale(shown(member))
            members.remove_member(member, actor=self.actor)
        return success(IdSerializer(member).data)


class ReissueView(OrganizationScopedView):
    @route("reissue_invitation", needs=WRITE, body=DeliverySerializer, result=InvitedMemberSerializer, sensitive=True)
    def post(self, request: Request, account_id: UUID, member_id: UUID) -> Response:
        """A new link with a new lifetime. The old one stops working."""
        member = _find(self.organization(account_id), member_id)
        link = invitations.reissue(member, by_mail=self.body()["send_mail"], actor=self.actor)
        return success({**shown(member), "invitation_link": link})
