from uuid import UUID

from django.utils.decorators import method_decorator
from django.views.decorators.csrf import ensure_csrf_cookie
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts import ceremonies, throttling, tickets
from selvedge.accounts.actions import answers
from selvedge.accounts.actions import sign_ins as actions
from selvedge.accounts.authentication import browsers
from selvedge.accounts.models import PlatformSettings, SignIn, User
from selvedge.accounts.permissions import ANYONE, BROWSER
from selvedge.accounts.serializers.sessions import (
    FACTOR_NAMES,
    ChallengeSerializer,
    CredentialsSerializer,
    IdentityAnswerSerializer,
    PasskeySerializer,
    SessionSerializer,
    SignInSerializer,
)
from selvedge.accounts.tickets import Purpose
from selvedge.accounts.timeouts import live_sign_ins
from selvedge.accounts.views.base import AuthenticatedView, PublicView
from selvedge.api.envelope import success
from selvedge.api.errors import NotFound
from selvedge.api.fields import IdSerializer
from selvedge.api.views import route
from selvedge.changes.actors import Actor

CHALLENGES = throttling.Limit("challenges", 300, throttling.QUARTER_HOUR)


def _session(sign_in: SignIn | None, pending: User | None = None) -> Response:
    described = {
        "user": sign_in and sign_in.user,
        "factor": sign_in and FACTOR_NAMES[min(sign_in.factor, sign_in.user.strongest_factor)],
        "proofs": answers.proofs(sign_in) if sign_in else [],
        "confined_to": sign_in and (None if sign_in.user.managed_by else sign_in.confined_to),
        "pending": pending and {"email": pending.email, "methods": answers.second_factors(pending)},
        "sign_up": PlatformSettings.current().sign_up,
    }
    return success(SessionSerializer(described).data)


def admitted(request: Request, admission: actions.Admission) -> Response:
    response = _session(admission.sign_in, None if admission.sign_in else admission.user)
    browsers.set_cookies(request, response, admission)
    return response


def _challenge(purpose: Purpose, user: User | None, actor: Actor) -> Response:
    throttling.count(CHALLENGES.of(user.id if user else throttling.client_of(actor)))
    return success({"options": ceremonies.request_options(purpose, user)})


def _half_sign_in_secret(request: Request) -> str:
    return request.COOKIES.get(browsers.HALF_SIGN_IN_COOKIE, "")


# Sends the CSRF cookie, which a sign-in replaces.
sending_csrf_cookie = method_decorator(ensure_csrf_cookie, name="dispatch")


@sending_csrf_cookie
class SessionView(PublicView):
    @route("get_session", needs=ANYONE, result=SessionSerializer)
    def get(self, request: Request) -> Response:
        """Who is signed in, if anyone. Sets the `csrftoken` cookie, whose value writes send as `X-CSRFToken`."""
        if sign_in := browsers.current_sign_in(request):
            return _session(sign_in)
        half = tickets.find(Purpose.HALF_SIGN_IN, _half_sign_in_secret(request))
        return _session(None, half.user if half else None)

    @route("sign_in", needs=ANYONE, body=CredentialsSerializer, result=SessionSerializer)
    def post(self, request: Request) -> Response:
        """If the result is `pending`, POST /session/second_factor finishes the sign-in."""
        mark = request.COOKIES.get(browsers.KNOWN_BROWSER_COOKIE, "")
        return admitted(request, actions.sign_in_with_password(**self.body(), mark=mark, actor=self.actor))

    @route("sign_out", needs=ANYONE, result=SessionSerializer)
    def delete(self, request: Request) -> Response:
        if sign_in := browsers.current_sign_in(request):
            actions.sign_out(sign_in, actor=self.actor)
        if half := tickets.find(Purpose.HALF_SIGN_IN, _half_sign_in_secret(request)):
            tickets.spend(half)
        response = _session(None)
        browsers.clear_cookies(response)
        return response


class PasskeyChallengeView(PublicView):
    @route("challenge_passkey", needs=ANYONE, result=ChallengeSerializer)
    def post(self, request: Request) -> Response:
        return _challenge(Purpose.PASSKEY, None, self.actor)


@sending_csrf_cookie
class PasskeyView(PublicView):
    @route("sign_in_with_passkey", needs=ANYONE, body=PasskeySerializer, result=SessionSerializer)
    def post(self, request: Request) -> Response:
        return admitted(request, actions.sign_in_with_passkey(**self.body(), actor=self.actor))


class SecondFactorChallengeView(PublicView):
    @route("challenge_second_factor", needs=ANYONE, result=ChallengeSerializer)
    def post(self, request: Request) -> Response:
        _, user = actions.half_signed_in(_half_sign_in_secret(request))
        return _challenge(Purpose.SECOND_FACTOR, user, self.actor)


@sending_csrf_cookie
class SecondFactorView(PublicView):
    @route("show_second_factor", needs=ANYONE, body=IdentityAnswerSerializer, result=SessionSerializer)
    def post(self, request: Request) -> Response:
        secret = _half_sign_in_secret(request)
        return admitted(request, actions.show_second_factor(secret, **self.body(), actor=self.actor))


class ProofChallengeView(AuthenticatedView):
    open_to_confined = ("POST",)

    @route("challenge_for_proof", needs=BROWSER, result=ChallengeSerializer)
    def post(self, request: Request) -> Response:
        return _challenge(Purpose.PROOF, self.user, self.actor)


class ProofView(AuthenticatedView):
    open_to_confined = ("POST",)

    @route("prove", needs=BROWSER, body=IdentityAnswerSerializer, result=SessionSerializer)
    def post(self, request: Request) -> Response:
        """Allows sensitive acts for ten minutes. A security key also raises a sign-in that was made with a code."""
        actions.prove(self.sign_in, **self.body(), actor=self.actor)
        return _session(self.sign_in)


class SignInsView(AuthenticatedView):
    def listed(self) -> Response:
        rows = live_sign_ins().filter(user=self.user).order_by("-last_seen_on")
        return success(SignInSerializer(rows, many=True, context={"current": self.sign_in}).data)

    @route("list_sign_ins", needs=BROWSER, result=SignInSerializer, many=True)
    def get(self, request: Request) -> Response:
        return self.listed()

    @route("end_other_sign_ins", needs=BROWSER, result=SignInSerializer, many=True)
    def delete(self, request: Request) -> Response:
        actions.end_sign_ins(self.user, self.user.sign_ins.exclude(id=self.sign_in.id), actor=self.actor)
        return self.listed()


class SignInView(AuthenticatedView):
    @route("end_sign_in", needs=BROWSER, result=IdSerializer)
    def delete(self, request: Request, sign_in_id: UUID) -> Response:
        rows = self.user.sign_ins.filter(id=sign_in_id)
        if not rows.exists():
            raise NotFound("There is no such sign-in.")
        actions.end_sign_ins(self.user, rows, actor=self.actor)
        return success({"id": sign_in_id.hex})
