from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from selvedge.accounts.models.users import User


class TokenSecret(models.Model):
    """Apart from its token, so that edits name it by id only. It opens nothing unless a token or key points to it."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    digest = models.BinaryField(unique=True)
    last_used_on = models.DateTimeField(null=True)


class ApiToken(models.Model):
    """Owned by a user or by an organization."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    user = models.ForeignKey(User, models.PROTECT, related_name="tokens", null=True)
    organization_id = models.UUIDField(null=True, db_index=True)
    secret = models.OneToOneField(TokenSecret, models.PROTECT)
    name = models.TextField()
    policies = models.JSONField()
    allowed_ranges = ArrayField(models.TextField(), default=list)
    denied_ranges = ArrayField(models.TextField(), default=list)
    # See `accounts.record_limits`. Empty is every record.
    record_limits = models.JSONField(default=list)
    # Exempt from rate limits. No route sets it.
    is_unmetered = models.BooleanField(default=False)
    enabled = models.BooleanField(default=True)
    not_before = models.DateTimeField(null=True)
    expires_on = models.DateTimeField(null=True)
    issued_on = models.DateTimeField(default=timezone.now)
    modified_on = models.DateTimeField(default=timezone.now)

    @property
    def status(self) -> str:
        if self.expires_on and self.expires_on <= timezone.now():
            return "expired"
        return "active" if self.enabled else "disabled"


class ApiKey(models.Model):
    """Sent with the user's address, it can do all that they can."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    user = models.OneToOneField(User, models.PROTECT)
    secret = models.OneToOneField(TokenSecret, models.PROTECT)
    issued_on = models.DateTimeField(default=timezone.now)
