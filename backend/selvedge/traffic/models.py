from uuid import uuid4

from django.db import models
from django.db.models.functions import Length
from django.utils import timezone

from selvedge.zones.models import Zone


class PageRule(models.Model):
    """Forwards the addresses that fit a pattern. The edge gets it as one more redirect."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    zone = models.ForeignKey(Zone, models.PROTECT, related_name="+")
    # These two are as they were written.
    pattern = models.TextField()
    url = models.TextField()
    status_code = models.IntegerField()
    priority = models.IntegerField()
    is_active = models.BooleanField()
    created_on = models.DateTimeField(default=timezone.now)
    modified_on = models.DateTimeField(default=timezone.now)

    # Its TrafficRule, so that editing one rule parses no other.
    lowered = models.BinaryField(default=b"")


def in_running_order(rules: models.QuerySet[PageRule]) -> models.QuerySet[PageRule]:
    """octoDNS gives all its rules one priority, and then the more particular should win."""
    particulars = Length(models.Func("pattern", models.Value("*"), models.Value(""), function="replace"))
    return rules.order_by("-priority", particulars.desc(), "created_on", "id")
