"""Showing that a user's address is theirs."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction

from selvedge.accounts import tickets
from selvedge.accounts.models import User
from selvedge.accounts.throttling import count_mail
from selvedge.accounts.tickets import Purpose
from selvedge.api.errors import Invalid, NotFound
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing
from selvedge.mail.actions import queue_mail

LINK_LASTS = timedelta(hours=24)

MAIL = """\
Confirm that {email} is your address on Selvedge:

{link}

The link works once, for 24 hours. If you have made no account there, someone else has used your address. You can take
it back by resetting the password at {url}/reset-password.
"""


def mail_verification_link(user: User, *, actor: Actor) -> None:
    if user.email_verified:
        raise Invalid("Your address is verified already.")
    count_mail("verification", user.email, actor)
    with transaction.atomic():
        link = f"{settings.PUBLIC_URL}/verify-email#{tickets.issue(Purpose.VERIFICATION, user, LINK_LASTS)}"
        body = MAIL.format(email=user.email, link=link, url=settings.PUBLIC_URL)
        queue_mail(user.email, "Verify your address on Selvedge", body)


def verify_address(user: User, token: str, *, actor: Actor) -> None:
    """`user` must be signed in. Or the address's owner, with one click, would vouch for someone else's password."""
    with changing(user, actor=actor) as change:
        ticket = tickets.find(Purpose.VERIFICATION, token)
        if not (ticket and ticket.user == user and tickets.spend(ticket)):
            raise NotFound(f"This link has expired, has been used, or is not for {user.email}.")
        with change.editing(user):
            user.email_verified = True
        change.summary = f"Verified the address {user.email}"
