from selvedge.tls.models.acme import AcmeAccount, AcmeOrder, Challenge, PlacedOrder
from selvedge.tls.models.authorities import Authority, Purpose
from selvedge.tls.models.base import KeyedCertificate
from selvedge.tls.models.custom import BundleMethod, CustomCertificate
from selvedge.tls.models.issued import ClientCertificate, IssuedCertificate, OriginCertificate, RequestType
from selvedge.tls.models.origin_pulls import IssuedPullCertificate, PullHost, UploadedPullCertificate
from selvedge.tls.models.packs import (
    AdvancedPack,
    CertificatePack,
    CoverageReview,
    Drill,
    ExpiryWarning,
    ManagedCertificate,
    PackType,
    RetiredCertificate,
    Setback,
    ValidationMethod,
)
from selvedge.tls.models.sealing import SealingKey, TicketSeed
from selvedge.tls.models.settings import TlsSetting

__all__ = [
    "AcmeAccount",
    "AcmeOrder",
    "AdvancedPack",
    "Authority",
    "BundleMethod",
    "CertificatePack",
    "Challenge",
    "ClientCertificate",
    "CoverageReview",
    "CustomCertificate",
    "Drill",
    "ExpiryWarning",
    "IssuedCertificate",
    "IssuedPullCertificate",
    "KeyedCertificate",
    "ManagedCertificate",
    "OriginCertificate",
    "PackType",
    "PlacedOrder",
    "PullHost",
    "Purpose",
    "RequestType",
    "RetiredCertificate",
    "SealingKey",
    "Setback",
    "TicketSeed",
    "TlsSetting",
    "UploadedPullCertificate",
    "ValidationMethod",
]
