"""The certificates that the edges show to origins."""

from uuid import uuid4

from django.db import models
from django.utils import timezone

from selvedge.tls.models.authorities import Authority
from selvedge.tls.models.base import KeyedCertificate
from selvedge.zones.models import Zone


class IssuedPullCertificate(KeyedCertificate):
    """From the organization's own authority. A zone has one while `tls_client_auth` is on."""

    authority = models.ForeignKey(Authority, models.PROTECT, related_name="pull_certificates")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["zone"], name="one_issued_pull_certificate")]


class UploadedPullCertificate(KeyedCertificate):
    # Whether it is for the hosts that name it, rather than for the whole zone.
    is_for_hosts = models.BooleanField()
    # The certificates as they were sent, where `chain` has those that are shown.
    text = models.TextField()


class PullHost(models.Model):
    """An exception to the zone's choice. While it is not enabled, the host's origin is shown no certificate."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    zone = models.ForeignKey(Zone, models.PROTECT, related_name="+", db_index=False)
    host = models.TextField()
    certificate = models.ForeignKey(UploadedPullCertificate, models.PROTECT, null=True, related_name="pull_hosts")
    enabled = models.BooleanField()
    created_on = models.DateTimeField(default=timezone.now)
    modified_on = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["zone", "host"], name="one_pull_certificate_per_host")]
