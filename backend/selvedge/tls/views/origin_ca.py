"""As at Cloudflare these routes name no zone, so each finds the zone and then checks the permission on it."""

from uuid import UUID

from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import lacking
from selvedge.api.envelope import success
from selvedge.api.errors import Invalid
from selvedge.api.queries import Page
from selvedge.api.views import route, tagged
from selvedge.changes.kinds import find
from selvedge.changes.recording import reload
from selvedge.tls.actions import issued as actions
from selvedge.tls.authorities import authority_for
from selvedge.tls.hosts import clean_host
from selvedge.tls.models import OriginCertificate, Purpose, RequestType
from selvedge.tls.serializers.base import RootSerializer
from selvedge.tls.serializers.issued import (
    NewOriginCertificateSerializer,
    OriginCertificateQuery,
    OriginCertificateSerializer,
    RevocationSerializer,
)
from selvedge.tls.uploads import read_request
from selvedge.tls.views.base import as_messages
from selvedge.zones.models import Zone
from selvedge.zones.views.base import ZoneScopedView

_ALWAYS_ECDSA = "The Origin CA signs with ECDSA, whatever the request's type. The key is the request's own."


class OriginCertificatesView(ZoneScopedView):
    @route(
        "list_origin_certificates",
        needs=Permission.TLS_READ,
        query=OriginCertificateQuery,
        result=OriginCertificateSerializer,
    )
    def get(self, request: Request) -> Response:
        """Newest first, without those that are revoked."""
        zones = [self.zone(self.query["zone_id"])] if "zone_id" in self.query else self.permitted_zones()
        rows = OriginCertificate.objects.filter(zone__in=zones, revoked_on=None).order_by("-created_on", "pk")
        page = Page(rows, self.query)
        return page.respond(OriginCertificateSerializer(page.rows, many=True).data)

    @route(
        "issue_origin_certificate",
        needs=Permission.TLS_WRITE,
        body=NewOriginCertificateSerializer,
        result=OriginCertificateSerializer,
    )
    def post(self, request: Request) -> Response:
        """All of the hosts must be in one active zone."""
        if not (self.permitted_zones().exists() or self.permitted_organizations().exists()):
            raise lacking(self.permission)
        body = self.body()
        hosts = [clean_host(text, f"/hostnames/{index}") for index, text in enumerate(body["hostnames"])]
        zone, signing_request = self.zone_of(hosts[0]), read_request(body["csr"])
        certificate = actions.issue_origin_certificate(
            zone, signing_request, hosts, body["request_type"], body["requested_validity"], actor=self.actor
        )
        notes = [_ALWAYS_ECDSA] if certificate.request_type == RequestType.RSA else []
        return tagged(OriginCertificateSerializer(certificate).data, messages=as_messages(notes))

    def zone_of(self, host: str) -> Zone:
        """Says the same of a stranger's zone as of none."""
        zone = actions.zone_serving(host)
        if not (zone and self.rights.holds(Permission.ZONE_READ, zone.organization_id, zone.id)):
            raise Invalid(f"{host} is in none of your active zones.", pointer="/hostnames/0")
        return self.zone(zone.id)


class OriginCertificateView(ZoneScopedView):
    def visible(self) -> QuerySet[OriginCertificate]:
        return OriginCertificate.objects.filter(zone__in=self.rights.restrict(Zone.objects.all(), Permission.TLS_READ))

    @route("get_origin_certificate", needs=Permission.TLS_READ, result=OriginCertificateSerializer)
    def get(self, request: Request, certificate_id: UUID) -> Response:
        return tagged(OriginCertificateSerializer(find(self.visible(), certificate_id)).data)

    @route("revoke_origin_certificate", needs=Permission.TLS_WRITE, result=RevocationSerializer)
    def delete(self, request: Request, certificate_id: UUID) -> Response:
        certificate = find(self.visible(), certificate_id)
        with self.locked_zone(certificate.zone_id):
            reload(certificate)
            self.refuse_if_stale(OriginCertificateSerializer(certificate).data)
            actions.set_revoked(certificate, True, actor=self.actor)
        return success(RevocationSerializer(certificate).data)


class OriginRootView(ZoneScopedView):
    @route("get_origin_ca_root", needs=Permission.TLS_READ, result=RootSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """The same for every zone. Some origin servers want it beside their certificate."""
        self.zone(zone_id)
        return tagged(RootSerializer(authority_for(Purpose.ORIGINS)).data)
