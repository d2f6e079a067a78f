from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.errors import Invalid, NotFound
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, PagedQuery
from selvedge.api.views import route, tagged
from selvedge.organizations.actions.roles import RoleDraft, create_role, delete_role, replace_role
from selvedge.organizations.models import CustomRole, Organization
from selvedge.organizations.roles import BUILT_IN, Role, roles_of
from selvedge.organizations.serializers.roles import RoleInputSerializer, RoleSerializer
from selvedge.organizations.views.base import OrganizationScopedView

READ, WRITE = Permission.ORGANIZATION_READ, Permission.MEMBERS_WRITE


def _shown(role: CustomRole) -> Any:
    return RoleSerializer(Role.of(role)).data


def _no_such_role() -> NotFound:
    return NotFound("There is no such role.")


class RolesView(OrganizationScopedView):
    @route("list_roles", needs=READ, query=PagedQuery, result=RoleSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        page = Page(list(roles_of(self.organization(account_id).id).values()), self.query)
        return page.respond(RoleSerializer(page.rows, many=True).data)

    @route("create_role", needs=WRITE, body=RoleInputSerializer, result=RoleSerializer, sensitive=True)
    def post(self, request: Request, account_id: UUID) -> Response:
        organization = self.organization(account_id)
        return tagged(_shown(create_role(organization, RoleDraft(**self.body()), actor=self.actor)))


class RoleView(OrganizationScopedView):
    @route("get_role", needs=READ, result=RoleSerializer)
    def get(self, request: Request, account_id: UUID, role_id: UUID) -> Response:
        if role := roles_of(self.organization(account_id).id).get(role_id):
            return tagged(RoleSerializer(role).data)
        raise _no_such_role()

    @route("replace_role", needs=WRITE, body=RoleInputSerializer, result=RoleSerializer, sensitive=True)
    def put(self, request: Request, account_id: UUID, role_id: UUID) -> Response:
        with self.locked_organization(account_id) as organization:
            role = self.editable(organization, role_id)
            replace_role(role, RoleDraft(**self.body()), actor=self.actor)
        return tagged(_shown(role))

    @route("delete_role", needs=WRITE, result=IdSerializer, sensitive=True)
    def delete(self, request: Request, account_id: UUID, role_id: UUID) -> Response:
        with self.locked_organization(account_id) as organization:
            delete_role(self.editable(organization, role_id), actor=self.actor)
        return success({"id": role_id.hex})

    def editable(self, organization: Organization, role_id: UUID) -> CustomRole:
        if role_id in BUILT_IN:
            raise Invalid("A built-in role cannot be changed. Make a custom one instead.")
        if not (role := organization.custom_roles.filter(id=role_id).first()):
            raise _no_such_role()
        self.refuse_if_stale(_shown(role))
        return role
