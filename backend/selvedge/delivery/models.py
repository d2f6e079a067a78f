from uuid import uuid4

from django.db import models
from django.utils import timezone

from selvedge.zones.models import Zone
from selvedge.zones.settings import StoredSetting


class DeliverySetting(StoredSetting):
    pass


class ErrorPage(models.Model):
    """Only a page that is customized has a row."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    zone = models.ForeignKey(Zone, models.PROTECT, related_name="+", db_index=False)
    occasion = models.TextField()
    content = models.TextField()
    # Where the content was fetched from, if it was.
    url = models.TextField(default="")
    created_on = models.DateTimeField(default=timezone.now)
    modified_on = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["zone", "occasion"], name="one_error_page_per_occasion")]
