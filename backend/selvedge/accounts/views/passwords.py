"""Passwords, and the links that are mailed to a user."""

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.actions import passwords, verification
from selvedge.accounts.authentication.browsers import mark_as_known
from selvedge.accounts.models import User
from selvedge.accounts.permissions import ANYONE, BROWSER
from selvedge.accounts.serializers.sessions import (
    AddresseeSerializer,
    AddressSerializer,
    LinkSecretSerializer,
    NewPasswordSerializer,
    SessionUserSerializer,
)
from selvedge.accounts.views.base import AuthenticatedView, PublicView
from selvedge.api.envelope import success
from selvedge.api.views import route


def with_new_password(user: User) -> Response:
    response = success(SessionUserSerializer(user).data)
    mark_as_known(response, user)
    return response


class PasswordView(AuthenticatedView):
    @route("change_password", needs=BROWSER, body=NewPasswordSerializer, result=SessionUserSerializer, sensitive=True)
    def put(self, request: Request) -> Response:
        """Ends the user's other sign-ins."""
        passwords.change_password(self.sign_in, **self.body(), actor=self.actor)
        return with_new_password(self.user)


class ResetLinkView(PublicView):
    @route("mail_reset_link", needs=ANYONE, body=AddressSerializer, result=AddresseeSerializer)
    def post(self, request: Request) -> Response:
        """Answers alike whether or not the address has an account."""
        body = self.body()
        passwords.mail_reset_link(**body, actor=self.actor)
        return success(body)


class VerificationLinkView(AuthenticatedView):
    @route("mail_verification_link", needs=BROWSER, result=AddresseeSerializer)
    def post(self, request: Request) -> Response:
        verification.mail_verification_link(self.user, actor=self.actor)
        return success(AddresseeSerializer(self.user).data)


class VerificationView(AuthenticatedView):
    @route("verify_address", needs=BROWSER, body=LinkSecretSerializer, result=SessionUserSerializer)
    def post(self, request: Request) -> Response:
        verification.verify_address(self.user, **self.body(), actor=self.actor)
        return success(SessionUserSerializer(self.user).data)
