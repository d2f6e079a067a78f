"""Sending a browser to a provider, and taking it back."""

from uuid import UUID

from django.conf import settings
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts import throttling
from selvedge.accounts.authentication import browsers
from selvedge.accounts.models import SignIn
from selvedge.accounts.permissions import ANYONE, BROWSER
from selvedge.accounts.views.base import AuthenticatedView, PublicView
from selvedge.accounts.views.sessions import sending_csrf_cookie
from selvedge.api.envelope import success
from selvedge.api.errors import Forbidden, Invalid, NotFound
from selvedge.api.fields import IdSerializer
from selvedge.api.views import route
from selvedge.changes.actors import Actor
from selvedge.organizations.views.base import OrganizationScopedView
from selvedge.sso import attempts, provider
from selvedge.sso.actions import identities
from selvedge.sso.actions.connections import connection_of
from selvedge.sso.attempts import Attempt, Purpose
from selvedge.sso.models import Connection
from selvedge.sso.serializers import (
    SsoCallbackSerializer,
    SsoDepartureSerializer,
    SsoLinkSerializer,
    SsoOfferSerializer,
    SsoOutcomeSerializer,
    SsoReturnSerializer,
    SsoSignInSerializer,
)

ATTEMPT_COOKIE = "selvedge_sso"
ATTEMPTS = throttling.Limit("single sign-on attempts", 300, throttling.QUARTER_HOUR)


def _connection(organization_id: UUID | None) -> Connection:
    if organization_id and (connection := connection_of(organization_id)):
        return connection
    raise NotFound("This organization has no single sign-on.")


def _depart(connection: Connection, purpose: Purpose, next_path: str, sign_in: SignIn | None = None) -> Response:
    sign_in_id = sign_in.id.hex if sign_in else None
    attempt = Attempt(purpose, connection.organization_id.hex, connection.issuer, next_path, sign_in_id)
    response = success({"url": provider.authorization_url(connection, attempt)})
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(
        ATTEMPT_COOKIE, attempt.keep(), attempts.LIFETIME, secure=secure, httponly=True, samesite="Strict"
    )
    return response


def _count(actor: Actor) -> None:
    throttling.count(ATTEMPTS.of(actor.user_id or throttling.client_of(actor)))


class SignInView(PublicView):
    @route("start_sso_sign_in", needs=ANYONE, body=SsoSignInSerializer, result=SsoDepartureSerializer)
    def post(self, request: Request) -> Response:
        body = self.body()
        _count(self.actor)
        if not (connection := Connection.objects.filter(name=body["name"].lower()).first()):
            raise NotFound("No organization signs in under this name. Ask your administrator for it.", pointer="/name")
        return _depart(connection, Purpose.SIGN_IN, body["next"])


class ProofView(AuthenticatedView):
    open_to_confined = ("POST",)

    @route("start_sso_proof", needs=BROWSER, body=SsoReturnSerializer, result=SsoDepartureSerializer)
    def post(self, request: Request) -> Response:
        """Only for a sign-in that reaches nothing but the provider's own organization."""
        if not self.actor.confined_to:
            raise Invalid("You did not come by single sign-on, so it cannot confirm that it is you.")
        _count(self.actor)
        return _depart(_connection(self.actor.confined_to), Purpose.PROVE, self.body()["next"], self.sign_in)


class IdentitiesView(OrganizationScopedView):
    @route("list_sso_offers", needs=BROWSER, result=SsoOfferSerializer, many=True)
    def get(self, request: Request) -> Response:
        """The providers of the user's organizations, each with the identity that is linked there."""
        linked = {(found.organization_id, found.issuer): found for found in self.user.sso_identities.all()}
        connections = Connection.objects.filter(organization__in=self.rights.standings).select_related("organization")
        offers = [
            {
                "account": connection.organization,
                "issuer": connection.issuer,
                "identity": linked.get((connection.organization_id, connection.issuer)),
                "manages_user": self.user.managed_by == connection.organization_id,
            }
            for connection in connections.order_by("organization__name", "pk")
        ]
        return success(SsoOfferSerializer(offers, many=True).data)

    @route("start_sso_link", needs=BROWSER, body=SsoLinkSerializer, result=SsoDepartureSerializer, sensitive=True)
    def post(self, request: Request) -> Response:
        body = self.body()
        self.enter(body["account_id"])
        _count(self.actor)
        return _depart(_connection(body["account_id"]), Purpose.LINK, body["next"], self.sign_in)


class IdentityView(AuthenticatedView):
    @route("unlink_sso_identity", needs=BROWSER, result=IdSerializer, sensitive=True)
    def delete(self, request: Request, identity_id: UUID) -> Response:
        if not (identity := self.user.sso_identities.filter(id=identity_id).first()):
            raise NotFound("There is no such identity.")
        identities.unlink(identity, actor=self.actor)
        return success(IdSerializer(identity).data)


@sending_csrf_cookie
class CallbackView(PublicView):
    @route("finish_sso", needs=ANYONE, body=SsoCallbackSerializer, result=SsoOutcomeSerializer)
    def post(self, request: Request) -> Response:
        """After a sign-in, GET /session says whether a second factor is still to come."""
        body = self.body()
        attempt = Attempt.take(request.COOKIES.get(ATTEMPT_COOKIE, ""), body["state"], body["account_id"])
        connection = _connection(body["account_id"])
        if {attempt.issuer, body.get("iss", attempt.issuer)} != {connection.issuer}:
            raise provider.ProviderFault("The answer is not from this organization's provider. Start again.")
        vouched = provider.redeem(connection, attempt, body["code"])

        response = success(SsoOutcomeSerializer(attempt).data)
        response.delete_cookie(ATTEMPT_COOKIE, samesite="Strict")
        if attempt.purpose == Purpose.SIGN_IN:
            with identities.admitting(connection, vouched, actor=self.actor) as user:
                browsers.continue_sign_in(
                    request, response, user, confined_to=connection.organization_id, proved_on=vouched.authenticated_on
                )
            return response
        caller = browsers.browser_caller(request)
        if not (caller.sign_in and caller.sign_in.id.hex == attempt.sign_in_id):
            raise Invalid("You have signed in anew since you started this. Start again.")
        if attempt.purpose == Purpose.LINK:
            identities.link(connection, vouched, caller.sign_in, actor=caller.actor)
        elif (identity := identities.identity_of(connection, vouched)) and identity.user == caller.user:
            browsers.accept_proof_from_provider(request, caller.sign_in)
        else:
            raise Forbidden("You signed in at the provider as someone else.")
        return response
