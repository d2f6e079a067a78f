"""Keeping certificates from using up what everyone shares: the processor, and the platform's account at the CA."""

import threading
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from selvedge.tls.keys import PrivateKey, new_key
from selvedge.tls.models import AcmeAccount, PlacedOrder
from selvedge.zones.models import Zone

SOONEST_LOOK, RAREST_LOOK = timedelta(seconds=0.1), timedelta(minutes=1)
# The period of Let's Encrypt's limit on an account's orders.
SHARE_PERIOD = timedelta(hours=3)
# Once a zone has placed this many orders in that period, its new names are gathered for a while before the next.
ORDERS_AT_ONCE, GATHERING = 10, timedelta(minutes=5)

_making_rsa_key = threading.Lock()


def make_key(*, is_rsa: bool) -> PrivateKey:
    """RSA keys are slow to make. One at a time, they take at most one core from a worker's neighbours."""
    if not is_rsa:
        return new_key()
    with _making_rsa_key:
        return new_key(is_rsa=True)


def next_look(waiting_since: datetime) -> datetime:
    now = timezone.now()
    return now + min(max((now - waiting_since) / 4, SOONEST_LOOK), RAREST_LOOK)


def account_held_until(*, for_new_hosts: bool = False) -> datetime | None:
    if not (account := AcmeAccount.objects.filter(directory=settings.ACME_DIRECTORY).first()):
        return None
    holds = (account.held_until, account.new_orders_held_until if for_new_hosts else None)
    return max((until for until in holds if until and until > timezone.now()), default=None)


def share_spent_until(zone: Zone) -> datetime | None:
    share = settings.ACME_ORDERS_PER_ORGANIZATION
    oldest = _recent_orders(zone)[share - 1 : share]
    return next((placed.placed_on + SHARE_PERIOD for placed in oldest), None)


def gathering_until(zone: Zone) -> datetime | None:
    latest = list(_recent_orders(zone).filter(zone_id=zone.id)[:ORDERS_AT_ONCE])
    if len(latest) == ORDERS_AT_ONCE and (until := latest[0].placed_on + GATHERING) > timezone.now():
        return until
    return None


def _recent_orders(zone: Zone) -> QuerySet[PlacedOrder]:
    since = timezone.now() - SHARE_PERIOD
    return PlacedOrder.objects.filter(organization_id=zone.organization_id, placed_on__gt=since).order_by("-placed_on")
