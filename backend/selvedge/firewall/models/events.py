"""What the edges tell of a zone's traffic. It is bookkeeping, so the workers write it directly."""

from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db import models

from selvedge.fleet.models import Edge
from selvedge.zones.models import Zone
from selvedge.zones.settings import StoredSetting


class Source(models.TextChoices):
    OPERATOR = "operator"
    ACCESS_RULE = "access_rule"
    CUSTOM_RULE = "custom_rule"
    SECURITY_LEVEL = "security_level"
    RATE_LIMIT = "rate_limit"
    MANAGED_RULE = "managed_rule"
    WORK_BUDGET = "work_budget"


class Outcome(models.TextChoices):
    BLOCK = "block"
    CHALLENGE = "challenge"
    JS_CHALLENGE = "js_challenge"
    MANAGED_CHALLENGE = "managed_challenge"
    LOG = "log"
    SKIP = "skip"
    ALLOW = "allow"


class Passage(models.TextChoices):
    BY_CLEARANCE = "by_clearance"
    BY_TOKEN = "by_token"


class Logbook(models.Model):
    """Holds one zone's records from its time in one organization.

    Deleting or moving the zone only empties `zone`, which hides the records at once. The sweep then removes them.
    """

    id = models.BigAutoField(primary_key=True)
    zone = models.ForeignKey(Zone, models.SET_NULL, null=True, related_name="+", db_index=False, db_constraint=False)
    organization_id = models.UUIDField(db_index=True)
    # Since it was last pruned.
    added_rows = models.IntegerField(default=0)
    prune_on = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["zone", "organization_id"], name="one_logbook_per_owner")]


class Record(models.Model):
    id = models.BigAutoField(primary_key=True)
    # Without a constraint, which would cost a look-up for each row.
    logbook = models.ForeignKey(Logbook, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    occurred_at = models.DateTimeField()

    class Meta:
        abstract = True


def of_zone(zone: Zone) -> models.Q:
    """Selects records. The subquery gives one value, so that an index can give them in order."""
    logbook = Logbook.objects.filter(zone=zone, organization_id=zone.organization_id)
    return models.Q(logbook_id=models.Subquery(logbook.values("id")))


class SecurityEvent(Record):
    """What visitors chose is stored as `events.texts.to_text` gives it."""

    # CF-Ray's two parts.
    ray = models.TextField()
    edge = models.TextField()
    source = models.TextField(choices=Source)
    action = models.TextField(choices=Outcome)
    passage = models.TextField(choices=Passage, blank=True)
    ruleset_id = models.UUIDField(null=True)
    rule_id = models.UUIDField(null=True)
    # For a managed rule, the rule that executed its set.
    executor_id = models.UUIDField(null=True)
    score = models.BigIntegerField()
    threshold = models.BigIntegerField()
    # Each has rule_id, field, text and score.
    matches = models.JSONField()

    client_ip = models.GenericIPAddressField()
    country = models.TextField(blank=True)
    asn = models.BigIntegerField(null=True)
    method = models.TextField()
    is_secure = models.BooleanField()
    version = models.TextField()
    host = models.TextField()
    path = models.TextField()
    query = models.TextField(blank=True)
    user_agent = models.TextField(blank=True)
    referer = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["logbook", "occurred_at", "id"], name="events_by_time"),
            models.Index(fields=["logbook", "ray"], name="events_by_ray"),
        ]

    @property
    def public_id(self) -> UUID:
        return UUID(int=self.id)

    @property
    def ray_id(self) -> str:
        return f"{self.ray}-{self.edge}"


class Tally(Record):
    """A rule's exact counts for the minute, or later the hour, that begins at `occurred_at`."""

    source = models.TextField(choices=Source)
    # Empty for a managed rule that only added to the score.
    action = models.TextField(choices=Outcome, blank=True)
    # All zero where no rule is behind the verdict, since nulls would not conflict.
    rule_id = models.UUIDField()
    hits = models.BigIntegerField()
    verdicts = models.BigIntegerField()
    dropped = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["logbook", "occurred_at", "source", "action", "rule_id"], name="one_tally_per_minute"
            )
        ]
        indexes = [
            models.Index(fields=["occurred_at"], condition=models.Q(source="operator"), name="operators_tallies")
        ]


class Sample(Record):
    # A Visit of the contract.
    visit = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["logbook", "occurred_at"], name="samples_by_time")]


class Bookmark(models.Model):
    """How far an edge's records have been stored. It moves in the transaction that stores them."""

    edge = models.OneToOneField(Edge, models.CASCADE, primary_key=True, related_name="+")
    run = models.BinaryField(default=b"")
    positions = ArrayField(models.BigIntegerField(), default=list)


class EventSetting(StoredSetting):
    pass
