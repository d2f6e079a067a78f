from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import models

from selvedge.fleet.models import Edge


class EdgeVitals(models.Model):
    """An edge's latest report. One that has never connected, or is too old to report, has none."""

    edge = models.OneToOneField(Edge, models.CASCADE, primary_key=True, related_name="vitals")
    taken_on = models.DateTimeField()
    version = models.TextField()
    build = models.TextField()
    started_on = models.DateTimeField()
    cores = models.IntegerField()
    # The share of those cores that is in use, from 0 to 1. Like the rates, it is since the report before.
    load = models.FloatField()
    requests_per_second = models.FloatField()
    own_errors_per_second = models.FloatField()
    dns_replies_per_second = models.FloatField()
    connections = models.BigIntegerField()
    memory_bytes = models.BigIntegerField()

    # The run's counts as the edge gave them, so that none is added twice, and the sums over all runs.
    run = models.BinaryField()
    counts = models.JSONField()
    totals = models.JSONField()


class Sample(models.Model):
    """An edge's totals at one moment. They only grow, so any period is the difference of two rows."""

    pk = models.CompositePrimaryKey("edge", "taken_on")
    edge = models.ForeignKey(Edge, models.CASCADE, db_index=False, related_name="+")
    taken_on = models.DateTimeField()
    requests = models.BigIntegerField(default=0)
    own_errors = models.BigIntegerField(default=0)
    origin_errors = models.BigIntegerField(default=0)
    threats = models.BigIntegerField(default=0)
    dns_replies = models.BigIntegerField(default=0)
    dns_failures = models.BigIntegerField(default=0)
    crashes = models.BigIntegerField(default=0)


class Crash(models.Model):
    """All of an edge's crashes of one role at one place in one build."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    edge = models.ForeignKey(Edge, models.CASCADE, db_index=False, related_name="crashes")
    report_id = models.UUIDField()
    count = models.BigIntegerField()
    first_on = models.DateTimeField()
    last_on = models.DateTimeField()
    version = models.TextField()
    build = models.TextField()
    role = models.TextField()
    # Such as SIGSEGV. Empty if the process exited.
    signal = models.TextField(blank=True)
    exit_status = models.IntegerField(default=0)
    # Innermost first.
    backtrace = ArrayField(models.TextField(), default=list)

    mailed_count = models.BigIntegerField(default=0)
    mailed_on = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["edge", "report_id"], name="one_crash_per_report")]

    @property
    def cause(self) -> str:
        return self.signal or f"exit status {self.exit_status}"


class CrashNotice(models.Model):
    """The one row says when the operators were last told of crashes."""

    id = models.BooleanField(primary_key=True, default=True)
    sent_on = models.DateTimeField(null=True)
