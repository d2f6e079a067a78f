"""Posts alerts to webhooks. A worker that dies in mid-delivery may cause a second copy, with the same id."""

import json
import time
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from selvedge.alerts.models import Delivery, Event, Mechanism, Webhook
from selvedge.alerts.signing import signature_headers
from selvedge.api.errors import TooManyRequests
from selvedge.mail.models import MailStatus
from selvedge.outbound.http import FetchFailed, fetch
from selvedge.outbound.turns import Turns
from selvedge_workers.alerts.due import due_deliveries
from selvedge_workers.mailing import RETRY_AFTER

DELIVERY_TIME = timedelta(minutes=1)
TURN_SECONDS = 20
EVENTS = {Event.START: "ALERT_STATE_EVENT_START", Event.END: "ALERT_STATE_EVENT_END", Event.TEST: "ALERT_TEST"}
# Chats read `text` as markup, in which <…> is a link or calls everybody.
_HARMLESS = str.maketrans("<>", "\N{MATHEMATICAL LEFT ANGLE BRACKET}\N{MATHEMATICAL RIGHT ANGLE BRACKET}")

# Slow servers must leave threads for mail, and for other organizations.
_turns = Turns(most=4, most_per_organization=1)


def post_due_alerts(organization_id: UUID) -> None:
    """What it has no turn or no time for stays due."""
    with suppress(TooManyRequests), _turns.waiting(organization_id):
        deadline = time.monotonic() + TURN_SECONDS
        while time.monotonic() < deadline and (delivery := _next(organization_id)):
            _attempt(delivery)


def _next(organization_id: UUID) -> Delivery | None:
    """An incident's end never overtakes its start."""
    earlier = Delivery.objects.filter(
        incident=OuterRef("incident"),
        destination=OuterRef("destination"),
        created_on__lt=OuterRef("created_on"),
        due_on__isnull=False,
    )
    due = due_deliveries().filter(~Exists(earlier), organization_id=organization_id, mechanism=Mechanism.WEBHOOK)
    return due.order_by("due_on", "created_on").first()


def _attempt(delivery: Delivery) -> None:
    # Moving the due time claims it, and has it tried again if this worker dies.
    row, claim = Delivery.objects.filter(id=delivery.id), timezone.now() + DELIVERY_TIME
    if not row.filter(due_on=delivery.due_on).update(due_on=claim, attempts=F("attempts") + 1):
        return
    webhooks = Webhook.objects.filter(id=delivery.destination)
    if not (webhook := webhooks.select_related("organization", "signing_secret", "secret").first()):
        row.update(status=MailStatus.FAILED, problem="The webhook has been deleted.", due_on=None)
        return
    try:
        _post(webhook, delivery)
    except (FetchFailed, InvalidToken) as failure:
        now, pauses = timezone.now(), RETRY_AFTER[delivery.attempts :]
        status, due_on = (MailStatus.RETRYING, now + pauses[0]) if pauses else (MailStatus.FAILED, None)
        row.update(status=status, problem=str(failure), due_on=due_on)
        webhooks.update(last_failure=now)
        # Its other messages go to the back, so that a server that hangs does not hold up the other webhooks.
        due_deliveries().filter(destination=delivery.destination).update(due_on=now + RETRY_AFTER[0])
    else:
        row.update(status=MailStatus.SENT, problem="", due_on=None)
        webhooks.update(last_success=timezone.now())


def _post(webhook: Webhook, delivery: Delivery) -> None:
    body = json.dumps(_payload(delivery), separators=(",", ":")).encode()
    headers = {
        "Content-Type": "application/json",
        **signature_headers(webhook.signing_secret.reveal(), delivery.id.hex, timezone.now(), body),
        **({"cf-webhook-auth": webhook.secret.reveal()} if webhook.secret else {}),
    }
    status = fetch(webhook.organization, "POST", webhook.url, headers=headers, body=body).status
    if not 200 <= status < 300:
        raise FetchFailed(f"It answered {status}{', and redirects are not followed' * (status // 100 == 3)}.")


def _payload(delivery: Delivery) -> dict[str, object]:
    url = settings.PUBLIC_URL + delivery.path
    return {
        "name": delivery.title,
        "text": f"{delivery.title}\n{delivery.text}\n{url}".translate(_HARMLESS),
        "url": url,
        "data": delivery.data,
        "ts": int(delivery.created_on.timestamp()),
        "account_id": delivery.organization_id.hex,
        "policy_id": delivery.policy_id and delivery.policy_id.hex,
        "policy_name": delivery.policy_name,
        "alert_type": delivery.alert_type,
        "alert_event": EVENTS[Event(delivery.event)],
        "alert_correlation_id": delivery.incident_id and delivery.incident_id.hex,
    }
