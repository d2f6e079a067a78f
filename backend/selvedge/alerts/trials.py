"""Test messages, which take the same way as real ones."""

from collections.abc import Iterable
from uuid import UUID

from django.db import transaction

from selvedge.accounts import throttling
from selvedge.accounts.permissions import Permission
from selvedge.alerts import limits
from selvedge.alerts.audience import Audience, Listener, listeners_of
from selvedge.alerts.models import AlertPolicy, Delivery, Event, Mechanism, Webhook
from selvedge.api.errors import Invalid
from selvedge.api.tasks import MAIL_QUEUE, wake_on_commit

TEXT = "Somebody asked for this test. Nothing is wrong."


def try_policy(policy: AlertPolicy) -> list[Delivery]:
    audience = Audience(policy.organization_id, [])
    members = [each for each in listeners_of(policy) if audience.may_read(each, None, Permission.ORGANIZATION_READ)]
    if not members:
        raise Invalid("This policy has no webhook, and none of its addresses is a member's.")
    return _queue(policy.organization_id, members, f"A test of the alert policy {policy.name}", policy.alert_type)


def try_webhook(webhook: Webhook) -> list[Delivery]:
    listener = Listener(Mechanism.WEBHOOK, webhook.id.hex, None, "")
    return _queue(webhook.organization_id, [listener], f"A test of the webhook {webhook.name}", "")


@transaction.atomic
def _queue(organization_id: UUID, listeners: Iterable[Listener], title: str, alert_type: str) -> list[Delivery]:
    throttling.count(limits.TESTS.of(organization_id))
    wake_on_commit("send_alerts", organization_id.hex, queue=MAIL_QUEUE)
    words = {"title": title, "text": TEXT, "path": f"/organizations/{organization_id.hex}/alerts"}
    return Delivery.objects.bulk_create(
        Delivery(organization_id=organization_id, event=Event.TEST, alert_type=alert_type, **words, **each._asdict())
        for each in listeners
    )
