from django.conf import settings

from selvedge.accounts.models import PlatformSettings
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing
from selvedge.changes.scopes import PLATFORM
from selvedge.mail.actions import queue_mail
from selvedge.mail.models import OutgoingMail

TEST_MAIL = """\
This is a test mail from Selvedge at {url}.

It has arrived, so invitations and password resets can too.
"""


def set_sign_up(mode: str, *, actor: Actor) -> PlatformSettings:
    with changing(PLATFORM, actor=actor) as change:
        current = PlatformSettings.current()
        if current.sign_up == mode:
            return current
        if current._state.adding:
            current.sign_up = mode
            current.save()
            change.created(current)
        else:
            with change.editing(current):
                current.sign_up = mode
        change.summary = f"Set sign-up to “{mode}”"
    return current


def send_test_mail(recipient: str, *, actor: Actor) -> OutgoingMail:
    with changing(PLATFORM, actor=actor) as change:
        summary = f"Sent a test mail to {recipient}"
        change.happened("send_test_mail", PlatformSettings.current(), summary, recipient=recipient)
        return queue_mail(recipient, "A test mail from Selvedge", TEST_MAIL.format(url=settings.PUBLIC_URL))
