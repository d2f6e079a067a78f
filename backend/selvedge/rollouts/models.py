from uuid import UUID, uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from selvedge.fleet.models import EdgeGroup


class Subject(models.TextChoices):
    """What is rolled out as one."""

    OWASP = "owasp", "the OWASP Core Ruleset"
    VIRTUAL_PATCHES = "virtual_patches", "the virtual patches"
    OPERATOR_RULES = "operator_rules", "the operator's firewall rules"
    PACKET_RULES = "packet_rules", "the packet signatures and limits"


def every_subject() -> list[str]:
    return list(Subject.values)


def usual_percentages() -> list[int]:
    return [25]


class RolloutPlan(models.Model):
    """There is at most one row, with the platform's id. Without canaries nothing is staged."""

    id = models.UUIDField(primary_key=True, default=UUID(int=0))
    # By name, so that a canary stays one when its machine is replaced.
    canaries = ArrayField(models.TextField(), default=list)
    # Of the fleet, for each stage between the canaries and everybody.
    percentages = ArrayField(models.IntegerField(), default=usual_percentages)
    subjects = ArrayField(models.TextField(), default=every_subject)
    soak_seconds = models.IntegerField(default=300)
    min_requests = models.IntegerField(default=200)
    patience_seconds = models.IntegerField(default=3600)
    # By how many percentage points these shares of the requests may rise.
    error_tolerance = models.FloatField(default=1)
    block_tolerance = models.FloatField(default=5)

    @classmethod
    def current(cls) -> "RolloutPlan":
        return cls.objects.first() or cls()

    def stages(self, subject: str) -> bool:
        return bool(self.canaries) and subject in self.subjects


class StableSetting(models.Model):
    """What the fleet has of a staged subject whose rows the operator edits. A managed set's is its ManagedRelease."""

    subject = models.TextField(primary_key=True, choices=Subject)
    # As `contents.pack` makes it.
    content = models.BinaryField()


class RolloutStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    PROMOTED = "promoted"
    REVERTED = "reverted"
    SUPERSEDED = "superseded"


OPEN = (RolloutStatus.QUEUED, RolloutStatus.RUNNING)


class Rollout(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    subject = models.TextField(choices=Subject)
    summary = models.TextField()
    status = models.TextField(choices=RolloutStatus, default=RolloutStatus.QUEUED)
    # What it waits for, or why it ended.
    reason = models.TextField(default="")
    created_on = models.DateTimeField(default=timezone.now)
    ended_on = models.DateTimeField(null=True)

    # Whether it is what the subject would become. A reverted one still is, until there is a newer.
    is_candidate = models.BooleanField(default=True)
    # These three are kept only for that long. The last two are a managed set's.
    content = models.BinaryField()
    release = models.TextField(default="")
    catalogue = models.JSONField(default=dict)

    # The platform's version whose change it carries, and the one from which the fleet has that change.
    change_version = models.BigIntegerField(null=True, db_index=True)
    live_version = models.BigIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["subject"], condition=models.Q(is_candidate=True), name="one_candidate"),
            models.UniqueConstraint(fields=["status"], condition=models.Q(status="running"), name="one_running"),
        ]


class Stage(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    rollout = models.ForeignKey(Rollout, models.CASCADE, related_name="stages")
    # With those of the stages before it. The names are in the same order, and outlive the edges.
    edge_ids = ArrayField(models.UUIDField())
    edge_names = ArrayField(models.TextField())
    # Of the candidate's scope.
    version = models.BigIntegerField()
    began_on = models.DateTimeField(default=timezone.now)
    # When all its edges had acknowledged the candidate.
    held_on = models.DateTimeField(null=True)
    # Since when one of them has not been heard from.
    silent_since = models.DateTimeField(null=True)
    ended_on = models.DateTimeField(null=True)
    # A list of `evidence.Finding`, as last judged.
    findings = models.JSONField(default=list)

    class Meta:
        ordering = ["version"]


class OffSwitch(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    module = models.TextField()
    # None for the whole fleet. Only a group without edges can be deleted.
    group = models.ForeignKey(EdgeGroup, models.CASCADE, null=True, related_name="+")
    comment = models.TextField(default="")
    created_on = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["module", "group"], nulls_distinct=False, name="one_switch")]
