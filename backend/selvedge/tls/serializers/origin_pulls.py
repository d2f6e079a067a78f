from typing import Any

from rest_framework import serializers

from selvedge.api.fields import IdField, Input, Output, TimeField
from selvedge.tls.actions.origin_pulls import MAX_PULL_HOSTS
from selvedge.tls.models import PullHost, UploadedPullCertificate
from selvedge.tls.serializers.base import UPLOAD_STATUSES, host_field, paste_field, private_key_field, upload_facts


class NewPullCertificateSerializer(Input):
    certificate = paste_field()
    private_key = private_key_field()


class PullCertificateSerializer(Output):
    id = IdField()
    certificate = serializers.CharField(source="text")
    common_name = serializers.CharField()
    issuer = serializers.CharField()
    signature = serializers.CharField()
    serial_number = serializers.CharField(help_text="In decimal.")
    status = serializers.ChoiceField([*UPLOAD_STATUSES, "deleted"])
    uploaded_on = TimeField()
    expires_on = TimeField()

    def to_representation(self, certificate: UploadedPullCertificate) -> dict[str, Any]:
        return super().to_representation(upload_facts(certificate))


class PullSettingsPutSerializer(Input):
    enabled = serializers.BooleanField()


class PullSettingsSerializer(Output):
    enabled = serializers.BooleanField(help_text="Whether origins are shown the zone's newest uploaded certificate.")


class PullChoiceSerializer(Input):
    hostname = host_field()
    cert_id = IdField(required=False)
    enabled = serializers.BooleanField(
        allow_null=True, default=True, help_text="If false, no certificate is shown. If null, the zone's choice holds."
    )

    def to_internal_value(self, data: Any) -> Any:
        """Terraform sends an empty id for a host that has no certificate."""
        has_none = isinstance(data, dict) and data.get("cert_id") == ""
        return super().to_internal_value({**data, "cert_id": None} if has_none else data)


class PullHostsPutSerializer(Input):
    config = serializers.ListField(child=PullChoiceSerializer(), max_length=MAX_PULL_HOSTS)


class PullHostSerializer(Output):
    hostname = serializers.CharField()
    cert_id = IdField(allow_null=True)
    enabled = serializers.BooleanField(allow_null=True)
    status = serializers.ChoiceField(["active", "deleted"])
    cert_status = serializers.ChoiceField(UPLOAD_STATUSES, allow_null=True)
    cert_uploaded_on = TimeField(allow_null=True)
    issuer = serializers.CharField(allow_null=True)
    signature = serializers.CharField(allow_null=True)
    serial_number = serializers.CharField(allow_null=True)
    expires_on = TimeField(allow_null=True)
    created_at = TimeField()
    updated_at = TimeField()

    def to_representation(self, row: PullHost) -> dict[str, Any]:
        certificate = upload_facts(row.certificate) if row.certificate else {}
        facts = {
            **certificate,
            "hostname": row.host,
            "cert_id": row.certificate_id,
            "enabled": row.enabled,
            "status": "active",
            "cert_status": certificate.get("status"),
            "cert_uploaded_on": certificate.get("uploaded_on"),
            "created_at": row.created_on,
            "updated_at": row.modified_on,
        }
        return super().to_representation(facts)
