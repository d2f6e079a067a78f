"""What the edges counted. It is bookkeeping, so the workers write it directly."""

from django.db import models

from selvedge.zones.models import Zone
from selvedge.zones.settings import StoredSetting


class Counted(models.Model):
    """With the organization, so that it stays behind when the zone moves to another."""

    organization_id = models.UUIDField()
    zone_id = models.UUIDField()
    span = models.DurationField()
    start = models.DateTimeField()

    class Meta:
        abstract = True


def still_owned() -> models.Exists:
    """Selects the rows whose zone is in the organization for which they were counted."""
    here = {"id": models.OuterRef("zone_id"), "organization_id": models.OuterRef("organization_id")}
    return models.Exists(Zone.objects.filter(**here))


class Rollup(Counted):
    """Everything is counted in its minute, its hour and its day, and again under the organization's own id."""

    pk = models.CompositePrimaryKey("organization_id", "zone_id", "span", "start")
    # By the names in `counts`.
    counts = models.JSONField()

    class Meta:
        indexes = [models.Index(fields=["span", "start"], name="rollups_by_time")]


class Topic(models.TextChoices):
    PATHS = "paths"
    COUNTRIES = "countries"
    ADDRESSES = "addresses"


class TopList(Counted):
    pk = models.CompositePrimaryKey("organization_id", "zone_id", "span", "start", "topic")
    topic = models.TextField(choices=Topic)
    # As `top_lists.merged` makes them.
    entries = models.JSONField()

    class Meta:
        indexes = [models.Index(fields=["span", "start"], name="top_lists_by_time")]


class AnalyticsSetting(StoredSetting):
    # When what was stored before was last made to fit the value.
    applied_on = models.DateTimeField(null=True)
