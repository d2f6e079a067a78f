"""Adding and removing second factors. Where an action returns recovery codes, they are new and are shown once."""

from datetime import timedelta
from typing import NamedTuple

import pyotp
from django.db import IntegrityError

from selvedge.accounts import ceremonies, codes, tickets
from selvedge.accounts.actions.notices import tell_user
from selvedge.accounts.actions.sign_ins import changing_as, raise_to
from selvedge.accounts.models import AuthenticatorApp, Factor, RecoveryCode, SecurityKey, SignIn, User
from selvedge.accounts.tickets import Purpose
from selvedge.api.errors import Invalid, NotFound
from selvedge.changes.actors import Actor
from selvedge.changes.encryption import decrypt, encrypt
from selvedge.changes.models import Secret
from selvedge.changes.recording import OpenChange, changing, reload

MAX_SECURITY_KEYS = 20
RECOVERY_CODES = 10
TOTP_ENROLMENT_LASTS = timedelta(minutes=15)


class TotpEnrolment(NamedTuple):
    token: str
    seed: str
    uri: str


def add_security_key(
    sign_in: SignIn, name: str, credential: ceremonies.Json, *, actor: Actor
) -> tuple[SecurityKey, list[str] | None]:
    key = ceremonies.enrolled_key(sign_in.user, credential)
    key.name = name
    with changing_as(sign_in, actor=actor) as change:
        if sign_in.user.security_keys.count() >= MAX_SECURITY_KEYS:
            raise Invalid(f"A user may have at most {MAX_SECURITY_KEYS} security keys.")
        try:
            key.save()
        except IntegrityError:
            raise Invalid("This security key is registered already.") from None
        change.created(key)
        return key, _enrolled(change, sign_in, Factor.SECURITY_KEY, f"Added the security key {name}")


def rename_security_key(key: SecurityKey, name: str, *, actor: Actor) -> None:
    with changing(key.user, actor=actor) as change:
        reload(key)
        with change.editing(key):
            key.name = name


def remove_security_key(sign_in: SignIn, key: SecurityKey, *, actor: Actor) -> None:
    with changing_as(sign_in, actor=actor) as change:
        reload(key)
        change.delete(key)
        _removed(change, sign_in.user, f"Removed the security key {key.name}")


def begin_totp(user: User) -> TotpEnrolment:
    """The seed is no factor until `add_totp` has seen a code from it."""
    seed = pyotp.random_base32()
    token = tickets.issue(Purpose.TOTP_ENROLMENT, user, TOTP_ENROLMENT_LASTS, seed=encrypt(seed).decode())
    return TotpEnrolment(token, seed, codes.totp_uri(seed, user))


def add_totp(sign_in: SignIn, token: str, code: str, *, actor: Actor) -> list[str] | None:
    """Replaces the app that the user had."""
    user = sign_in.user
    with changing_as(sign_in, actor=actor) as change:
        ticket = tickets.find(Purpose.TOTP_ENROLMENT, token)
        if not (ticket and ticket.user == user and tickets.spend(ticket)):
            raise Invalid("This set-up has expired. Start again, with a new QR code.", pointer="/token")
        seed = decrypt(ticket.details["seed"].encode())
        if not (step := codes.totp_step(seed, code)):
            raise Invalid("This code is wrong. Check that your phone's clock is right.", pointer="/code")
        change.delete_all(AuthenticatorApp.objects.filter(user=user))
        change.created(AuthenticatorApp.objects.create(user=user, seed=Secret.keep(seed), last_step=step))
        return _enrolled(change, sign_in, Factor.CODE, "Added an authenticator app")


def remove_totp(sign_in: SignIn, *, actor: Actor) -> None:
    with changing_as(sign_in, actor=actor) as change:
        if not (app := AuthenticatorApp.objects.filter(user=sign_in.user).first()):
            raise NotFound("You have no authenticator app.")
        change.delete(app)
        _removed(change, sign_in.user, "Removed the authenticator app")


def renew_recovery_codes(sign_in: SignIn, *, actor: Actor) -> list[str]:
    with changing_as(sign_in, actor=actor) as change:
        if sign_in.user.strongest_factor == Factor.PASSWORD:
            raise Invalid("Recovery codes stand in for a second factor. Add one first.")
        issued = _issue_recovery_codes(sign_in.user)
        change.happened("issue_recovery_codes", sign_in.user, "Made new recovery codes")
        tell_user(sign_in.user, change)
        return issued


def reset_factors(user: User, *, actor: Actor) -> None:
    """For someone who has lost them all. Their password alone then signs them in."""
    with changing(user, actor=actor) as change:
        change.delete_all(user.security_keys.all())
        change.delete_all(AuthenticatorApp.objects.filter(user=user))
        user.sign_ins.all().delete()
        user.tickets.all().delete()
        change.happened("reset_factors", user, f"Removed all second factors of {user.email}")
        _removed(change, user, change.summary)


def settle_strongest_factor(change: OpenChange, user: User) -> None:
    """Call it after any factor has come or gone."""
    has_app = AuthenticatorApp.objects.filter(user=user).exists()
    strongest = Factor.SECURITY_KEY if user.security_keys.exists() else Factor.CODE if has_app else Factor.PASSWORD
    with change.editing(user):
        user.strongest_factor = strongest.value
    user.sign_ins.filter(factor__gt=strongest).update(factor=strongest)
    if strongest == Factor.PASSWORD:
        user.recovery_codes.all().delete()


def _enrolled(change: OpenChange, sign_in: SignIn, factor: Factor, summary: str) -> list[str] | None:
    user = sign_in.user
    settle_strongest_factor(change, user)
    raise_to(sign_in, factor)
    # What other browsers showed before must not count against the new factor.
    user.sign_ins.filter(factor=Factor.PASSWORD).delete()
    user.sign_ins.filter(factor__lt=factor).update(proved_on=None)
    issued = None if user.recovery_codes.exists() else _issue_recovery_codes(user)
    change.summary = summary
    tell_user(user, change)
    return issued


def _removed(change: OpenChange, user: User, summary: str) -> None:
    settle_strongest_factor(change, user)
    change.summary = summary
    tell_user(user, change)


def _issue_recovery_codes(user: User) -> list[str]:
    issued = [codes.new_recovery_code() for _ in range(RECOVERY_CODES)]
    user.recovery_codes.all().delete()
    RecoveryCode.objects.bulk_create(RecoveryCode(codes.recovery_digest(user, code), user=user) for code in issued)
    return issued
