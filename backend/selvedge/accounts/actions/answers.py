"""Checking what someone shows: a password, a code or a security key."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from django.db.models import Q
from django.utils import timezone

from selvedge.accounts import ceremonies, codes
from selvedge.accounts.ceremonies import Json, WrongAnswer
from selvedge.accounts.models import AuthenticatorApp, Factor, Method, SecurityKey, SignIn, User
from selvedge.accounts.passwords import is_password_of
from selvedge.accounts.throttling import DAY, QUARTER_HOUR, Limit, attempting
from selvedge.accounts.tickets import Purpose
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing

# Each for one user and one method, so that the other methods remain a way in.
WRONG_ANSWERS = Limit("wrong answers", 10, QUARTER_HOUR)
# Three codes in a million are right at any moment, so a year of guessing succeeds three times in a hundred.
WRONG_TOTP_CODES = Limit("wrong TOTP codes", 30, DAY)


@dataclass(frozen=True)
class Answer:
    method: Method
    password: str = field(default="", repr=False)
    code: str = field(default="", repr=False)
    credential: Json = field(default_factory=dict)


def second_factors(user: User) -> list[Method]:
    """Strongest first."""
    held = {
        Method.SECURITY_KEY: user.security_keys.all(),
        Method.TOTP: AuthenticatorApp.objects.filter(user=user),
        Method.RECOVERY_CODE: user.recovery_codes.all(),
    }
    return [method for method, rows in held.items() if rows.exists()]


def is_proof(user: User, method: Method) -> bool:
    """A weaker factor must not be able to replace a stronger one. Recovery codes are the way back from losing it."""
    return method == Method.RECOVERY_CODE or method.factor >= user.strongest_factor


def proofs(sign_in: SignIn) -> list[Method]:
    user = sign_in.user
    if user.strongest_factor > Factor.PASSWORD:
        return [method for method in second_factors(user) if is_proof(user, method)]
    if not user.password_hash:
        return [Method.SSO]
    return [Method.SSO, Method.PASSWORD] if sign_in.began_with == Method.SSO else [Method.PASSWORD]


def acting_as(user: User, actor: Actor) -> Actor:
    """Before a sign-in is complete, the audit log names the user whom the request claims to come from."""
    return replace(actor, user_id=user.id, email=user.email)


def record_failure(user: User, event: str, method: Method, reason: str, *, actor: Actor) -> None:
    with changing(user, actor=acting_as(user, actor)) as change:
        what = "sign in" if event == "sign_in" else "confirm who they are"
        change.happened(event, user, f"Failed to {what} with {method.label}", method=method.value, reason=reason)
        change.succeeded = False


@contextmanager
def recording_failure(user: User, event: str, method: Method, *, actor: Actor) -> Iterator[None]:
    try:
        yield
    except WrongAnswer as wrong:
        record_failure(user, event, method, wrong.message, actor=actor)
        raise


def check_answer(user: User, answer: Answer, purpose: Purpose, *, actor: Actor) -> None:
    """Uses up the code or the challenge. Call it outside any transaction, so that a failure stays counted."""
    subject = (user.id, purpose, answer.method)
    allowances = [WRONG_ANSWERS.of(*subject), *([WRONG_TOTP_CODES.of(*subject)] * (answer.method == Method.TOTP))]
    event = "prove" if purpose == Purpose.PROOF else "sign_in"
    with attempting(actor, *allowances), recording_failure(user, event, answer.method, actor=actor):
        match answer.method:
            case Method.SECURITY_KEY:
                key = ceremonies.named_key(answer.credential)
                if key.user_id != user.id:
                    raise WrongAnswer("This security key is not registered here.")
                check_key(key, answer.credential, purpose, actor=actor)
            case Method.TOTP:
                _spend_totp_code(user, answer.code)
            case Method.RECOVERY_CODE:
                if not user.recovery_codes.filter(digest=codes.recovery_digest(user, answer.code)).delete()[0]:
                    raise WrongAnswer("This recovery code is wrong, or has been used.", pointer="/code")
            case _:
                if not is_password_of(user, answer.password):
                    raise WrongAnswer("The password is wrong.", pointer="/password")


def check_key(key: SecurityKey, credential: Json, purpose: Purpose, subject: str = "", *, actor: Actor) -> None:
    count = ceremonies.signed_count(key, credential, purpose, subject)
    # Synced passkeys do not count, and always say zero.
    is_behind = Q(sign_count__lt=count) if count else Q(sign_count=0)
    if SecurityKey.objects.filter(is_behind, id=key.id).update(sign_count=count, last_used_on=timezone.now()):
        return
    with changing(key.user, actor=acting_as(key.user, actor)) as change:
        summary = f"Refused the security key {key.name}, which may have been copied"
        change.happened("refuse_security_key", key, summary, name=key.name, counter=count, last_counter=key.sign_count)
        change.succeeded = False
    raise WrongAnswer("This security key's counter went back, so it may have been copied. Use another way.")


def _spend_totp_code(user: User, code: str) -> None:
    apps = AuthenticatorApp.objects.filter(user=user)
    app = apps.select_related("seed").first()
    if not (step := app and codes.totp_step(app.seed.reveal(), code)):
        raise WrongAnswer("This code is wrong. Check that your phone's clock is right.", pointer="/code")
    if not apps.filter(last_step__lt=step).update(last_step=step):
        raise WrongAnswer("This code has been used. Wait for the next one.", pointer="/code")
