from uuid import uuid4

from django.db import models


class Quota(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    # An organization's id, or the platform's for the default.
    owner_id = models.UUIDField()
    # One of `resources.RESOURCES`.
    resource = models.TextField()
    # Null exempts an organization from the default.
    most = models.IntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner_id", "resource"], name="one_quota_per_resource")]
