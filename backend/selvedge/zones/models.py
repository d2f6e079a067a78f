import secrets
from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import OpClass
from django.db import models
from django.db.models.functions import Reverse
from django.db.models.lookups import StartsWith
from django.utils import timezone

from selvedge.changes.scopes import ScopeKind, ScopeRef
from selvedge.organizations.models import Organization, name_servers_of
from selvedge.zones.names import ancestors


class Status(models.TextChoices):
    PENDING = "pending"
    ACTIVE = "active"
    MOVED = "moved"


class ZoneType(models.TextChoices):
    FULL = "full"
    # Its DNS stays at another host, where each proxied name is a CNAME of ours.
    PARTIAL = "partial"


class Proof(models.TextChoices):
    DELEGATION = "delegation"
    TXT = "txt"
    OPERATOR = "operator"


SUSPENDED = ~models.Q(suspended_for="") | ~models.Q(organization__suspended_for="")


def new_verification_key() -> str:
    return secrets.token_hex(16)


def _below(name: str) -> models.Q:
    return models.Q(StartsWith(Reverse("name"), f".{name}"[::-1]))


class ZoneQuerySet(models.QuerySet["Zone"]):
    def below(self, name: str) -> "ZoneQuerySet":
        return self.filter(_below(name))

    def overlapping(self, name: str) -> "ZoneQuerySet":
        """At, above or below `name`."""
        return self.filter(models.Q(name__in=[name, *ancestors(name)]) | _below(name))

    def nearest_at_or_above(self, name: str) -> "Zone | None":
        return max(self.filter(name__in=[name, *ancestors(name)]), key=lambda zone: len(zone.name), default=None)


class Zone(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    organization = models.ForeignKey(Organization, models.PROTECT, related_name="zones", db_index=False)
    name = models.TextField(db_index=True)
    type = models.TextField(choices=ZoneType, default=ZoneType.FULL.value, db_default=ZoneType.FULL.value)
    status = models.TextField(choices=Status, default=Status.PENDING.value)
    # A moved zone is served until another organization proves the name, so that a mistake at a registrar is no outage.
    is_served = models.BooleanField(default=False)
    proof = models.TextField(choices=Proof, blank=True)
    paused = models.BooleanField(default=False)
    # While a live site moves here, its proxied names answer with the origin until a certificate covers them.
    awaits_certificate = models.BooleanField(default=False, db_default=False)
    # The operator's reason. Empty unless the zone itself is suspended.
    suspended_for = models.TextField(blank=True, default="", db_default="")
    verification_key = models.TextField(default=new_verification_key)
    # Of organizations that it was moved from. A delegation to those still counts, until it names the present ones.
    former_name_server_labels = ArrayField(models.TextField(), default=list)
    created_on = models.DateTimeField(default=timezone.now)
    modified_on = models.DateTimeField(default=timezone.now)
    activated_on = models.DateTimeField(null=True)

    check_due_on = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    checked_on = models.DateTimeField(null=True)
    check_problem = models.TextField(blank=True)

    objects = ZoneQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organization", "name"], name="one_zone_per_name_and_organization"),
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(is_served=True), name="one_served_zone_per_name"
            ),
        ]
        indexes = [
            models.Index(OpClass(Reverse("name"), "text_pattern_ops"), name="zones_by_suffix"),
            models.Index(
                fields=["id"], condition=models.Q(awaits_certificate=True), name="zones_awaiting_certificates"
            ),
        ]

    @property
    def scope(self) -> ScopeRef:
        return ScopeRef(ScopeKind.ZONE, self.id, self.name, self.organization_id)

    @property
    def suspension(self) -> str:
        """The operator's reason, if it or its organization is suspended."""
        return self.suspended_for or self.organization.suspended_for

    @property
    def former_name_servers(self) -> list[str]:
        return [server for label in self.former_name_server_labels for server in name_servers_of(label)]

    @property
    def verification_name(self) -> str:
        return f"_selvedge-verify.{self.name}"

    @property
    def is_partial(self) -> bool:
        return self.type == ZoneType.PARTIAL

    @property
    def has_dns_elsewhere(self) -> bool:
        """Whether, as of the last check, resolvers ask another host for its names."""
        return self.is_partial or self.proof == Proof.TXT

    @property
    def held_topic(self) -> str:
        """The names that answer with the origin for want of a certificate depend on this topic."""
        return f"held:{self.name}"


class Move(models.Model):
    """How far a zone that awaits its certificate has come. Bookkeeping, which the workers can make again."""

    zone = models.OneToOneField(Zone, models.CASCADE, primary_key=True)
    # Only grows, so that a certificate that lapses exposes no origin.
    certified_hosts = ArrayField(models.TextField(), default=list)
    # The names that were held when the name servers switched. One that is added later has no visitors to lose.
    remaining_names = ArrayField(models.TextField(), null=True)
    # The zone's version that the edges served at the last look.
    seen_version = models.BigIntegerField(default=0)


class ZoneGrant(models.Model):
    """Lets another organization prove `name`, which is at, above or below the zone."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    zone = models.ForeignKey(Zone, models.PROTECT, related_name="grants", db_index=False)
    grantee_id = models.UUIDField()
    # As `granting.author_of` gives it.
    granted_by = models.UUIDField(null=True)
    name = models.TextField()
    created_on = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["zone", "grantee_id", "name"], name="one_grant_per_name")]


class ZoneTransfer(models.Model):
    """An offer to move the zone to another organization."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    zone = models.OneToOneField(Zone, models.PROTECT)
    recipient_id = models.UUIDField(db_index=True)
    # As `granting.author_of` gives it.
    offered_by = models.UUIDField(null=True)
    expires_on = models.DateTimeField()
