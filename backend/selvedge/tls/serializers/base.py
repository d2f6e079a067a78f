"""What the routes for every sort of certificate share."""

from typing import Any

from django.utils import timezone
from rest_framework import serializers

from selvedge.api.fields import Output, TimeField
from selvedge.tls.describing import fingerprint_of, issuer_of, signature_of, subject_of
from selvedge.tls.models import Authority, KeyedCertificate
from selvedge.tls.pasted import MAX_PASTE

UPLOAD_STATUSES = ["active", "expired"]


def paste_field(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=MAX_PASTE, trim_whitespace=False, **options)


def private_key_field() -> serializers.CharField:
    return paste_field(required=False, allow_blank=True, help_text="May be left out if it is in `certificate`.")


def host_field() -> serializers.CharField:
    return serializers.CharField(max_length=1000)


def lacking_field(reason: str) -> serializers.JSONField:
    """One of Cloudflare's, which may only be empty."""

    def refuse(value: Any) -> None:
        if any(value.values()) if isinstance(value, dict) else value:
            raise serializers.ValidationError(f"This is not offered: {reason}.")

    return serializers.JSONField(required=False, validators=[refuse], help_text=f"Not offered: {reason}.")


def upload_facts(certificate: KeyedCertificate) -> dict[str, Any]:
    leaf = certificate.certificates[0]
    return {
        **vars(certificate),
        "issuer": issuer_of(leaf),
        "signature": signature_of(leaf),
        "serial_number": str(leaf.serial_number),
        "fingerprint_sha256": fingerprint_of(leaf),
        "common_name": subject_of(leaf),
        "key_type": "rsa" if certificate.is_rsa else "ecdsa",
        "status": "active" if certificate.expires_on > timezone.now() else "expired",
        "uploaded_on": certificate.created_on,
    }


class RootSerializer(Output):
    name = serializers.CharField()
    certificate = serializers.CharField(help_text="PEM.")
    fingerprint_sha256 = serializers.CharField()
    expires_on = TimeField()

    def to_representation(self, authority: Authority) -> dict[str, Any]:
        root = authority.certificate
        facts = {
            "name": subject_of(root),
            "certificate": authority.pem,
            "fingerprint_sha256": fingerprint_of(root),
            "expires_on": root.not_valid_after_utc,
        }
        return super().to_representation(facts)
