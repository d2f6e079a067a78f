from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.errors import Invalid
from selvedge.api.queries import Page
from selvedge.api.views import route, tagged
from selvedge.changes.kinds import find
from selvedge.tls.actions import issued as actions
from selvedge.tls.authorities import authority_for
from selvedge.tls.hosts import clean_host_in
from selvedge.tls.models import ClientCertificate, Purpose
from selvedge.tls.serializers.base import RootSerializer
from selvedge.tls.serializers.issued import (
    ClientCertificateQuery,
    ClientCertificateSerializer,
    HostAssociationsPutSerializer,
    HostAssociationsSerializer,
    NewClientCertificateSerializer,
    ReactivationSerializer,
)
from selvedge.tls.settings import CLIENT_CERTIFICATE_HOSTS
from selvedge.tls.uploads import read_request
from selvedge.zones.actions.settings import change_settings
from selvedge.zones.models import Zone
from selvedge.zones.settings import read_setting
from selvedge.zones.views.base import ZoneScopedView

_BY_STATUS = {"all": Q(), "active": Q(revoked_on=None), "revoked": ~Q(revoked_on=None)}


def _certificates_of(zone: Zone) -> QuerySet[ClientCertificate]:
    return ClientCertificate.objects.filter(zone=zone).order_by("-created_on", "pk")


class ClientCertificatesView(ZoneScopedView):
    @route(
        "list_client_certificates",
        needs=Permission.TLS_READ,
        query=ClientCertificateQuery,
        result=ClientCertificateSerializer,
    )
    def get(self, request: Request, zone_id: UUID) -> Response:
        wanted = _BY_STATUS.get(self.query["status"], Q(pk__in=[]))
        page = Page(_certificates_of(self.zone(zone_id)).filter(wanted), self.query)
        return page.respond(ClientCertificateSerializer(page.rows, many=True).data)

    @route(
        "issue_client_certificate",
        needs=Permission.TLS_WRITE,
        body=NewClientCertificateSerializer,
        result=ClientCertificateSerializer,
    )
    def post(self, request: Request, zone_id: UUID) -> Response:
        zone, body = self.zone(zone_id), self.body()
        signing_request = read_request(body["csr"])
        certificate = actions.issue_client_certificate(zone, signing_request, body["validity_days"], actor=self.actor)
        return tagged(ClientCertificateSerializer(certificate).data)


class ClientCertificateView(ZoneScopedView):
    @route("get_client_certificate", needs=Permission.TLS_READ, result=ClientCertificateSerializer)
    def get(self, request: Request, zone_id: UUID, certificate_id: UUID) -> Response:
        return tagged(ClientCertificateSerializer(find(_certificates_of(self.zone(zone_id)), certificate_id)).data)

    @route(
        "reactivate_client_certificate",
        needs=Permission.TLS_WRITE,
        body=ReactivationSerializer,
        result=ClientCertificateSerializer,
    )
    def patch(self, request: Request, zone_id: UUID, certificate_id: UUID) -> Response:
        with self.locked_zone(zone_id) as zone:
            if not self.body()["reactivate"]:
                raise Invalid("This can only be true. To revoke the certificate, use DELETE.", pointer="/reactivate")
            return self.set_revoked(zone, certificate_id, False)

    @route("revoke_client_certificate", needs=Permission.TLS_WRITE, result=ClientCertificateSerializer)
    def delete(self, request: Request, zone_id: UUID, certificate_id: UUID) -> Response:
        with self.locked_zone(zone_id) as zone:
            return self.set_revoked(zone, certificate_id, True)

    def set_revoked(self, zone: Zone, certificate_id: UUID, is_revoked: bool) -> Response:
        certificate = find(_certificates_of(zone), certificate_id)
        self.refuse_if_stale(ClientCertificateSerializer(certificate).data)
        actions.set_revoked(certificate, is_revoked, actor=self.actor)
        return tagged(ClientCertificateSerializer(certificate).data)


class ClientRootView(ZoneScopedView):
    @route("get_client_ca_root", needs=Permission.TLS_READ, result=RootSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """The organization's authority for client certificates."""
        return tagged(RootSerializer(authority_for(Purpose.CLIENTS, self.zone(zone_id).organization_id)).data)


class HostAssociationsView(ZoneScopedView):
    def result(self, zone: Zone) -> Any:
        return HostAssociationsSerializer(read_setting(zone, CLIENT_CERTIFICATE_HOSTS)).data

    @route("get_client_certificate_hosts", needs=Permission.TLS_READ, result=HostAssociationsSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        return tagged(self.result(self.zone(zone_id)))

    @route(
        "set_client_certificate_hosts",
        needs=Permission.TLS_WRITE,
        body=HostAssociationsPutSerializer,
        result=HostAssociationsSerializer,
    )
    def put(self, request: Request, zone_id: UUID) -> Response:
        """Replaces the hosts whose visitors are asked for a certificate. `*.example.com` is every name below."""
        with self.locked_zone(zone_id) as zone:
            self.refuse_if_stale(self.result(zone))
            body = self.body()
            hosts = (clean_host_in(zone, text, f"/hostnames/{index}") for index, text in enumerate(body["hostnames"]))
            value = {"hostnames": list(dict.fromkeys(hosts)), "required": body["required"]}
            change_settings(zone, {CLIENT_CERTIFICATE_HOSTS: value}, actor=self.actor)
            return tagged(self.result(zone))
