import secrets
from uuid import uuid4

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from selvedge.accounts.models import User
from selvedge.changes.scopes import ScopeKind, ScopeRef


def new_name_server_label() -> str:
    """Random, so that no later organization is given the name servers that a forgotten delegation points to."""
    return "".join(secrets.choice("bcdfghjklmnprstvz") + secrets.choice("aeiou") for _ in range(6))


class Organization(models.Model):
    """What the API calls an account."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    name = models.TextField()
    name_server_label = models.TextField(unique=True, default=new_name_server_label)
    # Private ranges in which the operator lets this organization's origins be.
    allowed_origin_ranges = ArrayField(models.TextField(), default=list)
    created_on = models.DateTimeField(default=timezone.now)

    @property
    def scope(self) -> ScopeRef:
        return ScopeRef(ScopeKind.ORGANIZATION, self.id, self.name, organization_id=self.id)

    @property
    def name_servers(self) -> list[str]:
        return [f"{self.name_server_label}-{number}.ns.{settings.PLATFORM_ZONE}" for number in (1, 2)]


class Membership(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    organization = models.ForeignKey(Organization, models.PROTECT, related_name="memberships")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships", db_index=False)
    roles = ArrayField(models.TextField())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "organization"], name="one_membership_per_user")]
