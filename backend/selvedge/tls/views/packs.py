from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.errors import NotFound
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page
from selvedge.api.views import route, tagged
from selvedge.tls.actions import packs as actions
from selvedge.tls.dcv import dcv_target, dcv_uuid
from selvedge.tls.models import CertificatePack
from selvedge.tls.pack_status import PackStatus, pack_status, packs_of
from selvedge.tls.serializers.packs import (
    DcvSerializer,
    PackOrderSerializer,
    PackPatchSerializer,
    PackQuery,
    PackSerializer,
    UniversalSettingsSerializer,
)
from selvedge.tls.settings import UNIVERSAL_SSL
from selvedge.zones.models import Zone
from selvedge.zones.settings import read_setting
from selvedge.zones.views.base import ZoneScopedView


def _find_pack(zone: Zone, pack_id: UUID) -> CertificatePack:
    if pack := packs_of(zone).filter(id=pack_id).first():
        return pack
    raise NotFound("There is no such certificate pack.")


def _universal_settings(zone: Zone) -> dict[str, bool]:
    return {"enabled": read_setting(zone, UNIVERSAL_SSL)}


class UniversalSettingsView(ZoneScopedView):
    @route("get_universal_ssl", needs=Permission.TLS_READ, result=UniversalSettingsSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        return tagged(_universal_settings(self.zone(zone_id)))

    @route(
        "edit_universal_ssl",
        needs=Permission.TLS_WRITE,
        body=UniversalSettingsSerializer,
        result=UniversalSettingsSerializer,
    )
    def patch(self, request: Request, zone_id: UUID) -> Response:
        """Turning it off withdraws the universal certificates at once."""
        with self.locked_zone(zone_id) as zone:
            self.refuse_if_stale(_universal_settings(zone))
            actions.set_universal_ssl(zone, self.body()["enabled"], actor=self.actor)
            return tagged(_universal_settings(zone))


class PacksView(ZoneScopedView):
    @route("list_certificate_packs", needs=Permission.TLS_READ, query=PackQuery, result=PackSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        packs = packs_of(self.zone(zone_id))
        wanted = packs if "status" in self.query else [pack for pack in packs if pack_status(pack) == PackStatus.ACTIVE]
        page = Page(wanted, self.query)
        return page.respond(PackSerializer(page.rows, many=True).data)


class PackOrderView(ZoneScopedView):
    @route("order_certificate_pack", needs=Permission.TLS_WRITE, body=PackOrderSerializer, result=PackSerializer)
    def post(self, request: Request, zone_id: UUID) -> Response:
        zone, body = self.zone(zone_id), self.body()
        pack = actions.order_pack(zone, body["hosts"], body["validation_method"], actor=self.actor)
        return tagged(PackSerializer(pack).data)


class PackView(ZoneScopedView):
    @route("get_certificate_pack", needs=Permission.TLS_READ, result=PackSerializer)
    def get(self, request: Request, zone_id: UUID, pack_id: UUID) -> Response:
        return tagged(PackSerializer(_find_pack(self.zone(zone_id), pack_id)).data)

    @route("retry_certificate_pack", needs=Permission.TLS_WRITE, body=PackPatchSerializer, result=PackSerializer)
    def patch(self, request: Request, zone_id: UUID, pack_id: UUID) -> Response:
        """Tries again now whatever has failed in the zone, unless the certificate authority has asked us to wait."""
        result = PackSerializer(_find_pack(self.zone(zone_id), pack_id)).data
        self.body()
        self.refuse_if_stale(result)
        actions.request_review(zone_id, retries=True)
        return tagged(result)

    @route("delete_certificate_pack", needs=Permission.TLS_WRITE, result=IdSerializer)
    def delete(self, request: Request, zone_id: UUID, pack_id: UUID) -> Response:
        with self.locked_zone(zone_id) as zone:
            pack = _find_pack(zone, pack_id)
            self.refuse_if_stale(PackSerializer(pack).data)
            actions.delete_pack(pack, actor=self.actor)
        return success(IdSerializer(pack).data)


class DcvView(ZoneScopedView):
    @route("get_dcv_delegation", needs=Permission.TLS_READ, result=DcvSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        zone = self.zone(zone_id)
        return success(DcvSerializer({"uuid": dcv_uuid(zone), "cname_target": dcv_target(zone)}).data)
