from uuid import uuid4

from django.db import models
from django.utils import timezone

from selvedge.changes.models import Secret


class SealingKey(models.Model):
    """Encrypts the secrets in entries. One that has a successor stays until no entry needs it."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    # 32 bytes, in hex.
    secret = models.ForeignKey(Secret, models.PROTECT, related_name="+")
    created_on = models.DateTimeField(default=timezone.now)
    # Set once it has a successor: when to go on replacing it.
    due_on = models.DateTimeField(null=True)


class TicketSeed(models.Model):
    """What the edges make their session ticket keys from, until the next one begins."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    # 32 bytes, in hex.
    secret = models.ForeignKey(Secret, models.PROTECT, related_name="+")
    not_before = models.DateTimeField()
