"""Puts all that is due for one address into one mail, which the mail queue then delivers and retries."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from selvedge.accounts import throttling
from selvedge.alerts import limits
from selvedge.alerts.models import Delivery, Event, Mechanism
from selvedge.api import sql
from selvedge.api.errors import TooManyRequests
from selvedge.mail.actions import queue_mail
from selvedge_workers.alerts.due import due_deliveries

MAX_LISTED = 20


@transaction.atomic
def mail_due_alerts(organization_id: UUID) -> None:
    due = due_deliveries().filter(organization_id=organization_id, mechanism=Mechanism.EMAIL)
    by_address = defaultdict(list)
    for delivery in due.select_for_update(skip_locked=True).order_by("created_on"):
        by_address[delivery.destination].append(delivery)
    for address, deliveries in sorted(by_address.items()):
        rows = Delivery.objects.filter(sql.among("id", [each.id for each in deliveries]))
        try:
            throttling.count(limits.MAILS.of(organization_id, address))
        except TooManyRequests as refusal:
            rows.update(due_on=timezone.now() + timedelta(seconds=refusal.retry_after))
        else:
            mail = queue_mail(address, _subject(deliveries), _body(organization_id, deliveries))
            rows.update(mail=mail, due_on=None, detail="")


def _subject(deliveries: Sequence[Delivery]) -> str:
    """Trouble that has not also ended since comes first."""
    events = Counter(each.incident_id for each in deliveries)
    ongoing = [each for each in deliveries if each.event == Event.START and events[each.incident_id] == 1]
    title = ongoing[0].title if ongoing else deliveries[-1].title
    return f"{title} (and {len(deliveries) - 1:,} more)" if deliveries[1:] else title


def _body(organization_id: UUID, deliveries: Sequence[Delivery]) -> str:
    parts = [
        "\n".join(filter(None, (each.title, each.text, each.detail, settings.PUBLIC_URL + each.path)))
        for each in deliveries[:MAX_LISTED]
    ]
    if deliveries[MAX_LISTED:]:
        parts.append(f"There are {len(deliveries) - MAX_LISTED:,} more.")
    parts.append(f"All alerts, and who gets them: {settings.PUBLIC_URL}/organizations/{organization_id.hex}/alerts")
    return "\n\n".join(parts) + "\n"
