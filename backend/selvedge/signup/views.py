from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import ANYONE
from selvedge.accounts.serializers.sessions import (
    AddresseeSerializer,
    AddressSerializer,
    PasswordResetSerializer,
    SessionSerializer,
    SessionUserSerializer,
)
from selvedge.accounts.views.base import PublicView
from selvedge.accounts.views.passwords import with_new_password
from selvedge.accounts.views.sessions import admitted, sending_csrf_cookie
from selvedge.api.envelope import success
from selvedge.api.views import route
from selvedge.signup import actions, resets
from selvedge.signup.serializers import InvitedSignUpSerializer, SignUpSerializer


class SignUpLinkView(PublicView):
    @route("mail_sign_up_link", needs=ANYONE, body=AddressSerializer, result=AddresseeSerializer)
    def post(self, request: Request) -> Response:
        """Where sign-up is open. Answers alike whether or not the address has an account."""
        body = self.body()
        actions.mail_sign_up_link(**body, actor=self.actor)
        return success(body)


@sending_csrf_cookie
class SignUpView(PublicView):
    @route("sign_up", needs=ANYONE, body=SignUpSerializer, result=SessionSerializer)
    def post(self, request: Request) -> Response:
        """Makes the user and their first organization, and signs them in."""
        return admitted(request, actions.sign_up(**self.body(), actor=self.actor))


@sending_csrf_cookie
class InvitedSignUpView(PublicView):
    @route("sign_up_by_invitation", needs=ANYONE, body=InvitedSignUpSerializer, result=SessionSerializer)
    def post(self, request: Request) -> Response:
        """Makes the user, accepts the invitation, and signs them in."""
        return admitted(request, actions.sign_up_by_invitation(**self.body(), actor=self.actor))


class ResetView(PublicView):
    @route("reset_password", needs=ANYONE, body=PasswordResetSerializer, result=SessionUserSerializer)
    def post(self, request: Request) -> Response:
        """Ends all of the user's sign-ins, and begins none."""
        return with_new_password(resets.reset_password(**self.body(), actor=self.actor))
