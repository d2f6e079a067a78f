from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from selvedge.changes.scopes import ScopeKind


class Scope(models.Model):
    """The row that writers lock. It stays when its zone goes, so that the removal can be published."""

    id = models.UUIDField(primary_key=True)
    kind = models.TextField(choices=ScopeKind)
    version = models.BigIntegerField(default=0)


class Change(models.Model):
    """Names its zone, organization and actor by plain ids, because it outlives them."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    scope = models.ForeignKey(Scope, models.PROTECT, db_index=False)
    version = models.BigIntegerField()
    organization_id = models.UUIDField(null=True)
    zone_id = models.UUIDField(null=True)
    scope_name = models.TextField()
    actor_id = models.UUIDField(null=True)
    actor_email = models.TextField()
    actor_token_id = models.UUIDField(null=True)
    actor_ip = models.GenericIPAddressField(null=True)
    summary = models.TextField()
    # What a reader must hold to see all of its edits.
    permissions = ArrayField(models.TextField())
    reaches_edges = models.BooleanField()
    created_on = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scope", "version"], name="one_change_per_version")]
        indexes = [models.Index(fields=["organization_id", "-created_on"], name="changes_of_organization")]


class Edit(models.Model):
    """One row before and after. A side is null where the row did not exist."""

    pk = models.CompositePrimaryKey("change", "position")
    change = models.ForeignKey(Change, models.PROTECT, related_name="edits", db_index=False)
    position = models.IntegerField()
    kind = models.TextField()
    format = models.SmallIntegerField()
    object_id = models.UUIDField()
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)


class OutboxItem(models.Model):
    """A version that is not yet published, with the topics that it touched."""

    pk = models.CompositePrimaryKey("scope", "version")
    scope = models.ForeignKey(Scope, models.PROTECT, db_index=False)
    version = models.BigIntegerField()
    topics = ArrayField(models.TextField())
    # Lets the fast queue pass on a large item without reading it.
    size = models.IntegerField()
    created_on = models.DateTimeField(default=timezone.now)
