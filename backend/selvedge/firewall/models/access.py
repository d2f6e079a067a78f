from uuid import uuid4

from django.db import models
from django.utils import timezone


class AccessMode(models.TextChoices):
    BLOCK = "block"
    CHALLENGE = "challenge"
    JS_CHALLENGE = "js_challenge"
    MANAGED_CHALLENGE = "managed_challenge"
    ALLOW = "whitelist"


class AccessTarget(models.TextChoices):
    IP = "ip"
    IP6 = "ip6"
    IP_RANGE = "ip_range"
    ASN = "asn"
    COUNTRY = "country"


class AccessRule(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    # The id of a zone, or of an organization for all its zones.
    owner_id = models.UUIDField()
    mode = models.TextField(choices=AccessMode)
    target = models.TextField(choices=AccessTarget)
    # In its one spelling, which no two targets share: 192.0.2.0/24, AS64496, PT.
    value = models.TextField(db_collation="C")
    notes = models.TextField(default="")
    created_on = models.DateTimeField(default=timezone.now)
    modified_on = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner_id", "value"], name="one_access_rule_per_value")]
        indexes = [models.Index(fields=["owner_id", "created_on", "id"], name="access_rules_by_age")]
