from django.db import models

from selvedge.zones.models import Zone
from selvedge.zones.settings import StoredSetting


class CacheSetting(StoredSetting):
    pass


class PurgeMark(models.Model):
    """As in cache.proto. Bookkeeping: the change records what was asked, and nothing can bring purged objects back."""

    id = models.BigAutoField(primary_key=True)
    zone = models.ForeignKey(Zone, models.CASCADE, related_name="+", db_index=False)
    subject = models.BinaryField()
    stamp = models.BigIntegerField()
    floor = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["zone", "subject"], name="one_mark_per_subject")]
        indexes = [models.Index(fields=["zone", "stamp"], name="marks_by_age")]
