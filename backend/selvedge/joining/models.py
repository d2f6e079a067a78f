from uuid import uuid4

from django.db import models
from django.utils import timezone

from selvedge.fleet.models import Edge


class EdgeInvitation(models.Model):
    """A token that makes one machine the edge of this name."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    name = models.TextField(unique=True)
    # No foreign key, so that an open invitation does not keep a group from being deleted.
    group_id = models.UUIDField(null=True)
    digest = models.BinaryField(unique=True)
    expires_on = models.DateTimeField()
    # Set once it is spent. From then on it is good only with that edge's key.
    edge = models.OneToOneField(Edge, models.CASCADE, null=True, related_name="+")


class Revocation(models.Model):
    """An edge that was shut out, and what it held at that moment."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    name = models.TextField()
    # Empty if the Edges CA never certified it.
    key_digest = models.TextField(blank=True, db_index=True)
    revoked_on = models.DateTimeField(default=timezone.now)
    held_anything = models.BooleanField()
    zones = models.IntegerField()
    certificate_keys = models.IntegerField()
    signed_zones = models.IntegerField()
