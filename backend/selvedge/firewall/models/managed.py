from django.db import models


class ManagedRelease(models.Model):
    """The last good compilation of one managed set. The workers write it; `firewall.managed` reads it."""

    id = models.UUIDField(primary_key=True)
    # Counts the compilations that differed. 0 until the first good one.
    version = models.PositiveIntegerField(default=0)
    # What the source calls itself, such as 3.3.4.
    release = models.TextField(default="")
    compiled_on = models.DateTimeField(null=True)
    # A ManagedSet of managed.proto.
    compiled = models.BinaryField(default=b"")
    # Its rules, its profiles and what was not compiled, for people.
    catalogue = models.JSONField(default=dict)
    # Of the files and the compiler at the last attempt, good or not.
    fingerprint = models.TextField(default="")
    # Why that attempt failed.
    problem = models.TextField(default="")
