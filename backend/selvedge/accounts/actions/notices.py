from django.conf import settings

from selvedge.accounts.models import User
from selvedge.changes.recording import OpenChange
from selvedge.mail.actions import queue_mail

MAIL = """\
The way that {email} signs in to Selvedge has changed:

{summary}{origin}.

If you did not expect this, reset your password at {url}/reset-password and tell the operator.
"""


def tell_user(user: User, change: OpenChange) -> None:
    """Mails the change's summary, so that a stolen sign-in cannot change a password or a factor unnoticed."""
    if user.email_verified:
        origin = f", from the address {change.actor.ip}" if change.actor.ip else ""
        body = MAIL.format(email=user.email, summary=change.summary, origin=origin, url=settings.PUBLIC_URL)
        queue_mail(user.email, "Your Selvedge sign-in has changed", body)
