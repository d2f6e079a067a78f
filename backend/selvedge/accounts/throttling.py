"""Limits on guessing and on asking for mail. They are counted in PostgreSQL, so that no restart forgets them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from ipaddress import ip_network
from math import ceil
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac

from selvedge.accounts.models import AttemptCount
from selvedge.api.errors import TooManyRequests
from selvedge.changes.actors import Actor

QUARTER_HOUR, HOUR, DAY = timedelta(minutes=15), timedelta(hours=1), timedelta(days=1)
EVEN_SECONDS = 0.1

# A count of zero starts a new window too. Otherwise Retry-After would show when somebody last succeeded.
_COUNT = """
INSERT INTO accounts_attemptcount AS old (key, count, expires_on) VALUES (%(key)s, 1, %(end)s)
ON CONFLICT (key) DO UPDATE SET
    count = CASE WHEN old.expires_on <= %(now)s THEN 1 ELSE old.count + 1 END,
    expires_on = CASE WHEN old.expires_on <= %(now)s OR old.count = 0 THEN %(end)s ELSE old.expires_on END
RETURNING count, expires_on
"""


class Allowance(NamedTuple):
    key: bytes
    most: int
    window: timedelta


class Limit(NamedTuple):
    name: str
    most: int
    window: timedelta

    def of(self, *subject: object) -> Allowance:
        # Keyed, since people type passwords into the address field.
        key = salted_hmac(self.name, repr([str(part) for part in subject]), algorithm="sha256").digest()
        return Allowance(key, self.most, self.window)


FAILURES_BY_CLIENT = Limit("failures by client", 100, QUARTER_HOUR)
MAILS_BY_CLIENT = Limit("mails by client", 30, HOUR)
MAILS_TO_ADDRESS = Limit("mails to address", 5, HOUR)


def client_of(actor: Actor) -> str:
    """An IPv6 subscriber has a whole /64 to choose from."""
    if actor.ip and ":" in actor.ip:
        return str(ip_network(f"{actor.ip}/64", strict=False))
    return actor.ip or ""


@transaction.atomic
def count(*allowances: Allowance) -> None:
    """Counts against all of them or, if one is used up, against none. Call it outside any transaction."""
    now, waits = timezone.now(), []
    with connection.cursor() as cursor:
        for key, most, window in sorted(allowances):  # one order of locks
            cursor.execute(_COUNT, {"key": key, "now": now, "end": now + window})
            used, expires_on = cursor.fetchone()
            if used > most:
                waits.append(ceil((expires_on - now).total_seconds()))
    if waits:
        raise TooManyRequests(f"Too many attempts. Try again in {_spoken(max(waits))}.", retry_after=max(waits))


def _spoken(seconds: int) -> str:
    minutes = ceil(seconds / 60)
    return "a minute" if minutes == 1 else f"{minutes} minutes" if minutes <= 90 else f"{ceil(minutes / 60)} hours"


@contextmanager
def attempting(actor: Actor, *allowances: Allowance, by_client: bool = True) -> Iterator[None]:
    """Counts a failure unless the block succeeds. It counts first, so that parallel guesses cannot outrun it."""
    if by_client:
        allowances = (*allowances, FAILURES_BY_CLIENT.of(client_of(actor)))
    count(*allowances)
    yield
    for allowance in allowances:
        AttemptCount.objects.filter(key=allowance.key, count__gt=0).update(count=F("count") - 1)


def count_mail(kind: str, address: str, actor: Actor) -> None:
    count(MAILS_TO_ADDRESS.of(kind, address), MAILS_BY_CLIENT.of(client_of(actor)))


@contextmanager
def in_even_time() -> Iterator[None]:
    """For a few queries that depend on whether an address has an account, so that the clock does not tell."""
    end = time.monotonic() + EVEN_SECONDS
    try:
        yield
    finally:
        time.sleep(max(0, end - time.monotonic()))
