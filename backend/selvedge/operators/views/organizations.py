"""Organizations as the operator sees them: from outside."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import Count, QuerySet
from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.queries import Page
from selvedge.api.views import route
from selvedge.operators.actions import organizations, visits
from selvedge.operators.models import OperatorConsent
from selvedge.operators.serializers import (
    HostedOrganizationInputSerializer,
    HostedOrganizationSerializer,
    InvitedOrganizationSerializer,
    OwnerInvitationInputSerializer,
    SearchQuery,
)
from selvedge.organizations.actions import find_organization
from selvedge.organizations.models import OWN_HOSTS_ID, Membership, Organization
from selvedge.organizations.roles import roles_by_id
from selvedge.zones.models import Zone

OPERATE = Permission.OPERATE


def _counted(rows: QuerySet[Any]) -> dict[UUID, int]:
    return dict(rows.values_list("organization_id").annotate(Count("pk")))


def _by_organization(rows: QuerySet[Any]) -> dict[UUID, Any]:
    return {row.organization_id: row for row in rows}


def _presence(own: Membership | None) -> str:
    return "outside" if own is None or own.has_ended else "visiting" if own.is_operator_visit else "member"


class HostingView(AuthenticatedView):
    def shown(self, rows: Sequence[Organization]) -> Any:
        memberships = Membership.objects.filter(organization__in=rows)
        members = _counted(memberships.filter(user__isnull=False, is_operator_visit=False))
        zones = _counted(Zone.objects.filter(organization__in=rows))
        invitations = _by_organization(memberships.filter(user=None, invited_by_operator=True))
        own = _by_organization(memberships.filter(user=self.user))
        consents = _by_organization(OperatorConsent.objects.filter(organization__in=rows, ends_on__gt=timezone.now()))
        described = [
            {
                "id": row.id,
                "name": row.name,
                "created_on": row.created_on,
                "suspended_for": row.suspended_for,
                "members": members.get(row.id, 0),
                "zones": zones.get(row.id, 0),
                "owner_invitation": invitations.get(row.id),
                "consent": consents.get(row.id),
                "presence": _presence(own.get(row.id)),
            }
            for row in rows
        ]
        roles = roles_by_id({consent.role_id for consent in consents.values()})
        return HostedOrganizationSerializer(described, many=True, context={"roles": roles}).data


class OrganizationsView(HostingView):
    @route("list_hosted_organizations", needs=OPERATE, query=SearchQuery, result=HostedOrganizationSerializer)
    def get(self, request: Request) -> Response:
        """Newest first."""
        rows = Organization.objects.exclude(id=OWN_HOSTS_ID).filter(name__icontains=self.query.get("search", ""))
        page = Page(rows.order_by("-created_on", "pk"), self.query)
        return page.respond(self.shown(page.rows))

    @route(
        "create_hosted_organization",
        needs=OPERATE,
        body=HostedOrganizationInputSerializer,
        result=InvitedOrganizationSerializer,
        sensitive=True,
    )
    def post(self, request: Request) -> Response:
        """Invites its owner. The caller does not become a member."""
        body = self.body()
        organization, link = organizations.create_for(
            body["owner_email"], body["name"], by_mail=body["send_mail"], actor=self.actor
        )
        return success({**self.shown([organization])[0], "invitation_link": link})


class OrganizationView(HostingView):
    @route("get_hosted_organization", needs=OPERATE, result=HostedOrganizationSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        return success(self.shown([find_organization(account_id)])[0])


class OwnerInvitationView(HostingView):
    @route(
        "invite_owner",
        needs=OPERATE,
        body=OwnerInvitationInputSerializer,
        result=InvitedOrganizationSerializer,
        sensitive=True,
    )
    def post(self, request: Request, account_id: UUID) -> Response:
        """Only while it has no member. The earlier link stops working."""
        organization, body = find_organization(account_id), self.body()
        link = organizations.invite_owner(
            organization, body["owner_email"], by_mail=body["send_mail"], actor=self.actor
        )
        return success({**self.shown([organization])[0], "invitation_link": link})


class VisitView(HostingView):
    @route("enter_organization", needs=OPERATE, result=HostedOrganizationSerializer, sensitive=True)
    def post(self, request: Request, account_id: UUID) -> Response:
        """Makes the caller a member, with the role and until the time that the organization has consented to."""
        organization = find_organization(account_id)
        visits.enter(organization, self.user, actor=self.actor)
        return success(self.shown([organization])[0])

    @route("leave_organization", needs=OPERATE, result=HostedOrganizationSerializer)
    def delete(self, request: Request, account_id: UUID) -> Response:
        organization = find_organization(account_id)
        visits.leave(organization, self.user, actor=self.actor)
        return success(self.shown([organization])[0])
