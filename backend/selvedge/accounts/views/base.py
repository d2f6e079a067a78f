from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from rest_framework.request import Request

from selvedge.accounts.actors import UserActor, actor_for
from selvedge.accounts.authentication import Caller, authenticate, client_ip
from selvedge.accounts.permissions import GROUPS, Level, Permission
from selvedge.accounts.policies import reach
from selvedge.api.errors import Forbidden
from selvedge.api.views import ApiView
from selvedge.changes.recording import collecting


def lacking(permission: Permission) -> Forbidden:
    return Forbidden(f"This needs the permission {GROUPS[permission].name}.")


class AuthenticatedView(ApiView):
    """Knows its caller, and names the change that a write made.

    A permission on the user's own things is checked here. One on an organization or a zone is checked when the view
    looks that up.
    """

    caller: Caller
    actor: UserActor

    @property
    def permission(self) -> Permission:
        return Permission(self.route.needs)

    def admit(self, request: Request) -> None:
        self.caller = authenticate(request)
        self.actor = actor_for(self.caller.user, token=self.caller.token, ip=client_ip(request))
        needs, policies = self.route.needs, self.actor.policies
        if policies is not None and isinstance(needs, Permission) and GROUPS[needs].level == Level.USER:
            allowed, denied = (
                reach(policies, needs, effect).includes_user(self.actor.user_id) for effect in ("allow", "deny")
            )
            if denied or not allowed:
                raise lacking(needs)

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with collecting() as changes:
            response = super().dispatch(request, *args, **kwargs)
        served = [change for change in changes if change.reaches_edges]
        if served and response.status_code < 300:
            response["Selvedge-Change"] = served[-1].id.hex
        return response
