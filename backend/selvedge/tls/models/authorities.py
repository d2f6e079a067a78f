from uuid import uuid4

from cryptography import x509
from django.db import models
from django.utils import timezone

from selvedge.changes.models import Secret


class Purpose(models.TextChoices):
    # The platform's.
    LOCAL = "local", "Local CA"
    ORIGINS = "origins", "Origin CA"
    WORKERS = "workers", "Workers CA"
    EDGES = "edges", "Edges CA"
    # Each organization's.
    CLIENTS = "clients", "Client CA"
    PULLS = "pulls", "Origin Pull CA"


class Authority(models.Model):
    """One of our own roots. Each has one purpose, so that trusting it for that says nothing about another."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    purpose = models.TextField(choices=Purpose)
    # The platform's id for its own.
    owner_id = models.UUIDField()
    pem = models.TextField()
    key = models.ForeignKey(Secret, models.PROTECT, related_name="+")
    created_on = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner_id", "purpose"], name="one_authority_per_purpose")]

    @property
    def certificate(self) -> x509.Certificate:
        return x509.load_pem_x509_certificate(self.pem.encode())
