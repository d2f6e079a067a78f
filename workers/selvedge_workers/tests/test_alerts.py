"""Delivery. Every server here is the test's own, on loopback."""

import hmac
import json
import time
from base64 import b64decode, b64encode
from types import SimpleNamespace

import pytest
from django.utils import timezone

from selvedge.accounts.models import AttemptCount
from selvedge.alerts.catalog import AlertType
from selvedge.alerts.models import Delivery, Incident
from selvedge.alerts.tests.support import add_webhook, alerting, subscribe
from selvedge.changes.encryption import decrypt
from selvedge.mail.models import OutgoingMail
from selvedge_workers.mailing import RETRY_AFTER
from selvedge_workers.tasks import send_alerts
from tests.support.web import serving


@pytest.fixture
def receiver():
    state = SimpleNamespace(status=200, requests=[])

    def answer(request):
        state.requests.append((request.headers, request.body))
        return state.status, {}, b""

    with serving(answer) as port:
        state.url = f"http://127.0.0.1:{port}/hook"
        yield state


def send(owner, *, later=False):
    if later:
        Delivery.objects.exclude(due_on=None).update(due_on=timezone.now())
    send_alerts(owner.organization.id.hex)
    return owner.get(f"{alerting(owner)}/history")


def test_a_webhook_is_signed_and_retried_under_one_id_until_it_is_given_up(owner, receiver):
    webhook, began = add_webhook(owner, receiver.url, name="<!channel>", secret="shared"), int(time.time())
    receiver.status = 302
    [queued] = owner.call("POST", f"{webhook['path']}/test")
    [first] = send(owner)
    assert (first["status"], first["problem"]) == ("retrying", "It answered 302, and redirects are not followed.")
    assert first["next_attempt_on"] > first["sent"]
    for _ in RETRY_AFTER:
        [last] = send(owner, later=True)
    assert (last["status"], last["attempts"], last["next_attempt_on"]) == ("failed", len(RETRY_AFTER) + 1, None)

    assert len(receiver.requests) == last["attempts"]
    key = b64decode(webhook["signing_secret"].removeprefix("whsec_"))
    for headers, body in receiver.requests:
        signed = f"{queued['id']}.{headers['webhook-timestamp']}.".encode() + body
        assert headers["webhook-signature"] == f"v1,{b64encode(hmac.digest(key, signed, 'sha256')).decode()}"
        assert (headers["webhook-id"], headers["cf-webhook-auth"]) == (queued["id"], "shared")
        assert began <= int(headers["webhook-timestamp"]) <= time.time()
        assert "<" not in json.loads(body)["text"]


def test_an_end_never_overtakes_its_start(owner, receiver):
    webhook, about = add_webhook(owner, receiver.url), {"organization_id": owner.organization.id, "data": {}}
    incident = Incident.objects.create(**about, stage=0)
    to_webhook = {"incident": incident, "mechanism": "webhook", "destination": webhook["id"], **about}
    Delivery.objects.create(**to_webhook, event="start", due_on=timezone.now().replace(year=2999))
    Delivery.objects.create(**to_webhook, event="end")
    send(owner)
    assert receiver.requests == []
    assert [each["status"] for each in send(owner, later=True)] == ["sent"] * 2
    events = [json.loads(body)["alert_event"] for _, body in receiver.requests]
    assert events == ["ALERT_STATE_EVENT_START", "ALERT_STATE_EVENT_END"]
    assert owner.get(webhook["path"])["last_success"]


def test_a_webhook_reaches_no_address_that_the_guard_forbids(owner, receiver, settings):
    owner.call("POST", f"{add_webhook(owner, receiver.url)['path']}/test")
    settings.RESERVED_PORTS = [int(receiver.url.split(":")[2].removesuffix("/hook"))]
    assert "private or reserved address" in send(owner)[0]["problem"]
    assert receiver.requests == []


def test_what_comes_faster_than_an_address_may_be_mailed_waits_and_goes_in_one_mail(owner):
    test = f"{subscribe(owner, AlertType.ERRORS)['path']}/test"
    OutgoingMail.objects.all().delete()
    for _ in range(5):
        owner.call("POST", test)
        send(owner)
    assert OutgoingMail.objects.count() == 3

    AttemptCount.objects.update(expires_on=timezone.now())
    send(owner, later=True)
    mail = OutgoingMail.objects.latest("created_on")
    assert (mail.recipient, mail.subject) == (owner.user.email, "A test of the alert policy Watch (and 1 more)")
    assert decrypt(bytes(mail.body)).count("Nothing is wrong") == 2
    OutgoingMail.objects.update(status="retrying", problem="Could not talk to relay.internal:587")
    shown = {(each["status"], "relay.internal" in each["problem"]) for each in send(owner)}
    assert (OutgoingMail.objects.count(), shown) == (4, {("retrying", False)})
