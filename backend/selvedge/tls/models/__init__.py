from selvedge.tls.models.authorities import Authority, Purpose
from selvedge.tls.models.base import KeyedCertificate

__all__ = [
    "Authority",
    "KeyedCertificate",
    "Purpose",
]
