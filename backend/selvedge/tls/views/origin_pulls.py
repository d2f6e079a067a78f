from typing import Any
from uuid import UUID

from cryptography.x509.oid import ExtendedKeyUsageOID
from django.db.models import QuerySet
from django.urls import URLPattern
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.errors import NotFound
from selvedge.api.queries import Page, PagedQuery
from selvedge.api.routing import path
from selvedge.api.views import route, tagged
from selvedge.changes.kinds import find
from selvedge.tls.actions import origin_pulls as actions
from selvedge.tls.authorities import authority_for
from selvedge.tls.hosts import clean_host
from selvedge.tls.models import PullHost, Purpose, UploadedPullCertificate
from selvedge.tls.serializers.base import RootSerializer
from selvedge.tls.serializers.origin_pulls import (
    NewPullCertificateSerializer,
    PullCertificateSerializer,
    PullHostSerializer,
    PullHostsPutSerializer,
    PullSettingsPutSerializer,
    PullSettingsSerializer,
)
from selvedge.tls.settings import UPLOADED_PULLS
from selvedge.tls.uploads import read_upload
from selvedge.tls.views.base import as_messages
from selvedge.zones.actions.settings import change_settings
from selvedge.zones.models import Zone
from selvedge.zones.settings import read_setting
from selvedge.zones.views.base import ZoneScopedView


def certificate_routes(base: str, *, is_for_hosts: bool) -> list[URLPattern]:
    """The zone's certificates and the hosts' are two collections that behave alike."""
    name = "host_pull_certificate" if is_for_hosts else "zone_pull_certificate"
    result = PullCertificateSerializer

    def rows(zone: Zone) -> QuerySet[UploadedPullCertificate]:
        return UploadedPullCertificate.objects.filter(zone=zone, is_for_hosts=is_for_hosts)

    class CertificatesView(ZoneScopedView):
        @route(f"list_{name}s", needs=Permission.TLS_READ, query=PagedQuery, result=result)
        def get(self, request: Request, zone_id: UUID) -> Response:
            page = Page(rows(self.zone(zone_id)).order_by("-created_on", "pk"), self.query)
            return page.respond(result(page.rows, many=True).data)

        @route(f"upload_{name}", needs=Permission.TLS_WRITE, body=NewPullCertificateSerializer, result=result)
        def post(self, request: Request, zone_id: UUID) -> Response:
            zone, body = self.zone(zone_id), self.body()
            upload = read_upload(body["certificate"], body.get("private_key", ""), ExtendedKeyUsageOID.CLIENT_AUTH)
            certificate = actions.upload_pull_certificate(zone, upload, is_for_hosts=is_for_hosts, actor=self.actor)
            return tagged(result(certificate).data, messages=as_messages(upload.notes))

    class CertificateView(ZoneScopedView):
        @route(f"get_{name}", needs=Permission.TLS_READ, result=result)
        def get(self, request: Request, zone_id: UUID, certificate_id: UUID) -> Response:
            return tagged(result(find(rows(self.zone(zone_id)), certificate_id)).data)

        @route(f"delete_{name}", needs=Permission.TLS_WRITE, result=result)
        def delete(self, request: Request, zone_id: UUID, certificate_id: UUID) -> Response:
            with self.locked_zone(zone_id) as zone:
                certificate = find(rows(zone), certificate_id)
                self.refuse_if_stale(shown := result(certificate).data)
                actions.delete_pull_certificate(certificate, actor=self.actor)
            return success({**shown, "status": "deleted"})

    return [path(base, CertificatesView.as_view()), path(f"{base}/<id:certificate_id>", CertificateView.as_view())]


class PullSettingsView(ZoneScopedView):
    def result(self, zone: Zone) -> Any:
        return {"enabled": read_setting(zone, UPLOADED_PULLS)}

    @route("get_pull_settings", needs=Permission.TLS_READ, result=PullSettingsSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        return tagged(self.result(self.zone(zone_id)))

    @route(
        "set_pull_settings", needs=Permission.TLS_WRITE, body=PullSettingsPutSerializer, result=PullSettingsSerializer
    )
    def put(self, request: Request, zone_id: UUID) -> Response:
        with self.locked_zone(zone_id) as zone:
            self.refuse_if_stale(self.result(zone))
            enabled = self.body()["enabled"]
            change_settings(zone, {UPLOADED_PULLS: enabled}, actor=self.actor)
        is_idle = enabled and not UploadedPullCertificate.objects.filter(zone=zone, is_for_hosts=False).exists()
        notes = ["This takes effect once the zone has an uploaded certificate."] if is_idle else []
        return tagged({"enabled": enabled}, messages=as_messages(notes))


def _hosts_of(zone: Zone) -> QuerySet[PullHost]:
    return PullHost.objects.filter(zone=zone).select_related("certificate").order_by("host")


class PullHostsView(ZoneScopedView):
    @route("list_pull_hosts", needs=Permission.TLS_READ, query=PagedQuery, result=PullHostSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        page = Page(_hosts_of(self.zone(zone_id)), self.query)
        return page.respond(PullHostSerializer(page.rows, many=True).data)

    @route(
        "set_pull_hosts", needs=Permission.TLS_WRITE, body=PullHostsPutSerializer, result=PullHostSerializer, many=True
    )
    def put(self, request: Request, zone_id: UUID) -> Response:
        """Hosts that are not named stay as they are."""
        zone = self.zone(zone_id)
        config = self.body()["config"]
        choices = [actions.HostChoice(each["hostname"], each.get("cert_id"), each["enabled"]) for each in config]
        results = PullHostSerializer(actions.choose_for_hosts(zone, choices, actor=self.actor), many=True).data
        for shown, choice in zip(results, choices, strict=True):
            if choice.enabled is None:
                shown.update(enabled=None, status="deleted")
        return success(results)


class PullHostView(ZoneScopedView):
    @route("get_pull_host", needs=Permission.TLS_READ, result=PullHostSerializer)
    def get(self, request: Request, zone_id: UUID, hostname: str) -> Response:
        if not (row := _hosts_of(self.zone(zone_id)).filter(host=clean_host(hostname, pointer="")).first()):
            raise NotFound("This host has no choice of its own for origin pulls.")
        return tagged(PullHostSerializer(row).data)


class PullRootView(ZoneScopedView):
    @route("get_pull_ca_root", needs=Permission.TLS_READ, result=RootSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """What an origin must trust while `tls_client_auth` is on. No other organization has certificates from it."""
        return tagged(RootSerializer(authority_for(Purpose.PULLS, self.zone(zone_id).organization_id)).data)
