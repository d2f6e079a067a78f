"""A user's own side of memberships and invitations."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.actions.users import edit_user
from selvedge.accounts.permissions import ANYONE, BROWSER, Permission
from selvedge.accounts.views.base import PublicView
from selvedge.api.envelope import success
from selvedge.api.errors import Invalid, NotFound
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, ordering
from selvedge.api.views import route, tagged
from selvedge.changes.recording import changing
from selvedge.organizations.actions import invitations, members
from selvedge.organizations.authorization import Rights
from selvedge.organizations.models import Membership
from selvedge.organizations.roles import roles_by_id, roles_of
from selvedge.organizations.serializers.members import InvitationSecretSerializer, InvitationSerializer
from selvedge.organizations.serializers.users import (
    MEMBERSHIP_ORDERS,
    AnswerSerializer,
    MembershipQuery,
    MembershipSerializer,
)
from selvedge.organizations.views.base import OrganizationScopedView
from selvedge.organizations.views.filters import with_status

READ, WRITE = Permission.MEMBERSHIPS_READ, Permission.MEMBERSHIPS_WRITE


def context_for(memberships: Sequence[Membership], rights: Rights) -> dict[str, Any]:
    role_ids = {UUID(stored["role"]) for member in memberships for stored in member.assignments}
    return {"rights": rights, "roles": roles_by_id(role_ids)}


class OwnMembershipsView(OrganizationScopedView):
    def memberships(self) -> QuerySet[Membership]:
        """With the invitations to the user's address, once that is known to be theirs."""
        rows = self.user.memberships.filter(organization__in=self.rights.standings).select_related("organization")
        if not self.user.email_verified or self.actor.confined_to:
            return rows
        return rows | invitations.open_invitations().filter(email=self.user.email)

    def membership(self, membership_id: UUID) -> Membership:
        if member := self.memberships().filter(id=membership_id).first():
            return member
        raise NotFound("There is no such membership.")

    def shown(self, member: Membership) -> Any:
        return MembershipSerializer(member, context=context_for([member], Rights(self.actor))).data


class MembershipsView(OwnMembershipsView):
    open_to_confined = ("GET",)

    @route("list_memberships", needs=READ, query=MembershipQuery, result=MembershipSerializer)
    def get(self, request: Request) -> Response:
        rows = with_status(self.memberships(), self.query)
        for name in filter(None, (self.query.get("name"), self.query.get("account__name"))):
            rows = rows.filter(organization__name__icontains=name)
        page = Page(rows.order_by(*ordering(self.query, MEMBERSHIP_ORDERS[self.query["order"]])), self.query)
        context = context_for(page.rows, self.rights)
        return page.respond(MembershipSerializer(page.rows, many=True, context=context).data)


class MembershipView(OwnMembershipsView):
    @route("get_membership", needs=READ, result=MembershipSerializer)
    def get(self, request: Request, membership_id: UUID) -> Response:
        return tagged(self.shown(self.membership(membership_id)))

    @route("answer_invitation", needs=WRITE, body=AnswerSerializer, result=MembershipSerializer)
    def put(self, request: Request, membership_id: UUID) -> Response:
        with self.unchanged(membership_id) as member:
            is_accepted = self.body()["status"] == "accepted"
            if is_accepted and member.user_id is None:
                invitations.accept(member, self.user, actor=self.actor)
            elif not is_accepted:
                if member.user_id:
                    raise Invalid("You have accepted already. Delete the membership to leave.", pointer="/status")
                members.remove_member(member, actor=self.actor)
        return tagged(self.shown(member)) if is_accepted else success({**self.shown(member), "status": "rejected"})

    @route("leave_account", needs=WRITE, result=IdSerializer)
    def delete(self, request: Request, membership_id: UUID) -> Response:
        with self.unchanged(membership_id) as member:
            members.remove_member(member, actor=self.actor)
        return success(IdSerializer(member).data)

    @contextmanager
    def unchanged(self, membership_id: UUID) -> Iterator[Membership]:
        member = self.membership(membership_id)
        if "If-Match" not in self.request.headers:
            yield member
            return
        with changing(member.organization, actor=self.actor):
            self.refuse_if_stale(self.shown(self.membership(membership_id)))
            yield member


class InvitationLookupView(PublicView):
    @route("look_up_invitation", needs=ANYONE, body=InvitationSecretSerializer, result=InvitationSerializer)
    def post(self, request: Request) -> Response:
        invitation = invitations.find_invitation(self.body()["token"])
        roles = roles_of(invitation.organization_id)
        described = {
            "email": invitation.email,
            "account": invitation.organization,
            "roles": [roles[UUID(stored["role"])].name for stored in invitation.assignments],
            "expires_on": invitation.invitation_expires_on,
        }
        return success(InvitationSerializer(described).data)


class InvitationAcceptView(OwnMembershipsView):
    @route("accept_invitation", needs=BROWSER, body=InvitationSecretSerializer, result=MembershipSerializer)
    def post(self, request: Request) -> Response:
        invitation = invitations.find_invitation(self.body()["token"])
        with transaction.atomic():
            if invitation.invitation_was_mailed:
                edit_user(self.user, {"email_verified": True}, actor=self.actor)
            invitations.accept(invitation, self.user, actor=self.actor)
        return success(self.shown(invitation))
