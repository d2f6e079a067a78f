import secrets
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from selvedge.accounts.models import Factor, User
from selvedge.changes.scopes import ScopeKind, ScopeRef

# Holds the zones of the dashboard and the previews. It is no tenant, and has no members. The edge knows this id too.
OWN_HOSTS_ID = UUID(bytes=b"selvedge-hosting")


def new_name_server_label() -> str:
    """Random, so that no later organization is given the name servers that a forgotten delegation points to."""
    return "".join(secrets.choice("bcdfghjklmnprstvz") + secrets.choice("aeiou") for _ in range(6))


def name_servers_of(label: str) -> list[str]:
    return [f"{label}-{number}.ns.{settings.PLATFORM_ZONE}" for number in (1, 2)]


class Organization(models.Model):
    """What the API calls an account."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    name = models.TextField()
    name_server_label = models.TextField(unique=True, default=new_name_server_label)
    # Private ranges in which the operator lets this organization's origins be.
    allowed_origin_ranges = ArrayField(models.TextField(), default=list)
    required_factor = models.SmallIntegerField(choices=Factor, default=Factor.PASSWORD.value)
    # The strictest among a user's organizations apply to all of that user's sign-ins.
    idle_timeout_minutes = models.IntegerField(null=True)
    absolute_timeout_minutes = models.IntegerField(null=True)
    abuse_contact_email = models.TextField(blank=True)
    # The operator's reason. Empty unless it is suspended.
    suspended_for = models.TextField(blank=True, default="", db_default="")
    created_on = models.DateTimeField(default=timezone.now)

    @property
    def scope(self) -> ScopeRef:
        return ScopeRef(ScopeKind.ORGANIZATION, self.id, self.name, organization_id=self.id)

    @property
    def name_servers(self) -> list[str]:
        return name_servers_of(self.name_server_label)


class CustomRole(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    organization = models.ForeignKey(Organization, models.PROTECT, related_name="custom_roles")
    name = models.TextField()
    description = models.TextField(blank=True)
    permissions = ArrayField(models.TextField())


def end_of(ends_on: datetime | None, days_unused: int | None, last_used_on: datetime | None) -> datetime | None:
    """When a membership ends, unless it is used before then."""
    lapses_on = last_used_on + timedelta(days=days_unused) if days_unused and last_used_on else None
    return min(filter(None, (ends_on, lapses_on)), default=None)


class Membership(models.Model):
    """Without a user, an invitation."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    organization = models.ForeignKey(Organization, models.PROTECT, related_name="memberships", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships", null=True)
    email = models.TextField(db_index=True)
    # [{"role": id, "zones": [id, …] or null for the whole organization}]. `roles.Assignment` reads and writes them.
    assignments = models.JSONField()
    api_access_enabled = models.BooleanField(default=True)
    ends_on = models.DateTimeField(null=True)
    ends_after_days_unused = models.IntegerField(null=True)
    # The operator, here by the organization's consent.
    is_operator_visit = models.BooleanField(default=False)
    created_on = models.DateTimeField(default=timezone.now)
    last_used_on = models.DateTimeField(null=True)

    # As `granting.author_of` gives it.
    invited_by = models.UUIDField(null=True)
    invited_by_operator = models.BooleanField(default=False)
    invitation_digest = models.BinaryField(null=True, unique=True)
    invitation_expires_on = models.DateTimeField(null=True)
    # Only a link that nobody else has seen shows that its holder reads that mailbox.
    invitation_was_mailed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organization", "email"], name="one_membership_per_address")]

    @property
    def has_ended(self) -> bool:
        end = end_of(self.ends_on, self.ends_after_days_unused, self.last_used_on)
        return end is not None and end <= timezone.now()
