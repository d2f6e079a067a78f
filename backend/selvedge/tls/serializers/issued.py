from typing import Any

from cryptography import x509
from cryptography.x509.oid import NameOID
from rest_framework import serializers

from selvedge.api.fields import IdField, Input, NamedSerializer, OfferedChoiceField, Output, TimeField
from selvedge.api.queries import PagedQuery
from selvedge.tls.actions.issued import MAX_CLIENT_CERTIFICATE_HOSTS
from selvedge.tls.describing import attribute_of, issuer_of, signature_of
from selvedge.tls.models import ClientCertificate, RequestType
from selvedge.tls.serializers.base import host_field, lacking_field, paste_field

MAX_ORIGIN_HOSTS = 200
MAX_CLIENT_DAYS = 3650
ORIGIN_DAYS = [7, 30, 90, 365, 730, 1095, 5475]
CLIENT_STATUSES = ["active", "revoked"]
NO_KEYLESS = "each edge keeps keys in a process of its own, apart from its servers, and calls no outside key server"
ONE_AUTHORITY = "client certificates come from the organization's own authority"
_SUBJECT = {
    "country": NameOID.COUNTRY_NAME,
    "state": NameOID.STATE_OR_PROVINCE_NAME,
    "location": NameOID.LOCALITY_NAME,
    "organization": NameOID.ORGANIZATION_NAME,
    "organizational_unit": NameOID.ORGANIZATIONAL_UNIT_NAME,
}


class OriginCertificateQuery(PagedQuery):
    zone_id = IdField(required=False, help_text="Without it, those of every zone that the caller may read.")


class NewOriginCertificateSerializer(Input):
    csr = paste_field()
    hostnames = serializers.ListField(child=host_field(), min_length=1, max_length=MAX_ORIGIN_HOSTS)
    request_type = OfferedChoiceField(RequestType.values, lacking={"keyless-certificate": NO_KEYLESS})
    requested_validity = OfferedChoiceField(ORIGIN_DAYS, lacking={}, default=ORIGIN_DAYS[-1], help_text="In days.")


class RevocationSerializer(Output):
    id = IdField()
    revoked_at = TimeField(source="revoked_on", allow_null=True)


class OriginCertificateSerializer(RevocationSerializer):
    zone_id = IdField()
    hostnames = serializers.ListField(source="hosts", child=serializers.CharField())
    certificate = serializers.CharField(source="pem")
    csr = serializers.CharField()
    request_type = serializers.ChoiceField(RequestType.values)
    requested_validity = serializers.IntegerField(source="validity_days")
    issued_on = TimeField(source="created_on")
    expires_on = TimeField()


class ClientCertificateQuery(PagedQuery):
    status = serializers.ChoiceField(
        ["all", *CLIENT_STATUSES, "pending_reactivation", "pending_revocation"], default="all"
    )


class NewClientCertificateSerializer(Input):
    csr = paste_field()
    validity_days = serializers.IntegerField(min_value=1, max_value=MAX_CLIENT_DAYS)


class ReactivationSerializer(Input):
    reactivate = serializers.BooleanField(default=True)


class ClientCertificateSerializer(Output):
    id = IdField()
    status = serializers.ChoiceField(CLIENT_STATUSES)
    certificate = serializers.CharField(source="pem")
    csr = serializers.CharField()
    common_name = serializers.CharField()
    country = serializers.CharField()
    state = serializers.CharField()
    location = serializers.CharField()
    organization = serializers.CharField()
    organizational_unit = serializers.CharField()
    serial_number = serializers.CharField(help_text="In decimal.")
    fingerprint_sha256 = serializers.CharField(source="fingerprint")
    ski = serializers.CharField()
    signature = serializers.CharField()
    certificate_authority = NamedSerializer()
    validity_days = serializers.IntegerField()
    issued_on = TimeField(source="created_on")
    expires_on = TimeField()
    revoked_at = TimeField(source="revoked_on", allow_null=True)

    def to_representation(self, row: ClientCertificate) -> dict[str, Any]:
        leaf = row.certificate
        facts = {
            **vars(row),
            **{name: attribute_of(leaf.subject, oid) for name, oid in _SUBJECT.items()},
            "status": "revoked" if row.revoked_on else "active",
            "serial_number": str(leaf.serial_number),
            "ski": leaf.extensions.get_extension_for_class(x509.SubjectKeyIdentifier).value.digest.hex(),
            "signature": signature_of(leaf),
            "certificate_authority": {"id": row.authority_id, "name": issuer_of(leaf)},
        }
        return super().to_representation(facts)


class HostAssociationsPutSerializer(Input):
    hostnames = serializers.ListField(child=host_field(), max_length=MAX_CLIENT_CERTIFICATE_HOSTS)
    required = serializers.BooleanField(  # type: ignore[assignment]
        default=True, help_text="If false, a request without a valid certificate goes on, and the origin is told."
    )
    mtls_certificate_id = lacking_field(ONE_AUTHORITY)


class HostAssociationsSerializer(Output):
    hostnames = serializers.ListField(child=serializers.CharField())
    required = serializers.BooleanField()  # type: ignore[assignment]
