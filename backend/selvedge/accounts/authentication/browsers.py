"""Requests that carry a sign-in's cookie."""

from datetime import timedelta

from django.utils import timezone
from rest_framework.authentication import CSRFCheck
from rest_framework.request import Request

from selvedge.accounts.actors import actor_for
from selvedge.accounts.authentication.callers import Caller, from_request
from selvedge.accounts.models import SignIn
from selvedge.accounts.secrets import digest
from selvedge.api.errors import Forbidden, NotSignedIn

SIGN_IN_COOKIE = "selvedge_sign_in"
PROOF_LASTS = timedelta(minutes=10)


class ProofNeeded(Forbidden):
    code = 9120


def browser_caller(request: Request) -> Caller:
    if not (sign_in := current_sign_in(request)):
        raise NotSignedIn("Sign in, or send an API token as `Authorization: Bearer <token>`.")
    refuse_forgery(request)
    actor = actor_for(sign_in.user, factor=sign_in.factor)
    return Caller(from_request(actor, request), sign_in.user, sign_in=sign_in)


def current_sign_in(request: Request) -> SignIn | None:
    if not (secret := request.COOKIES.get(SIGN_IN_COOKIE)):
        return None
    return SignIn.objects.select_related("user").filter(digest=digest(secret), expires_on__gt=timezone.now()).first()


def require_fresh_proof(sign_in: SignIn) -> None:
    if timezone.now() - sign_in.proved_on > PROOF_LASTS:
        raise ProofNeeded("Confirm that it is you, then try again.")


def refuse_forgery(request: Request) -> None:
    check = CSRFCheck(lambda _: None)  # type: ignore[arg-type]
    check.process_request(request)
    if reason := check.process_view(request, None, (), {}):  # type: ignore[arg-type]
        raise Forbidden(f"The request may be forged: {reason}", code=9110)
