from collections.abc import Mapping
from datetime import timedelta

from django.conf import settings
from django.db import transaction

from selvedge.accounts import tickets
from selvedge.accounts.actions.answers import acting_as
from selvedge.accounts.actions.sign_ins import Admission, admit
from selvedge.accounts.actions.users import create_user, edit_user
from selvedge.accounts.models import Method, PlatformSettings, SignUpMode, User
from selvedge.accounts.passwords import refuse_weak_password
from selvedge.accounts.throttling import attempting, count_mail, in_even_time
from selvedge.accounts.tickets import Purpose
from selvedge.api.errors import Forbidden, Invalid, NotFound
from selvedge.changes.actors import Actor
from selvedge.mail.actions import queue_mail
from selvedge.organizations.actions import create_organization, invitations

LINK_LASTS = timedelta(hours=24)

NEW_MAIL = """\
Finish signing up for Selvedge as {email}:

{url}/sign-up#{secret}

The link works once, for 24 hours. If you did not ask for it, you can ignore it.
"""
KNOWN_MAIL = """\
Someone asked to sign up for Selvedge as {email}, but that address has an account already.

Sign in at {url}/sign-in, or choose a new password at {url}/reset-password.

If you did not ask for this, you can ignore it.
"""


def mail_sign_up_link(email: str, *, actor: Actor) -> None:
    """The mailbox comes first. Were a user made now, trying the password would show if the address was new."""
    _require_open()
    email, url = email.lower(), settings.PUBLIC_URL
    count_mail("sign-up", email, actor)
    with in_even_time(), transaction.atomic():
        if User.objects.filter(email=email).exists():
            body = KNOWN_MAIL.format(email=email, url=url)
        else:
            secret = tickets.issue(Purpose.SIGN_UP, None, LINK_LASTS, email=email)
            body = NEW_MAIL.format(email=email, url=url, secret=secret)
        queue_mail(email, "Sign up for Selvedge", body)


def sign_up(token: str, password: str, account_name: str, *, actor: Actor, **profile: str) -> Admission:
    _require_open()
    with attempting(actor), transaction.atomic():
        ticket = tickets.find(Purpose.SIGN_UP, token)
        if not (ticket and tickets.spend(ticket)):
            raise NotFound("This link has expired or has been used. Ask for a new one.")
        user = _new_user(ticket.details["email"], password, profile, verified=True, actor=actor)
        create_organization(account_name, owner=user, actor=acting_as(user, actor))
        return admit(user, Method.PASSWORD, actor=actor)


def sign_up_by_invitation(token: str, password: str, *, actor: Actor, **profile: str) -> Admission:
    """Accepts the invitation too, so that no user is left over from one that is no longer valid."""
    with attempting(actor), transaction.atomic():
        invitation = invitations.find_invitation(token)
        if PlatformSettings.current().sign_up == SignUpMode.CLOSED and not invitation.invited_by_operator:
            raise Forbidden("Sign-up is closed here. Ask the operator for an account, then open this link again.")
        user = _new_user(invitation.email, password, profile, verified=invitation.invitation_was_mailed, actor=actor)
        invitations.accept(invitation, user, actor=acting_as(user, actor))
        return admit(user, Method.PASSWORD, actor=actor)


def _new_user(email: str, password: str, profile: Mapping[str, str], *, verified: bool, actor: Actor) -> User:
    refuse_weak_password(password, email)  # first, or a weak one would test an address without leaving an account
    if User.objects.filter(email=email).exists():
        raise Invalid(f"{email} has an account already. Sign in instead.")
    user = create_user(email, password, verified=verified, actor=actor)
    edit_user(user, profile, actor=acting_as(user, actor))
    return user


def _require_open() -> None:
    if PlatformSettings.current().sign_up != SignUpMode.OPEN:
        raise Forbidden("Signing up here needs an invitation.")
