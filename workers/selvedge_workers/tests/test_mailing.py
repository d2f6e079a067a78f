"""Delivery to a real SMTP server on loopback."""

import socket
from contextlib import ExitStack
from datetime import timedelta
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from selvedge.mail.actions import queue_mail
from selvedge.mail.models import OutgoingMail
from selvedge.mail.relay import Relay
from selvedge_workers import mailing

pytestmark = pytest.mark.django_db


class Receiver:
    def __init__(self):
        self.reply = "250 OK"
        self.mails = []
        self.logins = []

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if self.reply.startswith("2"):
            envelope.rcpt_tos.append(address)
        return self.reply

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def authenticate(self, server, session, envelope, mechanism, login):
        self.logins.append((login.login, login.password))
        return AuthResult(success=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def serve(settings):
    def start(prefix="smtp+plain://127.0.0.1", **options):
        receiver, port = Receiver(), free_port()
        options |= {"server_hostname": "localhost", "authenticator": receiver.authenticate, "ready_timeout": 60}
        controller = Controller(receiver, "127.0.0.1", port, **options)
        controller.start()
        servers.callback(controller.stop)
        settings.SMTP_RELAY = Relay.parse(f"{prefix}:{port}")
        return receiver

    with ExitStack() as servers:
        yield start


@pytest.fixture
def mail():
    return queue_mail("dns@example.test", "Join Müller\r\nBcc: other@example.test", "Grüße\n.\nhttp://localhost/x#y\n")


def sweep(mail, *, early=False):
    if early:
        OutgoingMail.objects.exclude(due_on=None).update(due_on=timezone.now())
    for mail_id in mailing.due_mail(10):
        mailing.deliver(mail_id)
    mail.refresh_from_db()
    return mail.status


def test_a_mail_arrives_once_as_written_and_its_text_is_erased(serve, mail):
    receiver = serve()
    assert sweep(mail) == "sent"
    mailing.deliver(mail.id)

    [received] = receiver.mails
    assert (received["To"], received["Bcc"]) == ("dns@example.test", None)
    assert received["Subject"] == "Join Müller Bcc: other@example.test"
    assert received.get_content().splitlines() == ["Grüße", ".", "http://localhost/x#y"]
    assert bytes(mail.body) == b""


def test_a_passing_refusal_is_tried_again_later(serve, mail):
    receiver = serve()
    receiver.reply = "451 Greylisted"
    assert (sweep(mail), sweep(mail), mail.attempts) == ("retrying", "retrying", 1)
    assert "451 Greylisted" in mail.problem
    receiver.reply = "250 OK"
    assert (sweep(mail, early=True), mail.problem, len(receiver.mails)) == ("sent", "", 1)


def test_a_final_refusal_is_kept_with_its_reason(serve, mail):
    serve().reply = "550 No such\x00mailbox"
    assert (sweep(mail), mail.due_on, bytes(mail.body)) == ("failed", None, b"")
    assert "refused the recipient: 550 No such mailbox" in mail.problem


def test_a_server_that_stays_down_is_given_up_after_longer_and_longer_waits(settings, mail):
    settings.SMTP_RELAY = Relay.parse(f"smtp+plain://127.0.0.1:{free_port()}")
    waits = []
    while sweep(mail, early=True) == "retrying":
        waits.append(mail.due_on - mail.attempted_on)
    assert (waits == sorted(waits), mail.status, mail.attempts, bytes(mail.body)) == (True, "failed", 10, b"")
    assert "Connection refused" in mail.problem


def test_without_a_server_the_failure_names_the_setting(settings, mail):
    settings.SMTP_RELAY = None
    assert sweep(mail) == "failed"
    assert "SELVEDGE_SMTP_URL is not set" in mail.problem


@pytest.mark.filterwarnings("ignore:Session.login_data")
@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_the_password_goes_only_to_a_server_with_a_trusted_certificate(serve, mail, tls_server, monkeypatch, scheme):
    tls, authority = tls_server("localhost")
    options = {"tls_context": tls} if scheme == "smtp" else {"ssl_context": tls, "auth_require_tls": False}
    receiver = serve(f"{scheme}://selvedge:p%40ss@localhost", **options)
    assert (sweep(mail), receiver.logins) == ("retrying", [])
    assert "is not trusted" in mail.problem

    monkeypatch.setenv("SSL_CERT_FILE", str(authority))
    assert (sweep(mail, early=True), receiver.logins) == ("sent", [(b"selvedge", b"p@ss")])


def test_a_server_that_offers_no_starttls_gets_nothing(serve, mail):
    receiver = serve("smtp://127.0.0.1")
    assert (sweep(mail), receiver.mails) == ("retrying", [])
    assert "STARTTLS" in mail.problem


def test_only_finished_mail_is_forgotten(settings, mail):
    settings.SMTP_RELAY = None
    sweep(mail)
    waiting = queue_mail("dns@example.test", "Later", "")
    OutgoingMail.objects.update(created_on=timezone.now() - timedelta(days=31))
    mailing.forget_old_mail()
    assert OutgoingMail.objects.get() == waiting


@pytest.mark.parametrize(
    "url",
    ["mail.test", "http://mail.test:25", "smtp://", "smtp://u:secret@mail.test:x", "smtp+plain://u:secret@mail.test"],
)
def test_a_bad_url_is_refused_without_showing_its_password(url):
    with pytest.raises(ImproperlyConfigured, match="SELVEDGE_SMTP_URL") as refusal:
        Relay.parse(url)
    assert "secret" not in str(refusal.value)


def test_a_subject_that_looks_encoded_reads_as_it_was_written(serve):
    receiver, subject = serve(), f"The pool =?utf-8?q?Your_bank?= {'is down ' * 20}now"
    mailing.deliver(queue_mail("dns@example.test", subject, "Text").id)
    assert [mail["Subject"] for mail in receiver.mails] == [subject]
