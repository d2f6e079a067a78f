from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from selvedge.accounts import ceremonies, tickets, timeouts
from selvedge.accounts.actions import answers
from selvedge.accounts.actions.answers import Answer, acting_as
from selvedge.accounts.models import AttemptCount, Factor, Method, SignIn, Ticket, User
from selvedge.accounts.passwords import is_password_of
from selvedge.accounts.secrets import digest, new_secret
from selvedge.accounts.throttling import QUARTER_HOUR, Limit, attempting, client_of, in_even_time
from selvedge.accounts.tickets import Purpose
from selvedge.api.errors import Invalid, NotSignedIn
from selvedge.changes.actors import Actor
from selvedge.changes.recording import OpenChange, changing

SIGN_IN_LIFETIME = timedelta(days=14)
HALF_SIGN_IN_LIFETIME = timedelta(minutes=10)
MAX_SIGN_INS = 100

PASSWORDS_BY_CLIENT = Limit("passwords for an address by client", 10, QUARTER_HOUR)
PASSWORDS_BY_STRANGERS = Limit("passwords for an address by strangers", 50, QUARTER_HOUR)
PASSWORDS_BY_KNOWN_BROWSERS = Limit("passwords for an address by known browsers", 10, QUARTER_HOUR)


class Admission(NamedTuple):
    """How far a browser has come, and the secret for its cookie."""

    user: User
    secret: str
    # None while the second factor is still to come.
    sign_in: SignIn | None


def browser_mark(user: User) -> str:
    """Held by browsers that have signed in since the password was set. Strangers' guesses do not lock those out."""
    return salted_hmac("known browser", f"{user.id}{user.password_hash}", algorithm="sha256").hexdigest()


def sign_in_with_password(email: str, password: str, *, mark: str, actor: Actor) -> Admission:
    email = email.lower()
    user = User.objects.filter(email=email).first()
    is_known = constant_time_compare(mark, browser_mark(user or User()))
    allowances = [PASSWORDS_BY_CLIENT.of(email, client_of(actor)), PASSWORDS_BY_STRANGERS.of(email)]
    with attempting(
        actor, *([PASSWORDS_BY_KNOWN_BROWSERS.of(email)] if is_known else allowances), by_client=not is_known
    ):
        if is_password_of(user, password) and user:
            checked = user.password_hash
            with changing(user, actor=acting_as(user, actor)):
                if user.password_hash == checked:  # a reset may have overtaken the slow check
                    return admit(user, Method.PASSWORD, actor=actor)
        with in_even_time():
            if user:
                answers.record_failure(user, "sign_in", Method.PASSWORD, "The password is wrong.", actor=actor)
        raise NotSignedIn("The e-mail address or the password is wrong.", code=9103)


def admit(user: User, method: Method, *, confined_to: UUID | None = None, actor: Actor) -> Admission:
    """For a user whose first factor is proved."""
    with changing(user, actor=acting_as(user, actor)) as change:
        if user.strongest_factor == Factor.PASSWORD:
            return _open(change, user, method, confined_to=confined_to)
        details = {"method": method, "confined_to": confined_to and confined_to.hex}
        return Admission(user, tickets.issue(Purpose.HALF_SIGN_IN, user, HALF_SIGN_IN_LIFETIME, **details), None)


def half_signed_in(secret: str) -> tuple[Ticket, User]:
    ticket = tickets.find(Purpose.HALF_SIGN_IN, secret)
    if not (ticket and ticket.user):
        raise _start_again()
    return ticket, ticket.user


def _start_again() -> NotSignedIn:
    return NotSignedIn("This sign-in has expired. Start again.", code=9130)


def show_second_factor(secret: str, answer: Answer, *, actor: Actor) -> Admission:
    ticket, user = half_signed_in(secret)
    _require_among(answers.second_factors(user), answer)
    answers.check_answer(user, answer, Purpose.SECOND_FACTOR, actor=actor)
    with changing(user, actor=acting_as(user, actor)) as change:
        if not tickets.spend(ticket):
            raise _start_again()
        confined_to = UUID(stored) if (stored := ticket.details["confined_to"]) else None
        return _open(change, user, Method(ticket.details["method"]), answer.method, confined_to=confined_to)


def sign_in_with_passkey(credential: ceremonies.Json, *, actor: Actor) -> Admission:
    with attempting(actor):
        key = ceremonies.named_key(credential)
        user = key.user
        with answers.recording_failure(user, "sign_in", Method.PASSKEY, actor=actor):
            answers.check_key(key, credential, Purpose.PASSKEY, actor=actor)
    with changing(user, actor=acting_as(user, actor)) as change:
        if not user.security_keys.filter(id=key.id).exists():
            raise _start_again()
        return _open(change, user, Method.PASSKEY)


def _open(change: OpenChange, user: User, *methods: Method, confined_to: UUID | None = None) -> Admission:
    secret, now = new_secret(), timezone.now()
    sign_in = user.sign_ins.create(
        digest=digest(secret),
        began_with=methods[0],
        confined_to=confined_to,
        factor=methods[-1].factor,
        proved_on=now if answers.is_proof(user, methods[-1]) else None,
        ip=change.actor.ip,
        user_agent=change.actor.user_agent,
        expires_on=now + SIGN_IN_LIFETIME,
    )
    user.sign_ins.filter(id__in=user.sign_ins.order_by("-last_seen_on")[MAX_SIGN_INS:]).delete()
    shown = " and ".join(str(method.label) for method in methods)
    change.happened("sign_in", user, f"Signed in with {shown}", methods=[method.value for method in methods])
    return Admission(user, secret, sign_in)


def _require_among(methods: list[Method], answer: Answer) -> None:
    if answer.method not in methods:
        wanted = " or ".join(str(method.label) for method in methods) or "a new sign-in"
        raise Invalid(f"This needs {wanted}.", pointer="/method")


@contextmanager
def changing_as(sign_in: SignIn, *, actor: Actor) -> Iterator[OpenChange]:
    """For a change to how the user signs in, which a sign-in that has just been ended must not slip through."""
    with changing(sign_in.user, actor=actor) as change:
        if not SignIn.objects.filter(id=sign_in.id).exists():
            raise _start_again()
        yield change


def prove(sign_in: SignIn, answer: Answer, *, actor: Actor) -> None:
    _require_among(answers.proofs(sign_in), answer)
    answers.check_answer(sign_in.user, answer, Purpose.PROOF, actor=actor)
    accept_proof(sign_in, answer.method, actor=actor)


def accept_proof(sign_in: SignIn, method: Method, *, actor: Actor) -> None:
    with changing_as(sign_in, actor=actor) as change:
        if not answers.is_proof(sign_in.user, method):
            raise Invalid("Confirm that it is you with your second factor.")
        raise_to(sign_in, method.factor)
        change.happened("prove", sign_in.user, f"Confirmed who they are with {method.label}", method=method.value)


def raise_to(sign_in: SignIn, factor: int) -> None:
    sign_in.factor, sign_in.proved_on = max(sign_in.factor, factor), timezone.now()
    SignIn.objects.filter(id=sign_in.id).update(factor=sign_in.factor, proved_on=sign_in.proved_on)


def sign_out(sign_in: SignIn, *, actor: Actor) -> None:
    with changing(sign_in.user, actor=acting_as(sign_in.user, actor)) as change:
        if SignIn.objects.filter(id=sign_in.id).delete()[0]:
            change.happened("sign_out", sign_in.user, "Signed out")


def end_sign_ins(user: User, sign_ins: QuerySet[SignIn], *, actor: Actor) -> None:
    with changing(user, actor=actor) as change:
        if ended := list(sign_ins.values("ip", "user_agent")):
            sign_ins.delete()
            summary = "Ended a sign-in" if len(ended) == 1 else f"Ended {len(ended)} sign-ins"
            change.happened("end_sign_in", user, summary, sign_ins=ended)


def forget_expired_sign_ins() -> None:
    """With the links, challenges and counts of attempts that have run out."""
    for model in (SignIn, Ticket, AttemptCount):
        model.objects.filter(expires_on__lt=timezone.now()).delete()
    timeouts.forget_timed_out()
