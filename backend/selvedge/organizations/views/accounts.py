from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.models import PlatformSettings, SignUpMode, User
from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.errors import Forbidden, Invalid
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, ordering
from selvedge.api.views import route, tagged
from selvedge.organizations.actions import lifecycle
from selvedge.organizations.actions.departures import losses
from selvedge.organizations.authorization import Rights
from selvedge.organizations.models import Organization
from selvedge.organizations.roles import GRANTABLE
from selvedge.organizations.serializers.accounts import (
    AccountInputSerializer,
    AccountQuery,
    AccountSerializer,
    DeletionSerializer,
    NewAccountSerializer,
    read_settings,
)
from selvedge.organizations.views.base import OrganizationScopedView

READ, WRITE = Permission.ORGANIZATION_READ, Permission.ORGANIZATION_WRITE
MAX_ORGANIZATIONS_PER_USER = 1000


def can_create_organizations(user: User) -> bool:
    if user.managed_by:
        return False
    return user.is_operator or (user.email_verified and PlatformSettings.current().sign_up == SignUpMode.OPEN)


def _shown(organization: Organization, rights: Rights) -> Any:
    return AccountSerializer(organization, context={"rights": rights}).data


class AccountsView(OrganizationScopedView):
    @route("list_accounts", needs=READ, query=AccountQuery, result=AccountSerializer)
    def get(self, request: Request) -> Response:
        organizations = self.permitted_organizations().order_by(*ordering(self.query, "created_on"))
        if "name" in self.query:
            organizations = organizations.filter(name__icontains=self.query["name"])
        page = Page(organizations, self.query)
        return page.respond(AccountSerializer(page.rows, many=True, context={"rights": self.rights}).data)

    @route("create_account", needs=Permission.MEMBERSHIPS_WRITE, body=NewAccountSerializer, result=AccountSerializer)
    def post(self, request: Request) -> Response:
        """The caller becomes its Super Administrator."""
        if not can_create_organizations(self.user):
            raise Forbidden("Only the operator creates organizations here, or verified users where sign-up is open.")
        if self.user.memberships.count() >= MAX_ORGANIZATIONS_PER_USER:
            raise Invalid(f"A member of {MAX_ORGANIZATIONS_PER_USER:,} organizations cannot create another.")
        organization = lifecycle.create_organization(self.body()["name"], owner=self.user, actor=self.actor)
        return tagged(_shown(organization, Rights(self.actor)))


class AccountView(OrganizationScopedView):
    @route("get_account", needs=READ, result=AccountSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        return tagged(_shown(self.organization(account_id), self.rights))

    @route("replace_account", needs=WRITE, body=AccountInputSerializer, result=AccountSerializer, sensitive=True)
    def put(self, request: Request, account_id: UUID) -> Response:
        with self.locked_organization(account_id) as organization:
            self.refuse_if_stale(_shown(organization, self.rights))
            body = self.body()
            values = {"name": body["name"], **read_settings(body.get("settings", {}), organization)}
            lifecycle.edit_organization(organization, values, actor=self.actor)
        return tagged(_shown(organization, self.rights))

    @route("delete_account", needs=WRITE, result=IdSerializer, sensitive=True)
    def delete(self, request: Request, account_id: UUID) -> Response:
        with self.locked_organization(account_id) as organization:
            self.refuse_if_stale(_shown(organization, self.rights))
            lifecycle.delete_organization(organization, actor=self.actor)
        return success(IdSerializer(organization).data)


class AccountDeletionView(OrganizationScopedView):
    @route("preview_account_deletion", needs=WRITE, result=DeletionSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        """What deleting the account would take with it. Its audit trail always stays."""
        organization = self.organization(account_id)
        holds_all = all(self.rights.may_grant(permission, account_id, None) for permission in GRANTABLE)
        obstacles = [] if holds_all else ["Only a Super Administrator can delete an organization."]
        if organization.suspended_for or organization.zones.exclude(suspended_for="").exists():
            obstacles.append("The operator has suspended it, or one of its zones.")
        return success(DeletionSerializer({"losses": losses(organization.id), "obstacles": obstacles}).data)
