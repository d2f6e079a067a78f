"""What our authorities signed for keys that members hold."""

from functools import cached_property
from typing import Self
from uuid import uuid4

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from selvedge.tls.describing import fingerprint_of
from selvedge.tls.models.authorities import Authority
from selvedge.zones.models import Zone


class IssuedCertificate(models.Model):
    """The edges accept it in its own zone only, and only while it is not revoked."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    zone = models.ForeignKey(Zone, models.PROTECT, related_name="+", db_index=False)
    csr = models.TextField()
    pem = models.TextField()
    # SHA-256, in hex.
    fingerprint = models.TextField(unique=True)
    validity_days = models.IntegerField()
    created_on = models.DateTimeField(default=timezone.now)
    expires_on = models.DateTimeField(db_index=True)
    revoked_on = models.DateTimeField(null=True)

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["zone", "created_on"], name="%(class)ss_of_zone")]

    @cached_property
    def certificate(self) -> x509.Certificate:
        return x509.load_pem_x509_certificate(self.pem.encode())

    def holding(self, certificate: x509.Certificate, csr: str) -> Self:
        """Sets the columns that follow from the two. The row remains to be saved."""
        self.csr = csr
        self.pem = certificate.public_bytes(Encoding.PEM).decode()
        self.fingerprint = fingerprint_of(certificate)
        self.expires_on = certificate.not_valid_after_utc
        return self


class RequestType(models.TextChoices):
    RSA = "origin-rsa"
    ECC = "origin-ecc"


class OriginCertificate(IssuedCertificate):
    hosts = ArrayField(models.TextField())
    request_type = models.TextField(choices=RequestType)


class ClientCertificate(IssuedCertificate):
    # That of the organization which had the zone at the time.
    authority = models.ForeignKey(Authority, models.PROTECT, related_name="client_certificates")
    common_name = models.TextField(blank=True)

    class Meta(IssuedCertificate.Meta):
        indexes = [
            *IssuedCertificate.Meta.indexes,
            # Each issue counts these, and each revocation lists their authorities.
            models.Index(
                fields=["zone", "authority", "expires_on"],
                condition=models.Q(revoked_on=None),
                name="unrevoked_client_certificates",
            ),
        ]
