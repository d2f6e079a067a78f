from typing import Any

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.actions.users import edit_user
from selvedge.accounts.permissions import BROWSER, Permission
from selvedge.api.envelope import success
from selvedge.api.fields import IdSerializer
from selvedge.api.views import route, tagged
from selvedge.changes.recording import changing
from selvedge.organizations.actions.departures import Loss, delete_user, losses
from selvedge.organizations.actions.members import is_last_super_administrator
from selvedge.organizations.serializers.accounts import DeletionSerializer
from selvedge.organizations.serializers.members import describe_user
from selvedge.organizations.serializers.users import ProfileSerializer, UserSerializer
from selvedge.organizations.views.accounts import can_create_organizations
from selvedge.organizations.views.base import OrganizationScopedView
from selvedge.organizations.views.memberships import context_for


class UserView(OrganizationScopedView):
    open_to_confined = ("GET",)

    def shown(self) -> Any:
        user = self.user
        current = user.memberships.filter(organization__in=self.rights.standings)
        memberships = list(current.select_related("organization").order_by("organization__created_on"))
        described = {
            **describe_user(user),
            **{name: getattr(user, name) or None for name in ("country", "telephone", "zipcode")},
            **{name: getattr(user, name) for name in ("email_verified", "is_operator", "created_on")},
            "can_create_accounts": can_create_organizations(user),
            "organizations": memberships,
        }
        return UserSerializer(described, context=context_for(memberships, self.rights)).data

    @route("get_user", needs=Permission.USER_READ, result=UserSerializer)
    def get(self, request: Request) -> Response:
        return tagged(self.shown())

    @route("edit_user", needs=Permission.USER_WRITE, body=ProfileSerializer, result=UserSerializer)
    def patch(self, request: Request) -> Response:
        with changing(self.user, actor=self.actor):
            self.refuse_if_stale(self.shown())
            edit_user(self.user, {name: value or "" for name, value in self.body().items()}, actor=self.actor)
        return tagged(self.shown())

    @route("delete_user", needs=BROWSER, result=IdSerializer, sensitive=True)
    def delete(self, request: Request) -> Response:
        with changing(self.user, actor=self.actor):
            self.refuse_if_stale(self.shown())
            delete_user(self.user, actor=self.actor)
        return success(IdSerializer(self.user).data)


class UserDeletionView(OrganizationScopedView):
    @route("preview_user_deletion", needs=BROWSER, result=DeletionSerializer)
    def get(self, request: Request) -> Response:
        """What deleting the user would take with it. Their lines in audit logs always stay."""
        memberships = list(self.user.memberships.select_related("organization"))
        left = [Loss("membership", f"membership of {member.organization.name}", 1) for member in memberships]
        obstacles = [
            f"You are the last Super Administrator of {member.organization.name}. Name another, or delete it."
            for member in memberships
            if is_last_super_administrator(member)
        ]
        return success(DeletionSerializer({"losses": left + losses(self.user.id), "obstacles": obstacles}).data)
