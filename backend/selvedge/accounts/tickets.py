"""Secrets that work once."""

from datetime import timedelta
from enum import StrEnum
from typing import Any

from django.utils import timezone

from selvedge.accounts.models import Ticket, User
from selvedge.accounts.secrets import digest, new_secret


class Purpose(StrEnum):
    SIGN_UP = "sign_up"
    VERIFICATION = "verification"
    PASSWORD_RESET = "password_reset"
    HALF_SIGN_IN = "half_sign_in"
    SSO_ATTEMPT = "sso_attempt"
    TOTP_ENROLMENT = "totp_enrolment"
    # WebAuthn challenges.
    KEY_ENROLMENT = "key_enrolment"
    PASSKEY = "passkey"
    SECOND_FACTOR = "second_factor"
    PROOF = "proof"
    APPROVAL = "approval"


def issue(purpose: Purpose, user: User | None, lifetime: timedelta, **details: Any) -> str:
    secret, expires_on = new_secret(), timezone.now() + lifetime
    Ticket.objects.create(digest=digest(secret), purpose=purpose, user=user, details=details, expires_on=expires_on)
    return secret


def find(purpose: Purpose, secret: str) -> Ticket | None:
    live = Ticket.objects.filter(purpose=purpose, expires_on__gt=timezone.now())
    return live.select_related("user").filter(digest=digest(secret)).first()


def spend(ticket: Ticket) -> bool:
    """False if another request came first, or the ticket has been withdrawn since it was found."""
    deleted, _ = Ticket.objects.filter(digest=ticket.digest).delete()
    return bool(deleted)
