from collections.abc import Sequence
from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import lacking
from selvedge.api.envelope import success
from selvedge.api.errors import Invalid
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page
from selvedge.api.views import route, tagged
from selvedge.organizations.models import Organization
from selvedge.zones import actions
from selvedge.zones.filters import ZoneQuery, filter_zones
from selvedge.zones.models import Zone, ZoneType
from selvedge.zones.serializers import (
    NewZoneSerializer,
    ZonePatchSerializer,
    ZoneSerializer,
)
from selvedge.zones.settings import DEVELOPMENT_MODE, times_remaining
from selvedge.zones.views.base import ZoneScopedView


class ZoneResultView(ZoneScopedView):
    def results(self, zones: Sequence[Zone]) -> Any:
        context = {"rights": self.rights, "development_modes": times_remaining(zones, DEVELOPMENT_MODE)}
        return ZoneSerializer(zones, many=True, context=context).data

    def result(self, zone: Zone) -> Any:
        return self.results([zone])[0]


class ZonesView(ZoneResultView):
    @route("list_zones", needs=Permission.ZONE_READ, query=ZoneQuery, result=ZoneSerializer)
    def get(self, request: Request) -> Response:
        page = Page(filter_zones(self.permitted_zones().select_related("organization"), self.query), self.query)
        return page.respond(self.results(page.rows))

    @route("create_zone", needs=Permission.ZONE_WRITE, body=NewZoneSerializer, result=ZoneSerializer)
    def post(self, request: Request) -> Response:
        body = self.body()
        account_id = body.get("account", {}).get("id")
        organization = self.organization(account_id) if account_id else self.only_organization()
        zone = actions.create_zone(organization, body["name"], body.get("type", ZoneType.FULL.value), actor=self.actor)
        return tagged(self.result(zone))

    def only_organization(self) -> Organization:
        candidates = list(self.permitted_organizations()[:2])
        if not candidates:
            raise lacking(self.permission)
        if len(candidates) > 1:
            raise Invalid("You can add zones to several accounts. Name one in account.id.", pointer="/account")
        return candidates[0]


class ZoneView(ZoneResultView):
    @route("get_zone", needs=Permission.ZONE_READ, result=ZoneSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        return tagged(self.result(self.zone(zone_id)))

    @route("edit_zone", needs=Permission.ZONE_WRITE, body=ZonePatchSerializer, result=ZoneSerializer)
    def patch(self, request: Request, zone_id: UUID) -> Response:
        with self.locked_zone(zone_id) as zone:
            self.refuse_if_stale(self.result(zone))
            body = self.body()
            if body.get("awaits_certificate") and not zone.awaits_certificate:
                raise Invalid(
                    "Only a zone that is moving here awaits a certificate. To answer with the origins, pause it.",
                    pointer="/awaits_certificate",
                )
            actions.set_paused(zone, body.get("paused", zone.paused), actor=self.actor)
            actions.set_type(zone, body.get("type", zone.type), actor=self.actor)
            if body.get("awaits_certificate") is False:
                actions.stop_awaiting_certificate(zone, actor=self.actor)
        return tagged(self.result(zone))

    @route("delete_zone", needs=Permission.ZONE_WRITE, result=IdSerializer, sensitive=True)
    def delete(self, request: Request, zone_id: UUID) -> Response:
        with self.locked_zone(zone_id) as zone:
            self.refuse_if_stale(self.result(zone))
            actions.delete_zone(zone, actor=self.actor)
        return success(IdSerializer(zone).data)


class ActivationCheckView(ZoneScopedView):
    @route("check_zone", needs=Permission.ZONE_WRITE, result=IdSerializer)
    def put(self, request: Request, zone_id: UUID) -> Response:
        """Looks for the delegation and the TXT record within seconds. The zone's `last_check` gives the outcome."""
        zone = self.zone(zone_id)
        actions.request_check(zone)
        return success(IdSerializer(zone).data)
