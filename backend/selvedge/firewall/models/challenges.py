from uuid import uuid4

from django.db import models

from selvedge.changes.models import Secret


class ChallengeKey(models.Model):
    """What the edges make puzzles, clearances and tokens with, until the next one begins."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    # A midnight in UTC.
    not_before = models.DateTimeField()
    # 32 bytes, in hex.
    seed = models.ForeignKey(Secret, models.PROTECT, related_name="+")
    token_key = models.ForeignKey(Secret, models.PROTECT, related_name="+")
