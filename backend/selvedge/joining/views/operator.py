from uuid import UUID

from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, PagedQuery
from selvedge.api.views import route
from selvedge.changes.kinds import find
from selvedge.fleet.models import Edge, EdgeGroup
from selvedge.joining.actions import invitations
from selvedge.joining.actions.revoking import revoke
from selvedge.joining.models import EdgeInvitation, Revocation
from selvedge.joining.serializers import (
    EdgeInvitationInputSerializer,
    EdgeInvitationSerializer,
    EdgeRevocationSerializer,
    IssuedEdgeInvitationSerializer,
)

OPERATE = Permission.OPERATE


class EdgeInvitationsView(AuthenticatedView):
    @route("list_edge_invitations", needs=OPERATE, query=PagedQuery, result=EdgeInvitationSerializer)
    def get(self, request: Request) -> Response:
        """Those that can still be spent."""
        page = Page(
            EdgeInvitation.objects.filter(edge=None, expires_on__gt=timezone.now()).order_by("name"), self.query
        )
        return page.respond(EdgeInvitationSerializer(page.rows, many=True).data)

    @route(
        "invite_edge",
        needs=OPERATE,
        body=EdgeInvitationInputSerializer,
        result=IssuedEdgeInvitationSerializer,
        sensitive=True,
    )
    def post(self, request: Request) -> Response:
        """Whoever spends the token is sent every zone and its keys."""
        body = self.body()
        group = find(EdgeGroup.objects.all(), body["group_id"]) if body["group_id"] else None
        invitation, token = invitations.invite_edge(body["name"], group, body["minutes"], actor=self.actor)
        secret = {"token": token, "command": invitations.join_command()}
        return success({**EdgeInvitationSerializer(invitation).data, **secret})


class EdgeInvitationView(AuthenticatedView):
    @route("withdraw_edge_invitation", needs=OPERATE, result=IdSerializer)
    def delete(self, request: Request, invitation_id: UUID) -> Response:
        invitation = find(EdgeInvitation.objects.all(), invitation_id)
        invitations.withdraw(invitation, actor=self.actor)
        return success(IdSerializer(invitation).data)


class RevokeEdgeView(AuthenticatedView):
    @route("revoke_edge", needs=OPERATE, result=EdgeRevocationSerializer, sensitive=True)
    def post(self, request: Request, edge_id: UUID) -> Response:
        """Takes it out of service and of answers, bars its key from joining again, and says what it held."""
        return success(EdgeRevocationSerializer(revoke(find(Edge.objects.all(), edge_id), actor=self.actor)).data)


class EdgeRevocationsView(AuthenticatedView):
    @route("list_edge_revocations", needs=OPERATE, query=PagedQuery, result=EdgeRevocationSerializer)
    def get(self, request: Request) -> Response:
        """Newest first."""
        page = Page(Revocation.objects.order_by("-revoked_on", "pk"), self.query)
        return page.respond(EdgeRevocationSerializer(page.rows, many=True).data)
