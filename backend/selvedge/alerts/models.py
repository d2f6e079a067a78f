"""Policies and webhooks are configuration. Incidents and deliveries are bookkeeping, and name things by plain ids."""

from uuid import UUID, uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from selvedge.alerts.catalog import ABOUT, About, AlertType
from selvedge.changes.models import Secret
from selvedge.mail.models import MailStatus, OutgoingMail
from selvedge.organizations.models import Organization


class Webhook(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    organization = models.ForeignKey(Organization, models.PROTECT, related_name="+")
    name = models.TextField()
    url = models.TextField()
    signing_secret = models.ForeignKey(Secret, models.PROTECT, related_name="+")
    # Sent as it is, as Cloudflare does. So it cannot be the key that signs.
    secret = models.ForeignKey(Secret, models.PROTECT, related_name="+", null=True)
    created_on = models.DateTimeField(default=timezone.now)
    last_success = models.DateTimeField(null=True)
    last_failure = models.DateTimeField(null=True)


class AlertPolicy(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    organization = models.ForeignKey(Organization, models.PROTECT, related_name="+")
    name = models.TextField()
    description = models.TextField()
    enabled = models.BooleanField()
    alert_type = models.TextField(choices=AlertType)
    # The zones or the pools that it is for, by their ids in hex. Empty means all, present and future.
    only = ArrayField(models.TextField())
    emails = ArrayField(models.TextField())
    webhook_ids = ArrayField(models.TextField())
    created_on = models.DateTimeField(default=timezone.now)
    modified_on = models.DateTimeField(default=timezone.now)

    @property
    def about(self) -> About:
        return ABOUT[AlertType(self.alert_type)]

    @property
    def zone_ids(self) -> frozenset[UUID] | None:
        return frozenset(map(UUID, self.only)) if self.only and self.about.filter == "zones" else None


class Incident(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    organization_id = models.UUIDField()
    zone_id = models.UUIDField(null=True)
    pool_id = models.UUIDField(null=True)
    alert_type = models.TextField(choices=AlertType)
    # Tells it from the organization's other incidents of its type.
    subject = models.TextField()
    title = models.TextField()
    text = models.TextField()
    # Of the dashboard's page about it.
    path = models.TextField()
    # Facts for a program to read.
    data = models.JSONField()
    # When this rises, everyone is told again.
    stage = models.IntegerField()
    # For each address and webhook that has heard of it, the stage that it heard of.
    told = models.JSONField(default=dict)
    started_on = models.DateTimeField(default=timezone.now)
    # Since when nothing has been wrong, while it is too soon to say so.
    calm_since = models.DateTimeField(null=True)
    ended_on = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["alert_type", "organization_id", "subject"],
                condition=models.Q(ended_on=None),
                name="one_open_incident",
            )
        ]
        indexes = [models.Index(fields=["organization_id", "-started_on"], name="incidents_of_organization")]


class Mechanism(models.TextChoices):
    EMAIL = "email"
    WEBHOOK = "webhook"


class Event(models.TextChoices):
    START = "start"
    END = "end"
    TEST = "test"


class Delivery(models.Model):
    """One message to one destination."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    organization_id = models.UUIDField()
    zone_id = models.UUIDField(null=True)
    # Null for a test.
    incident = models.ForeignKey(Incident, models.CASCADE, null=True, related_name="deliveries")
    event = models.TextField(choices=Event)
    # These three are empty for a test of a webhook alone.
    alert_type = models.TextField()
    policy_id = models.UUIDField(null=True)
    policy_name = models.TextField()
    mechanism = models.TextField(choices=Mechanism)
    # An address, or a webhook's id in hex.
    destination = models.TextField()
    title = models.TextField()
    text = models.TextField()
    path = models.TextField()
    data = models.JSONField(default=dict)
    # For this recipient's eyes only. Erased once it is in their mail.
    detail = models.TextField(default="")
    # Once there is one, its status counts instead.
    mail = models.ForeignKey(OutgoingMail, models.CASCADE, null=True, related_name="+")
    status = models.TextField(choices=MailStatus, default=MailStatus.QUEUED)
    attempts = models.IntegerField(default=0)
    problem = models.TextField(default="")
    created_on = models.DateTimeField(default=timezone.now)
    due_on = models.DateTimeField(null=True, default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["organization_id", "-created_on"], name="deliveries_of_organization"),
            models.Index(fields=["due_on"], condition=models.Q(due_on__isnull=False), name="due_deliveries"),
        ]

    @property
    def progress(self) -> "Delivery | OutgoingMail":
        return self.mail or self
