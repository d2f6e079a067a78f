from uuid import UUID, uuid4

from django.db import models
from django.utils import timezone

from selvedge.changes.scopes import ScopeKind, ScopeRef
from selvedge.rules.models.lists import RuleList

EXECUTE = "execute"


class RulesetKind(models.TextChoices):
    # The entrypoint of a phase in a zone, and in an organization or the platform.
    ZONE = "zone"
    ROOT = "root"
    # Runs when its owner's entrypoint executes it.
    CUSTOM = "custom"
    # Comes with the platform, and has no row here.
    MANAGED = "managed"


def entrypoint_kind(scope: ScopeRef) -> RulesetKind:
    return RulesetKind.ZONE if scope.kind == ScopeKind.ZONE else RulesetKind.ROOT


class Ruleset(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    # The id of a scope: a zone's, an organization's or the platform's.
    owner_id = models.UUIDField(db_index=True)
    phase = models.TextField()
    kind = models.TextField(choices=RulesetKind)
    name = models.TextField()
    description = models.TextField(blank=True)

    version = models.IntegerField(default=0)
    last_updated = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["owner_id", "phase"], condition=~models.Q(kind="custom"), name="one_entrypoint_per_phase"
            )
        ]

    @property
    def is_entrypoint(self) -> bool:
        return self.kind != RulesetKind.CUSTOM


class Rule(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    ruleset = models.ForeignKey(Ruleset, models.PROTECT, related_name="rules")
    owner_id = models.UUIDField(db_index=True)
    rank = models.BigIntegerField()
    ref = models.TextField()
    description = models.TextField(blank=True)
    enabled = models.BooleanField()
    expression = models.TextField()
    action = models.TextField()
    # As they were written. Null if they were left out.
    action_parameters = models.JSONField(null=True)
    ratelimit = models.JSONField(null=True)
    logging = models.JSONField(null=True)
    version = models.IntegerField(default=1)
    modified_on = models.DateTimeField(default=timezone.now)

    # The phase's message for the edge, so that editing one rule parses no other.
    lowered = models.BinaryField(default=b"")

    class Meta:
        ordering = ["rank", "id"]

    @property
    def executed_id(self) -> UUID | None:
        return UUID(self.action_parameters["id"]) if self.action == EXECUTE else None


class RulesetVersion(models.Model):
    """A ruleset as it was shown then."""

    pk = models.CompositePrimaryKey("ruleset", "number")
    ruleset = models.ForeignKey(Ruleset, models.CASCADE, related_name="versions", db_index=False)
    number = models.IntegerField()
    heading = models.JSONField()
    rules = models.JSONField()


class ListUse(models.Model):
    """Follows from the rule's expressions. A list that has any goes only with its whole organization."""

    pk = models.CompositePrimaryKey("rule", "rule_list")
    rule = models.ForeignKey(Rule, models.CASCADE, related_name="list_uses", db_index=False)
    rule_list = models.ForeignKey(RuleList, models.CASCADE, related_name="uses")
