from uuid import uuid4

from django.db import models
from django.utils import timezone

from selvedge.organizations.models import Organization


class OperatorConsent(models.Model):
    """An organization lets the platform's operators in, with one role, until a time."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    organization = models.OneToOneField(Organization, models.PROTECT, related_name="operator_consent")
    role_id = models.UUIDField()
    ends_on = models.DateTimeField()
    # As `granting.author_of` gives it. An organization's token has no address.
    given_by = models.UUIDField(null=True)
    given_by_email = models.TextField(blank=True)
    created_on = models.DateTimeField(default=timezone.now)

    @property
    def has_ended(self) -> bool:
        return self.ends_on <= timezone.now()
