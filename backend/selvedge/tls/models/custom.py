from django.db import models

from selvedge.tls.models.base import KeyedCertificate

MAX_PRIORITY = 1_000_000


class BundleMethod(models.TextChoices):
    UBIQUITOUS = "ubiquitous"
    FORCE = "force"


class CustomCertificate(KeyedCertificate):
    """One that a member uploaded, to be shown to visitors."""

    # Among those that cover a host, the highest wins.
    priority = models.IntegerField(default=0)
    bundle_method = models.TextField(choices=BundleMethod, default=BundleMethod.UBIQUITOUS.value)

    class Meta:
        indexes = [models.Index(fields=["expires_on"], name="custom_certificates_by_expiry")]
