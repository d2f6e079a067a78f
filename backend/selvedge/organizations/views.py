from uuid import UUID

from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import AuthenticatedView, lacking
from selvedge.api.errors import NotFound
from selvedge.api.queries import Page, ordering
from selvedge.api.views import route, tagged
from selvedge.organizations.authorization import restrict
from selvedge.organizations.models import Organization
from selvedge.organizations.serializers import AccountQuery, AccountSerializer, UserSerializer


class OrganizationScopedView(AuthenticatedView):
    def permitted_organizations(self) -> QuerySet[Organization]:
        return restrict(Organization.objects.all(), self.actor, self.permission)

    def organization(self, account_id: UUID) -> Organization:
        """The organization, if the caller holds the route's permission on all of it."""
        if organization := self.permitted_organizations().filter(id=account_id).first():
            return organization
        self.require_membership(account_id)
        raise lacking(self.permission)

    def require_membership(self, account_id: UUID) -> None:
        if not self.caller.user.memberships.filter(organization_id=account_id).exists():
            raise NotFound("There is no such account.")


class AccountsView(OrganizationScopedView):
    @route("list_accounts", needs=Permission.ORGANIZATION_READ, query=AccountQuery, result=AccountSerializer)
    def get(self, request: Request) -> Response:
        organizations = self.permitted_organizations().order_by(*ordering(self.query, "created_on"))
        if "name" in self.query:
            organizations = organizations.filter(name__icontains=self.query["name"])
        page = Page(organizations, self.query)
        return page.respond(AccountSerializer(page.rows, many=True).data)


class AccountView(OrganizationScopedView):
    @route("get_account", needs=Permission.ORGANIZATION_READ, result=AccountSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        return tagged(AccountSerializer(self.organization(account_id)).data)


class UserView(AuthenticatedView):
    @route("get_user", needs=Permission.USER_READ, result=UserSerializer)
    def get(self, request: Request) -> Response:
        user = self.caller.user
        memberships = user.memberships.select_related("organization").order_by("organization__created_on")
        return tagged(UserSerializer({"user": user, "memberships": memberships}).data)
