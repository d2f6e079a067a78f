"""Hands queued mail to the SMTP server. A worker that dies in mid-delivery may cause a second copy, never a loss."""

import logging
import smtplib
import ssl
from contextlib import suppress
from datetime import timedelta
from email.header import Header
from urllib.parse import urlsplit
from uuid import UUID

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.core.mail.utils import DNS_NAME
from django.db.models import F
from django.utils import timezone

from selvedge.changes.encryption import decrypt
from selvedge.mail.models import MailStatus, OutgoingMail
from selvedge.mail.relay import STARTTLS, TLS, Relay

logger = logging.getLogger(__name__)

REPLY_SECONDS = 20
DELIVERY_TIME = timedelta(minutes=5)
# The wait after each failure. They add up to about 16 hours.
RETRY_AFTER = [timedelta(minutes=minutes) for minutes in (0.25, 1, 5, 15, 30, 60, 120, 240, 480)]
KEPT_FOR = timedelta(days=30)
LONGEST_PROBLEM = 500


class Undelivered(Exception):
    def __init__(self, problem: str, *, is_final: bool) -> None:
        super().__init__(problem)
        self.problem = "".join(letter if letter.isprintable() else " " for letter in problem[:LONGEST_PROBLEM])
        self.is_final = is_final


def due_mail(most: int) -> list[UUID]:
    due = OutgoingMail.objects.filter(due_on__lte=timezone.now()).order_by("due_on")
    return list(due.values_list("id", flat=True)[:most])


def deliver(mail_id: UUID) -> None:
    # Moving the due time claims the mail, and has it tried again if this worker dies.
    now, row = timezone.now(), OutgoingMail.objects.filter(id=mail_id)
    if not row.filter(due_on__lte=now).update(due_on=now + DELIVERY_TIME, attempts=F("attempts") + 1, attempted_on=now):
        return
    mail = row.get()
    try:
        _send(mail)
    except Undelivered as failure:
        logger.warning("Mail %s was not delivered: %s", mail.id.hex, failure.problem)
        if failure.is_final or mail.attempts > len(RETRY_AFTER):
            row.update(status=MailStatus.FAILED, problem=failure.problem, due_on=None, body=b"")
        else:
            due_on = timezone.now() + RETRY_AFTER[mail.attempts - 1]
            row.update(status=MailStatus.RETRYING, problem=failure.problem, due_on=due_on)
    else:
        row.update(status=MailStatus.SENT, problem="", due_on=None, body=b"")


def forget_old_mail() -> None:
    OutgoingMail.objects.filter(due_on=None, created_on__lt=timezone.now() - KEPT_FOR).delete()


def _send(mail: OutgoingMail) -> None:
    if not (relay := settings.SMTP_RELAY):
        raise Undelivered("No mail server is set up: SELVEDGE_SMTP_URL is not set.", is_final=True)
    # Django would greet the server with the result of a reverse look-up, which in a container means nothing.
    DNS_NAME._fqdn = _own_name()
    backend = EmailBackend(
        host=relay.host,
        port=relay.port,
        username=relay.username,
        password=relay.password,
        use_tls=relay.scheme == STARTTLS,
        use_ssl=relay.scheme == TLS,
        timeout=REPLY_SECONDS,
    )
    try:
        message = _message(mail)
        backend.open()
        backend.send_messages([message])
    except InvalidToken:
        raise Undelivered("Its text was encrypted under another SELVEDGE_SECRET_KEY.", is_final=True) from None
    except OSError as error:
        raise _explained(error, relay) from None
    except ValueError as error:
        raise Undelivered(f"It cannot be written as a mail: {error}", is_final=True) from None
    finally:
        with suppress(OSError):  # A failed goodbye does not undo a delivery.
            backend.close()


def _own_name() -> str:
    return urlsplit(settings.PUBLIC_URL).hostname or "localhost"


def _message(mail: OutgoingMail) -> EmailMessage:
    # With the same id on every attempt, a mailbox can drop a second copy.
    headers = {"Message-ID": f"<{mail.id.hex}@{_own_name()}>", "Auto-Submitted": "auto-generated"}
    subject = mail.subject
    if "=?" in subject:  # Django leaves ASCII as it is, and a mail program would take this for an encoded word.
        subject = Header(subject, "utf-8", header_name="Subject").encode(linesep="")
    return EmailMessage(subject, decrypt(bytes(mail.body)), settings.MAIL_FROM, [mail.recipient], headers=headers)


def _explained(error: OSError, relay: Relay) -> Undelivered:
    """Only a refusal of this very mail is final. What is wrong with the server may be put right in time."""
    reply: bytes | str
    match error:
        case smtplib.SMTPRecipientsRefused():
            [(code, reply)] = error.recipients.values()
            return Undelivered(f"{relay} refused the recipient: {code} {_text(reply)}", is_final=code >= 500)
        case smtplib.SMTPDataError(smtp_code=code, smtp_error=reply):
            return Undelivered(f"{relay} refused the message: {code} {_text(reply)}", is_final=code >= 500)
        case smtplib.SMTPAuthenticationError(smtp_code=code, smtp_error=reply):
            problem = f"{relay} refused the user name or password: {code} {_text(reply)}"
        case smtplib.SMTPResponseException(smtp_code=code, smtp_error=reply):
            problem = f"{relay} answered: {code} {_text(reply)}"
        case ssl.SSLCertVerificationError():
            problem = f"The certificate of {relay} is not trusted: {error.verify_message}"
        case _:
            problem = f"Could not talk to {relay}: {error.strerror or error}"
    return Undelivered(problem, is_final=False)


def _text(reply: bytes | str) -> str:
    return reply.decode(errors="replace") if isinstance(reply, bytes) else reply
