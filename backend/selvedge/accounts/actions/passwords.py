"""Changing a password, and resetting a forgotten one."""

from datetime import timedelta

from django.conf import settings

from selvedge.accounts import tickets
from selvedge.accounts.actions.answers import acting_as
from selvedge.accounts.actions.factors import settle_strongest_factor
from selvedge.accounts.actions.notices import tell_user
from selvedge.accounts.actions.sign_ins import changing_as
from selvedge.accounts.models import Factor, SignIn, User
from selvedge.accounts.passwords import hash_new_password
from selvedge.accounts.throttling import attempting, count_mail, in_even_time
from selvedge.accounts.tickets import Purpose
from selvedge.api.errors import NotFound
from selvedge.changes.actors import Actor
from selvedge.changes.kinds import registered
from selvedge.changes.recording import OpenChange, changing
from selvedge.mail.actions import queue_mail

MAILED_LINK_LASTS = timedelta(hours=1)
HANDED_LINK_LASTS = timedelta(hours=24)

MAIL = """\
Someone asked to reset the password of {email} on Selvedge. If it was you, choose a new one here:

{link}

The link works once, for an hour. If it was not you, ignore this: your password stays as it is.
"""


def change_password(sign_in: SignIn, password: str, *, actor: Actor) -> None:
    user = sign_in.user
    password_hash = hash_new_password(password, user.email)
    with changing_as(sign_in, actor=actor) as change:
        _set_password(user, password_hash, keeping=sign_in)
        change.happened("change_password", user, "Changed the password")
        tell_user(user, change)


def mail_reset_link(email: str, *, actor: Actor) -> None:
    """Earlier links keep working, so a stranger who uses up the address's mails keeps nobody from resetting."""
    count_mail("reset", email.lower(), actor)
    with in_even_time():
        if user := User.objects.filter(email=email.lower()).first():
            with changing(user, actor=acting_as(user, actor)) as change:
                link = _reset_link(change, user, by_mail=True)
                queue_mail(user.email, "Reset your Selvedge password", MAIL.format(email=user.email, link=link))


def issue_reset_link(user: User, *, actor: Actor) -> str:
    """For the operator to hand over."""
    with changing(user, actor=actor) as change:
        return _reset_link(change, user, by_mail=False)


def _reset_link(change: OpenChange, user: User, *, by_mail: bool) -> str:
    lifetime = MAILED_LINK_LASTS if by_mail else HANDED_LINK_LASTS
    secret = tickets.issue(Purpose.PASSWORD_RESET, user, lifetime, mailed=by_mail)
    summary = f"{'Mailed' if by_mail else 'Issued'} a password reset link for {user.email}"
    change.happened("issue_reset_link", user, summary, mailed=by_mail)
    return f"{settings.PUBLIC_URL}/reset-password#{secret}"


def reset_password(token: str, password: str, *, actor: Actor) -> User:
    """Signs nobody in, so that the second factor is still asked for."""
    spent = NotFound("This link has expired or has been used. Ask for a new one.")
    with attempting(actor):
        ticket = tickets.find(Purpose.PASSWORD_RESET, token)
        if not (ticket and (user := ticket.user)):
            raise spent
    password_hash = hash_new_password(password, user.email)
    with changing(user, actor=acting_as(user, actor)) as change:
        if not tickets.spend(ticket):
            raise spent
        # Where the address is verified, the mailbox alone must not undo a second factor.
        may_be_anothers = not user.email_verified or (user.managed_by and user.strongest_factor == Factor.PASSWORD)
        if ticket.details["mailed"] and may_be_anothers:
            _hand_to_owner_of_address(change, user)
        _set_password(user, password_hash, keeping=None)
        change.happened("reset_password", user, "Reset the password")
        tell_user(user, change)
    return user


def _hand_to_owner_of_address(change: OpenChange, user: User) -> None:
    """Whoever made this user never showed that the address is theirs, so nothing they set up may open it again."""
    for kind in reversed(list(registered().values())):
        change.delete_all(kind.owned_by(user.id))
    settle_strongest_factor(change, user)
    with change.editing(user):
        user.email_verified, user.managed_by = True, None


def _set_password(user: User, password_hash: str, *, keeping: SignIn | None) -> None:
    user.password_hash = password_hash
    user.save(update_fields=["password_hash"])
    (user.sign_ins.exclude(id=keeping.id) if keeping else user.sign_ins.all()).delete()
    user.tickets.exclude(purpose=Purpose.VERIFICATION).delete()
