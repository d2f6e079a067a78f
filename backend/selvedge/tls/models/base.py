from typing import Self
from uuid import uuid4

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from selvedge.changes.models import Secret
from selvedge.tls.keys import PrivateKey, keep_key
from selvedge.zones.models import Zone


def hosts_of(certificate: x509.Certificate) -> list[str]:
    try:
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except x509.ExtensionNotFound:
        return []
    return list(dict.fromkeys(name.lower() for name in names.get_values_for_type(x509.DNSName)))


class KeyedCertificate(models.Model):
    """A certificate whose key we hold, and which goes to the edges."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    zone = models.ForeignKey(Zone, models.PROTECT, related_name="+")
    # PEM: the leaf, and then its issuers in order.
    chain = models.TextField()
    key = models.ForeignKey(Secret, models.PROTECT, related_name="+")
    hosts = ArrayField(models.TextField())
    is_rsa = models.BooleanField()
    expires_on = models.DateTimeField()
    created_on = models.DateTimeField(default=timezone.now)
    modified_on = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @property
    def certificates(self) -> list[x509.Certificate]:
        return x509.load_pem_x509_certificates(self.chain.encode())

    def holding(self, chain: list[x509.Certificate], key: PrivateKey) -> Self:
        """Stores the key, and sets the columns that follow from the two. The row remains to be saved."""
        self.chain = b"".join(certificate.public_bytes(Encoding.PEM) for certificate in chain).decode()
        self.key = keep_key(key)
        self.hosts = hosts_of(chain[0])
        self.is_rsa = isinstance(key, rsa.RSAPrivateKey)
        self.expires_on = chain[0].not_valid_after_utc
        return self
