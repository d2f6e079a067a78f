"""Ticket seeds: one for each day, on the edges a day before it begins and erased a day after it ends."""

import secrets
from datetime import datetime, timedelta

from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Secret
from selvedge.changes.recording import changing
from selvedge.changes.scopes import EVERYTHING, PLATFORM
from selvedge.tls.authorities import authority_for
from selvedge.tls.models import Purpose, TicketSeed
from selvedge.tls.signing import CLOCK_SKEW

PERIOD = timedelta(days=1)


def ticket_seeds_are_due() -> bool:
    return not TicketSeed.objects.filter(not_before__gt=timezone.now()).exists()


def rotate_ticket_seeds() -> None:
    """Once the last one has begun, adds the next and erases all but the one before."""
    with changing(PLATFORM, actor=SYSTEM) as change:
        if not ticket_seeds_are_due():
            return
        now = timezone.now()
        seeds = list(TicketSeed.objects.order_by("-not_before"))
        for seed in seeds[2:]:
            _erase(seed)
        if not seeds:
            authority_for(Purpose.ORIGINS)  # published beside them, and compiling should not have to write
            _create(now - CLOCK_SKEW)
        _create(now + PERIOD)
        change.touch(EVERYTHING)


def replace_ticket_seeds() -> None:
    """Erases them all, so that no session from before resumes."""
    with changing(PLATFORM, actor=SYSTEM):
        for seed in TicketSeed.objects.all():
            _erase(seed)
        rotate_ticket_seeds()


def _create(not_before: datetime) -> None:
    TicketSeed.objects.create(secret=Secret.keep(secrets.token_hex(32)), not_before=not_before)


def _erase(seed: TicketSeed) -> None:
    seed.delete()
    seed.secret.delete()
