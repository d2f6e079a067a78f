from base64 import b64decode
from typing import Any

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.api.fields import IdField, Input, NamedSerializer, Output, TimeField
from selvedge.joining.actions.invitations import LONGEST_MINUTES, USUAL_MINUTES
from selvedge.joining.actions.revoking import remedies
from selvedge.joining.models import Revocation
from selvedge.tls.edge_files import fit_for_an_edge
from selvedge.tls.signing import PublicKey

MAX_PUBLIC_ADDRESSES = 16


class EdgeInvitationInputSerializer(Input):
    name = serializers.CharField(max_length=63)
    group_id = IdField(allow_null=True, default=None)
    minutes = serializers.IntegerField(min_value=1, max_value=LONGEST_MINUTES, default=USUAL_MINUTES)


class EdgeInvitationSerializer(NamedSerializer):
    group_id = IdField(allow_null=True)
    expires_on = TimeField()


class IssuedEdgeInvitationSerializer(EdgeInvitationSerializer):
    token = serializers.CharField(help_text="Shown only this once.")
    command = serializers.CharField(help_text="To run on the edge. It asks for the token.")


class JoinTokenSerializer(Input):
    token = serializers.CharField(max_length=128)


class JoinRequestSerializer(JoinTokenSerializer):
    request = serializers.CharField(max_length=8192, help_text="A certificate request, as base64 of its DER.")
    control_address = serializers.RegexField(
        r"^[\w.:\[\]-]+\Z", max_length=261, help_text="HOST:PORT. 0.0.0.0 or [::] stands for the caller's address."
    )
    public_addresses = serializers.ListField(
        child=serializers.CharField(max_length=45),
        max_length=MAX_PUBLIC_ADDRESSES,
        default=list,
        help_text="Without any, the caller's address.",
    )

    def validate_request(self, text: str) -> PublicKey:
        try:
            request = x509.load_der_x509_csr(b64decode(text, validate=True))
            key, is_signed = fit_for_an_edge(request.public_key()), request.is_signature_valid
        except (ValueError, x509.InvalidVersion, UnsupportedAlgorithm):
            raise serializers.ValidationError("This is no certificate request.") from None
        if not is_signed:
            raise serializers.ValidationError("It is not signed with its own key.")
        if not key:
            raise serializers.ValidationError(
                "Its key is neither ECDSA on P-256 or P-384, nor RSA of 2,048 bits or more."
            )
        return key


class EdgeAdmissionSerializer(Output):
    name = serializers.CharField()
    certificate = serializers.CharField()
    workers_authority = serializers.CharField()
    public_addresses = serializers.ListField(child=serializers.CharField())
    group_addresses = serializers.ListField(child=serializers.CharField())


class JoinStatusSerializer(Output):
    control_address = serializers.CharField()
    connected = serializers.BooleanField()
    problem = serializers.CharField(help_text="Why it is not, and what to open.")


class EdgeRevocationSerializer(NamedSerializer):
    revoked_on = TimeField()
    zones = serializers.IntegerField(help_text="How many it held.")
    certificate_keys = serializers.IntegerField()
    signed_zones = serializers.IntegerField(help_text="Those whose zone-signing key it held.")
    remedies = serializers.SerializerMethodField(help_text="What to do if the machine may be in other hands.")

    @extend_schema_field(serializers.ListField(child=serializers.CharField()))
    def get_remedies(self, revocation: Revocation) -> Any:
        return remedies(revocation)
