"""The certificates that we get and renew by ourselves. Only the workers write their running state."""

from typing import ClassVar
from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from selvedge.tls.models.base import KeyedCertificate
from selvedge.zones.models import Zone


class PackType(models.TextChoices):
    # Follows the zone's proxied names.
    UNIVERSAL = "universal"
    # Has the hosts that somebody ordered.
    ADVANCED = "advanced"


class ValidationMethod(models.TextChoices):
    TXT = "txt"
    HTTP = "http"


class CertificatePack(models.Model):
    """Hosts that share an ECDSA and an RSA certificate. Older ones stay while they cover a host that these lack."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    zone = models.ForeignKey(Zone, models.CASCADE, related_name="packs")
    type = models.TextField(choices=PackType)
    hosts = ArrayField(models.TextField())
    validation_method = models.TextField(choices=ValidationMethod, default=ValidationMethod.TXT.value)
    created_on = models.DateTimeField(default=timezone.now)

    due_on = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    # The CA's Retry-After, which asking for a retry does not shorten.
    held_until = models.DateTimeField(null=True)
    # The `_acme-challenge` names whose CNAME led to us at the last look.
    delegated_names = ArrayField(models.TextField(), default=list)


class _AdvancedPacks(models.Manager["AdvancedPack"]):
    def get_queryset(self) -> models.QuerySet["AdvancedPack"]:
        return super().get_queryset().filter(type=PackType.ADVANCED)


class AdvancedPack(CertificatePack):
    """Only these are in the audit log. Universal ones follow from the records, and nobody would undo one."""

    objects: ClassVar[_AdvancedPacks] = _AdvancedPacks()

    class Meta:
        proxy = True


class Setback(models.Model):
    """Why a host lacks a certificate, or a new one. It is left out of orders for a while, to hold up no other."""

    pack = models.ForeignKey(CertificatePack, models.CASCADE, related_name="setbacks", db_index=False)
    host = models.TextField()
    # In plain words.
    problem = models.TextField()
    # The ACME directory that was in use. Another starts afresh.
    directory = models.TextField(blank=True)
    since = models.DateTimeField()
    # At the CA. Obstacles that we saw ourselves do not count.
    failures = models.IntegerField(default=0)
    retry_on = models.DateTimeField()
    # For a wildcard, that means its names are ordered one by one.
    falls_back_to_http = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pack", "host"], name="one_setback_per_host")]


class ManagedCertificate(KeyedCertificate):
    """One without a pack is no longer served, and the workers erase its key."""

    zone = models.ForeignKey(Zone, models.DO_NOTHING, db_constraint=False, related_name="+")
    pack = models.ForeignKey(CertificatePack, models.SET_NULL, null=True, related_name="certificates")
    # The ACME directory that issued it, or "" for the local CA.
    directory = models.TextField(blank=True)
    # Its key is no older than this.
    ordered_on = models.DateTimeField()
    valid_from = models.DateTimeField()
    # The zone's first version that has it, and when the edges had acknowledged that.
    version = models.BigIntegerField()
    deployed_on = models.DateTimeField(null=True)
    renew_on = models.DateTimeField()
    # When to ask the CA again when to renew it (RFC 9773).
    ask_on = models.DateTimeField(null=True)


class RetiredCertificate(models.Model):
    """One from an ACME server whose key is erased. It is kept until it expires, since a drill would revoke it."""

    id = models.UUIDField(primary_key=True)
    zone_id = models.UUIDField()
    pem = models.TextField()
    directory = models.TextField()
    ordered_on = models.DateTimeField(db_index=True)
    expires_on = models.DateTimeField()
    # Why revoking it failed, and when that may be tried.
    problem = models.TextField(blank=True)
    retry_on = models.DateTimeField(default=timezone.now)


class CoverageReview(models.Model):
    """Asks the workers to look at a zone's packs. Only inserted and deleted, so that publishing waits for no lock."""

    zone_id = models.UUIDField(db_index=True)
    # Newly proxied names, or null to look at all.
    names = ArrayField(models.TextField(), null=True)
    # Whether to try what has failed again now.
    retries = models.BooleanField(default=False)


class ExpiryWarning(models.Model):
    """The last warning mailed about a certificate, or about a zone's managed ones."""

    subject_id = models.UUIDField(primary_key=True)
    expires_on = models.DateTimeField()
    stage = models.SmallIntegerField()


class Drill(models.Model):
    """One run of `reissue_certificates`, however often it was interrupted. No key from before it is trusted."""

    started_on = models.DateTimeField(default=timezone.now)
    finished_on = models.DateTimeField(null=True)
