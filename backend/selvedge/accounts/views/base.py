import re
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from rest_framework.request import Request

from selvedge.accounts.actors import Principal
from selvedge.accounts.authentication.browsers import browser_caller, refuse_forgery, require_fresh_proof
from selvedge.accounts.authentication.callers import Caller, from_request
from selvedge.accounts.authentication.rates import count_request
from selvedge.accounts.authentication.tokens import api_caller
from selvedge.accounts.models import Factor, SignIn, User
from selvedge.accounts.permissions import BROWSER, GROUPS, Level, Permission
from selvedge.accounts.policies import allows_on_user
from selvedge.api import progress
from selvedge.api.errors import Forbidden, Invalid
from selvedge.api.fields import ID_PATTERN
from selvedge.api.views import ApiView
from selvedge.changes.actors import Actor, Via
from selvedge.changes.recording import collecting


def lacking(permission: Permission) -> Forbidden:
    return Forbidden(f"This needs the permission {GROUPS[permission].name}.")


class Confined(Forbidden):
    code = 9123


class OperatorNeedsFactor(Forbidden):
    code = 9124


class PublicView(ApiView):
    """For browsers that need not be signed in."""

    actor: Actor

    def admit(self, request: Request) -> None:
        refuse_forgery(request)
        self.actor = from_request(Actor(via=Via.DASHBOARD), request)


class AuthenticatedView(ApiView):
    """Knows its caller, and names the change that a write made.

    A permission on the user's own things is checked here. One on an organization or a zone is checked when the view
    looks that up.
    """

    caller: Caller
    actor: Principal
    # The methods that a sign-in through an organization's provider may use, though they concern the user.
    open_to_confined: tuple[str, ...] = ()

    @property
    def permission(self) -> Permission:
        return Permission(self.route.needs)

    @property
    def user(self) -> User:
        if self.caller.user is None:
            raise Forbidden("An account's token belongs to no user.")
        return self.caller.user

    @property
    def sign_in(self) -> SignIn:
        assert self.caller.sign_in, "only a route that needs BROWSER is sure to have one"
        return self.caller.sign_in

    def admit(self, request: Request) -> None:
        self.caller = api_caller(request) or browser_caller(request)
        self.actor = self.caller.actor
        count_request(self.caller)
        self._follow_progress(request)
        needs = self.route.needs
        if needs == BROWSER and not self.caller.sign_in:
            raise Forbidden("This can be done only in a signed-in browser, not with an API token or key.")
        if isinstance(needs, Permission) and GROUPS[needs].level == Level.USER:
            if not self._holds_on_own_user(needs):
                raise lacking(needs)
            self._refuse_if_confined(request)
            if needs == Permission.OPERATE and self.actor.factor < Factor.CODE and not settings.LOCAL_STACK:
                raise OperatorNeedsFactor("An operator needs a second factor. Add one under Security.")
            self.require_proof()
        elif needs == BROWSER:
            self._refuse_if_confined(request)
            self.require_proof()

    def _follow_progress(self, request: Request) -> None:
        if work_id := request.headers.get(progress.HEADER):
            if not re.fullmatch(ID_PATTERN, work_id):
                raise Invalid(f"{progress.HEADER} takes 32 hexadecimal digits, in lower case.")
            self._reporter.address(self.actor.user_id or self.actor.token_id, UUID(work_id))

    def require_proof(self) -> None:
        """Called once the permission is settled, so that nobody is asked for proof only to be refused."""
        if self.route.sensitive and self.caller.sign_in:
            require_fresh_proof(self.caller.sign_in)

    def _refuse_if_confined(self, request: Request) -> None:
        """A user whom the provider made has nothing beyond its organization, and so needs no shielding from it."""
        if self.actor.confined_to not in (None, self.user.managed_by) and request.method not in self.open_to_confined:
            raise Confined(
                "Single sign-on opens only its own organization. For this, sign in with your own credentials."
            )

    def _holds_on_own_user(self, permission: Permission) -> bool:
        user, policies = self.user, self.actor.policies
        if permission == Permission.OPERATE and not user.is_operator:
            return False
        return allows_on_user(policies, permission, user.id)

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with collecting() as changes, progress.reporting() as self._reporter:
            response = super().dispatch(request, *args, **kwargs)
        served = [change for change in changes if change.reaches_edges]
        if served and response.status_code < 300:
            response["Selvedge-Change"] = served[-1].id.hex
        return response
