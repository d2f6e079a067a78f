from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.conf import settings
from rest_framework import serializers

from selvedge.api.fields import IdField, Input, Output, TimeField
from selvedge.api.queries import PagedQuery
from selvedge.tls.dcv import challenge_name, challenge_names, dcv_target, needs_dcv
from selvedge.tls.describing import issuer_of, signature_of
from selvedge.tls.issuer import KNOWN, NAMES, issuer_name
from selvedge.tls.models import CertificatePack, ManagedCertificate, PackType, ValidationMethod
from selvedge.tls.pack_status import PackStatus, certificate_status, order_of, pack_status, problems_of

MAX_HOSTS = 100
DEFAULT_AUTHORITY = "lets_encrypt"
DEFAULT_VALIDITY_DAYS = 90
STATUSES = [status.value for status in PackStatus]


class PackQuery(PagedQuery):
    status = serializers.ChoiceField(["all"], required=False, help_text="Without it, only active packs are listed.")


class PackPatchSerializer(Input):
    cloudflare_branding = serializers.BooleanField(default=False)

    def validate_cloudflare_branding(self, value: bool) -> bool:
        if value:
            raise serializers.ValidationError("Certificates carry no branding here.")
        return value


class PackOrderSerializer(PackPatchSerializer):
    type = serializers.ChoiceField([PackType.ADVANCED.value])
    hosts = serializers.ListField(child=serializers.CharField(max_length=1000), min_length=1, max_length=MAX_HOSTS)
    certificate_authority = serializers.ChoiceField(NAMES, default=DEFAULT_AUTHORITY)
    validation_method = serializers.ChoiceField([*ValidationMethod.values, "email"], default="txt")
    validity_days = serializers.IntegerField(default=DEFAULT_VALIDITY_DAYS)

    def validate_certificate_authority(self, value: str) -> str:
        if value not in (DEFAULT_AUTHORITY, issuer_name()):
            ours = issuer_name() if issuer_name() in KNOWN.values() else "another"
            raise serializers.ValidationError(f"The operator has chosen {ours} for every certificate, not {value}.")
        return value

    def validate_validation_method(self, value: str) -> str:
        if value not in ValidationMethod.values:
            raise serializers.ValidationError("Validation by email is not supported. Choose txt or http.")
        return value

    def validate_validity_days(self, value: int) -> int:
        if value != DEFAULT_VALIDITY_DAYS:
            raise serializers.ValidationError("The certificate authority decides the lifetime. Leave this out, or 90.")
        return value


class PackCertificateSerializer(Output):
    id = IdField()
    hosts = serializers.ListField(child=serializers.CharField())
    issuer = serializers.CharField()
    signature = serializers.CharField()
    key_type = serializers.ChoiceField(["ecdsa", "rsa"])
    status = serializers.ChoiceField(STATUSES)
    uploaded_on = TimeField()
    expires_on = TimeField()
    renews_on = TimeField()


class ValidationRecordSerializer(Output):
    """A CNAME that the owner must add at another DNS host, or a challenge that the edges answer by themselves."""

    status = serializers.ChoiceField(["pending", "active"])
    cname = serializers.CharField(required=False)
    cname_target = serializers.CharField(required=False)
    txt_name = serializers.CharField(required=False)
    txt_value = serializers.CharField(required=False)
    http_url = serializers.CharField(required=False)
    http_body = serializers.CharField(required=False)


class ValidationProblemSerializer(Output):
    message = serializers.CharField()


class PackSerializer(Output):
    id = IdField()
    type = serializers.ChoiceField(PackType.values)
    hosts = serializers.ListField(child=serializers.CharField())
    status = serializers.ChoiceField(STATUSES)
    certificates = PackCertificateSerializer(many=True)
    primary_certificate = IdField(allow_null=True)
    certificate_authority = serializers.ChoiceField(NAMES)
    validation_method = serializers.ChoiceField(ValidationMethod.values)
    validity_days = serializers.IntegerField(allow_null=True)
    validation_records = ValidationRecordSerializer(many=True)
    validation_errors = ValidationProblemSerializer(many=True)
    next_attempt_on = TimeField(allow_null=True, help_text="Set while something has failed.")
    created_on = TimeField()

    def to_representation(self, pack: CertificatePack) -> dict[str, Any]:
        certificates = sorted(pack.certificates.all(), key=lambda each: (each.is_rsa, -each.version))
        primary = certificates[0] if certificates else None
        facts = {
            **vars(pack),
            "status": pack_status(pack),
            "certificates": [_certificate(each) for each in certificates],
            "primary_certificate": primary and primary.id,
            "certificate_authority": issuer_name(),
            "validity_days": primary and round((primary.expires_on - primary.valid_from) / timedelta(days=1)),
            "validation_records": list(validation_records(pack)),
            "validation_errors": [{"message": message} for message in problems_of(pack)],
            "next_attempt_on": min((setback.retry_on for setback in pack.setbacks.all()), default=None),
        }
        return super().to_representation(facts)


class UniversalSettingsSerializer(Input):
    enabled = serializers.BooleanField()


class DcvSerializer(Output):
    uuid = serializers.CharField()
    cname_target = serializers.CharField(help_text="For a CNAME at `_acme-challenge.<host>`.")


def _certificate(certificate: ManagedCertificate) -> dict[str, Any]:
    leaf = certificate.certificates[0]
    return {
        **vars(certificate),
        "issuer": issuer_of(leaf),
        "signature": signature_of(leaf),
        "key_type": "rsa" if certificate.is_rsa else "ecdsa",
        "status": certificate_status(certificate),
        "uploaded_on": certificate.created_on,
        "renews_on": certificate.renew_on,
    }


def validation_records(pack: CertificatePack) -> Iterator[dict[str, str]]:
    if settings.ACME_DIRECTORY and pack.validation_method == ValidationMethod.TXT and needs_dcv(pack.zone):
        for name in challenge_names(pack.hosts):
            status = "active" if name in pack.delegated_names else "pending"
            yield {"status": status, "cname": name, "cname_target": dcv_target(pack.zone)}
    for challenge in order.challenges.all() if (order := order_of(pack)) else ():
        if challenge.method == ValidationMethod.TXT:
            yield {"status": "pending", "txt_name": challenge_name(challenge.host), "txt_value": challenge.answer}
        else:
            url = f"http://{challenge.host}/.well-known/acme-challenge/{challenge.token}"
            yield {"status": "pending", "http_url": url, "http_body": challenge.answer}
