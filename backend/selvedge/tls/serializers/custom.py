from typing import Any

from rest_framework import serializers

from selvedge.api.fields import IdField, Input, OfferedChoiceField, Output, TimeField
from selvedge.api.queries import PagedQuery, match_field
from selvedge.tls.actions.custom import MAX_CUSTOM_CERTIFICATES
from selvedge.tls.models import BundleMethod, CustomCertificate
from selvedge.tls.models.custom import MAX_PRIORITY
from selvedge.tls.serializers.base import UPLOAD_STATUSES, lacking_field, paste_field, private_key_field, upload_facts

_EVERYWHERE = "every edge holds every key"


class CustomCertificateQuery(PagedQuery):
    status = serializers.ChoiceField([*UPLOAD_STATUSES, "deleted", "pending", "initializing"], required=False)
    match = match_field()


class CustomCertificatePatchSerializer(Input):
    certificate = paste_field(required=False, help_text="The leaf and its issuers, in any order.")
    private_key = private_key_field()
    bundle_method = OfferedChoiceField(
        BundleMethod.values, lacking={"optimal": "the chain is made from what you upload alone"}, required=False
    )
    deploy = OfferedChoiceField(["production"], lacking={"staging": "there is no staging network"}, required=False)
    geo_restrictions = lacking_field(_EVERYWHERE)
    policy = lacking_field(_EVERYWHERE)
    custom_csr_id = lacking_field("upload the key with the certificate")


class NewCustomCertificateSerializer(CustomCertificatePatchSerializer):
    certificate = paste_field(help_text="The leaf and its issuers, in any order.")
    type = serializers.ChoiceField(
        ["legacy_custom", "sni_custom"], required=False, help_text="Either way, only clients that send SNI are served."
    )


class PrioritySerializer(Input):
    id = IdField()
    priority = serializers.IntegerField(min_value=0, max_value=MAX_PRIORITY, help_text="The highest wins.")


class PrioritiesSerializer(Input):
    certificates = serializers.ListField(child=PrioritySerializer(), max_length=MAX_CUSTOM_CERTIFICATES)


class CustomCertificateSerializer(Output):
    id = IdField()
    zone_id = IdField()
    hosts = serializers.ListField(child=serializers.CharField())
    issuer = serializers.CharField()
    signature = serializers.CharField()
    key_type = serializers.ChoiceField(["ecdsa", "rsa"])
    fingerprint_sha256 = serializers.CharField()
    status = serializers.ChoiceField(UPLOAD_STATUSES)
    bundle_method = serializers.ChoiceField(BundleMethod.values)
    priority = serializers.IntegerField()
    uploaded_on = TimeField()
    modified_on = TimeField()
    expires_on = TimeField()

    def to_representation(self, certificate: CustomCertificate) -> dict[str, Any]:
        return super().to_representation(upload_facts(certificate))
