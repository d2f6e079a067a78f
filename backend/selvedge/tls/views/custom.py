from typing import Any
from uuid import UUID

from cryptography.x509.oid import ExtendedKeyUsageOID
from django.db.models import Q, QuerySet
from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.errors import Invalid
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, PagedQuery
from selvedge.api.views import route, tagged
from selvedge.changes.kinds import find
from selvedge.tls.actions import custom as actions
from selvedge.tls.keys import reveal_key
from selvedge.tls.models import BundleMethod, CustomCertificate
from selvedge.tls.serializers.custom import (
    CustomCertificatePatchSerializer,
    CustomCertificateQuery,
    CustomCertificateSerializer,
    NewCustomCertificateSerializer,
    PrioritiesSerializer,
)
from selvedge.tls.serializers.issued import NO_KEYLESS
from selvedge.tls.uploads import Upload, read_upload
from selvedge.tls.views.base import as_messages
from selvedge.zones.models import Zone
from selvedge.zones.views.base import ZoneScopedView


def _certificates_of(zone: Zone) -> QuerySet[CustomCertificate]:
    return CustomCertificate.objects.filter(zone=zone).order_by("-priority", "-created_on", "pk")


def _replacement(present: CustomCertificate, body: dict[str, Any]) -> Upload | None:
    certificate, key = body.get("certificate", present.chain), body.get("private_key", "").strip()
    if not ("certificate" in body or key):
        return None
    return read_upload(
        certificate,
        key,
        ExtendedKeyUsageOID.SERVER_AUTH,
        former_key=reveal_key(present.key),
        former_issuers=present.certificates[1:],
    )


class CustomCertificatesView(ZoneScopedView):
    @route(
        "list_custom_certificates",
        needs=Permission.TLS_READ,
        query=CustomCertificateQuery,
        result=CustomCertificateSerializer,
    )
    def get(self, request: Request, zone_id: UUID) -> Response:
        is_active = Q(expires_on__gt=timezone.now())
        wanted = {None: Q(), "active": is_active, "expired": ~is_active}.get(self.query.get("status"), Q(pk__in=[]))
        page = Page(_certificates_of(self.zone(zone_id)).filter(wanted), self.query)
        return page.respond(CustomCertificateSerializer(page.rows, many=True).data)

    @route(
        "upload_custom_certificate",
        needs=Permission.TLS_WRITE,
        body=NewCustomCertificateSerializer,
        result=CustomCertificateSerializer,
    )
    def post(self, request: Request, zone_id: UUID) -> Response:
        """`messages` names what was left out of the chain, or is missing from it."""
        zone, body = self.zone(zone_id), self.body()
        upload = read_upload(body["certificate"], body.get("private_key", ""), ExtendedKeyUsageOID.SERVER_AUTH)
        method = body.get("bundle_method", BundleMethod.UBIQUITOUS.value)
        certificate = actions.upload_certificate(zone, upload, method, actor=self.actor)
        return tagged(CustomCertificateSerializer(certificate).data, messages=as_messages(upload.notes))


class PrioritiesView(ZoneScopedView):
    @route(
        "prioritize_custom_certificates",
        needs=Permission.TLS_WRITE,
        body=PrioritiesSerializer,
        result=CustomCertificateSerializer,
        many=True,
    )
    def put(self, request: Request, zone_id: UUID) -> Response:
        """Those that are not named keep their priorities. Answers with all of the zone's."""
        zone = self.zone(zone_id)
        priorities = {each["id"]: each["priority"] for each in self.body()["certificates"]}
        actions.prioritize(zone, priorities, actor=self.actor)
        return success(CustomCertificateSerializer(_certificates_of(zone), many=True).data)


class CustomCertificateView(ZoneScopedView):
    @route("get_custom_certificate", needs=Permission.TLS_READ, result=CustomCertificateSerializer)
    def get(self, request: Request, zone_id: UUID, certificate_id: UUID) -> Response:
        return tagged(CustomCertificateSerializer(find(_certificates_of(self.zone(zone_id)), certificate_id)).data)

    @route(
        "edit_custom_certificate",
        needs=Permission.TLS_WRITE,
        body=CustomCertificatePatchSerializer,
        result=CustomCertificateSerializer,
    )
    def patch(self, request: Request, zone_id: UUID, certificate_id: UUID) -> Response:
        """Replaces it in place. A certificate that was renewed for the same key needs no key."""
        present = find(_certificates_of(self.zone(zone_id)).select_related("key"), certificate_id)
        body = self.body()
        upload = _replacement(present, body)  # before the lock, since checking an RSA key is slow
        with self.locked_zone(zone_id) as zone:
            certificate = find(_certificates_of(zone), certificate_id)
            self.refuse_if_stale(CustomCertificateSerializer(certificate).data)
            method = body.get("bundle_method", certificate.bundle_method)
            actions.edit_certificate(certificate, upload, method, actor=self.actor)
        return tagged(
            CustomCertificateSerializer(certificate).data, messages=as_messages(upload.notes if upload else ())
        )

    @route("delete_custom_certificate", needs=Permission.TLS_WRITE, result=IdSerializer)
    def delete(self, request: Request, zone_id: UUID, certificate_id: UUID) -> Response:
        """Erases its key too."""
        with self.locked_zone(zone_id) as zone:
            certificate = find(_certificates_of(zone), certificate_id)
            self.refuse_if_stale(CustomCertificateSerializer(certificate).data)
            actions.delete_certificate(certificate, actor=self.actor)
        return success(IdSerializer(certificate).data)


class KeylessCertificatesView(ZoneScopedView):
    @route("list_keyless_certificates", needs=Permission.TLS_READ, query=PagedQuery, result=IdSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """Always empty."""
        self.zone(zone_id)
        return Page([], self.query).respond([])

    @route("create_keyless_certificate", needs=Permission.TLS_WRITE, result=IdSerializer)
    def post(self, request: Request, zone_id: UUID) -> Response:
        """Always refused."""
        self.zone(zone_id)
        raise Invalid(f"keyless_certificates are not offered: {NO_KEYLESS}. Upload a custom certificate.")
