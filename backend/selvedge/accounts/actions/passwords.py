"""Changing a password, and issuing the links that reset a forgotten one."""

from datetime import timedelta

from django.conf import settings

from selvedge.accounts import tickets
from selvedge.accounts.actions.answers import acting_as
from selvedge.accounts.actions.notices import tell_user
from selvedge.accounts.actions.sign_ins import changing_as
from selvedge.accounts.models import Factor, SignIn, User
from selvedge.accounts.passwords import hash_new_password
from selvedge.accounts.throttling import count_mail, in_even_time
from selvedge.accounts.tickets import Purpose
from selvedge.changes.actors import Actor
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
        set_password(user, password_hash, keeping=sign_in)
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


def issue_reset_link(user: User, *, hands_over: bool = False, actor: Actor) -> str:
    """For the operator to pass on."""
    with changing(user, actor=actor) as change:
        return _reset_link(change, user, by_mail=False, hands_over=hands_over)


def _reset_link(change: OpenChange, user: User, *, by_mail: bool, hands_over: bool = False) -> str:
    lifetime = MAILED_LINK_LASTS if by_mail else HANDED_LINK_LASTS
    secret = tickets.issue(Purpose.PASSWORD_RESET, user, lifetime, mailed=by_mail, hands_over=hands_over)
    summary = f"{'Mailed' if by_mail else 'Issued'} a password reset link for {user.email}"
    change.happened("issue_reset_link", user, summary, mailed=by_mail, hands_over=hands_over)
    return f"{settings.PUBLIC_URL}/reset-password#{secret}"


def may_be_anothers(user: User) -> bool:
    """Whether a mailed reset hands the account over. Once verified, the mailbox alone never undoes a second factor."""
    return not user.email_verified or (user.managed_by is not None and user.strongest_factor == Factor.PASSWORD)


def set_password(user: User, password_hash: str, *, keeping: SignIn | None) -> None:
    user.password_hash = password_hash
    user.save(update_fields=["password_hash"])
    (user.sign_ins.exclude(id=keeping.id) if keeping else user.sign_ins.all()).delete()
    user.tickets.exclude(purpose=Purpose.VERIFICATION).delete()
