"""Requests that carry a sign-in's cookie, and the setting of that cookie."""

from dataclasses import replace
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.http.response import HttpResponseBase
from django.middleware.csrf import rotate_token
from django.utils import timezone
from rest_framework.authentication import CSRFCheck
from rest_framework.request import Request

from selvedge.accounts.actions import sign_ins
from selvedge.accounts.actors import actor_for
from selvedge.accounts.authentication.callers import Caller, from_request
from selvedge.accounts.models import Method, SignIn, User
from selvedge.accounts.secrets import digest
from selvedge.accounts.timeouts import live_sign_ins, note_activity
from selvedge.api.errors import Forbidden, NotSignedIn
from selvedge.changes.actors import Actor, Via

SIGN_IN_COOKIE = "selvedge_sign_in"
HALF_SIGN_IN_COOKIE = "selvedge_half_sign_in"
KNOWN_BROWSER_COOKIE = "selvedge_known_browser"
# The dashboard sends it while nobody is at the keyboard, so that its polling does not put off an idle timeout.
UNATTENDED_HEADER = "Selvedge-Unattended"
PROOF_LASTS = timedelta(minutes=10)
KNOWN_BROWSER_LASTS = timedelta(days=365)


class ProofNeeded(Forbidden):
    code = 9120


def browser_caller(request: Request) -> Caller:
    if not (sign_in := current_sign_in(request)):
        raise NotSignedIn("Sign in, or send an API token as `Authorization: Bearer <token>`.")
    refuse_forgery(request)
    actor = from_request(actor_for(sign_in.user, factor=sign_in.factor, confined_to=sign_in.confined_to), request)
    if UNATTENDED_HEADER not in request.headers:
        note_activity(sign_in, actor.ip)
    return Caller(replace(actor, credential_id=sign_in.id), sign_in.user, sign_in=sign_in)


def current_sign_in(request: Request) -> SignIn | None:
    if not (secret := request.COOKIES.get(SIGN_IN_COOKIE)):
        return None
    return live_sign_ins().select_related("user").filter(digest=digest(secret)).first()


def continue_sign_in(
    request: Request, response: HttpResponseBase, user: User, *, confined_to: UUID, proved_on: datetime | None
) -> bool:
    """For a user whom an identity provider has vouched for. False if their second factor is still to come."""
    actor = from_request(Actor(via=Via.DASHBOARD), request)
    admission = sign_ins.admit(user, Method.SSO, confined_to=confined_to, actor=actor)
    if admission.sign_in:
        # A provider that remembers the browser answers without asking, which proves nothing anew.
        SignIn.objects.filter(id=admission.sign_in.id).update(proved_on=proved_on)
    set_cookies(request, response, admission)
    return admission.sign_in is not None


def accept_proof_from_provider(request: Request, sign_in: SignIn) -> None:
    """Refused if the user has a second factor."""
    sign_ins.accept_proof(sign_in, Method.SSO, actor=from_request(actor_for(sign_in.user), request))


def set_cookies(request: Request, response: HttpResponseBase, admission: sign_ins.Admission) -> None:
    """In place of whatever sign-in the browser had."""
    if replaced := request.COOKIES.get(SIGN_IN_COOKIE):
        SignIn.objects.filter(digest=digest(replaced)).delete()
    clear_cookies(response)
    if admission.sign_in:
        rotate_token(request._request)
        _set_cookie(response, SIGN_IN_COOKIE, admission.secret, sign_ins.SIGN_IN_LIFETIME)
        if not admission.sign_in.confined_to:  # an organization's provider earns no guesses at the password
            mark_as_known(response, admission.user)
    else:
        _set_cookie(response, HALF_SIGN_IN_COOKIE, admission.secret, sign_ins.HALF_SIGN_IN_LIFETIME)


def mark_as_known(response: HttpResponseBase, user: User) -> None:
    _set_cookie(response, KNOWN_BROWSER_COOKIE, sign_ins.browser_mark(user), KNOWN_BROWSER_LASTS)


def clear_cookies(response: HttpResponseBase) -> None:
    for name in (SIGN_IN_COOKIE, HALF_SIGN_IN_COOKIE):
        response.delete_cookie(name, samesite="Lax")


def _set_cookie(response: HttpResponseBase, name: str, value: str, lifetime: timedelta) -> None:
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(name, value, max_age=lifetime, secure=secure, httponly=True, samesite="Lax")


def require_fresh_proof(sign_in: SignIn) -> None:
    if not sign_in.proved_on or timezone.now() - sign_in.proved_on > PROOF_LASTS:
        raise ProofNeeded("Confirm that it is you, then try again.")


def refuse_forgery(request: Request) -> None:
    check = CSRFCheck(lambda _: None)  # type: ignore[arg-type]
    check.process_request(request)
    if reason := check.process_view(request, None, (), {}):  # type: ignore[arg-type]
        raise Forbidden(f"The request may be forged: {reason}", code=9110)
