from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, ordering
from selvedge.api.views import route, tagged
from selvedge.changes.kinds import find
from selvedge.dns.claiming import hidden_records
from selvedge.spectrum import actions
from selvedge.spectrum.models import Allotment, Application
from selvedge.spectrum.reach import Reach, as_warnings
from selvedge.spectrum.serializers import (
    ORDER_COLUMNS,
    AllotmentSerializer,
    SpectrumApplicationInputSerializer,
    SpectrumApplicationQuery,
    SpectrumApplicationSerializer,
    described,
)
from selvedge.zones.models import Zone
from selvedge.zones.views.base import ZoneScopedView

READ, WRITE = Permission.SPECTRUM_READ, Permission.SPECTRUM_WRITE
Body, Result = SpectrumApplicationInputSerializer, SpectrumApplicationSerializer


def _shown(zone: Zone, applications: Iterable[Application]) -> Any:
    reach = Reach(zone)
    return Result([described(each, list(reach.problems(each))) for each in applications], many=True).data


def _saved(zone: Zone, application: Application) -> Response:
    [result] = _shown(zone, [application])
    return tagged(result, messages=as_warnings([*result["problems"], *hidden_records(zone, application.name)]))


class ApplicationsView(ZoneScopedView):
    @route("list_spectrum_applications", needs=READ, query=SpectrumApplicationQuery, result=Result)
    def get(self, request: Request, zone_id: UUID) -> Response:
        zone = self.zone(zone_id)
        order = ordering(self.query, *ORDER_COLUMNS[self.query["order"]])
        page = Page(zone.spectrum_applications.order_by(*order), self.query)
        return page.respond(_shown(zone, page.rows))

    @route("create_spectrum_application", needs=WRITE, body=Body, result=Result)
    def post(self, request: Request, zone_id: UUID) -> Response:
        zone = self.zone(zone_id)
        return _saved(zone, actions.create_application(zone, self.body(), actor=self.actor))


class ApplicationView(ZoneScopedView):
    @route("get_spectrum_application", needs=READ, result=Result)
    def get(self, request: Request, zone_id: UUID, app_id: UUID) -> Response:
        zone = self.zone(zone_id)
        return tagged(_shown(zone, [find(zone.spectrum_applications.all(), app_id)])[0])

    @route("replace_spectrum_application", needs=WRITE, body=Body, result=Result)
    def put(self, request: Request, zone_id: UUID, app_id: UUID) -> Response:
        """Open connections go on, unless the change no longer allows them."""
        with self.unchanged(zone_id, app_id) as (zone, application):
            actions.replace_application(zone, application, self.body(), actor=self.actor)
        return _saved(zone, application)

    @route("delete_spectrum_application", needs=WRITE, result=IdSerializer)
    def delete(self, request: Request, zone_id: UUID, app_id: UUID) -> Response:
        with self.unchanged(zone_id, app_id) as (zone, application):
            actions.delete_application(zone, application, actor=self.actor)
        return success({"id": app_id.hex})

    @contextmanager
    def unchanged(self, zone_id: UUID, app_id: UUID) -> Iterator[tuple[Zone, Application]]:
        with self.locked_zone(zone_id) as zone:
            application = find(zone.spectrum_applications.all(), app_id)
            self.refuse_if_stale(_shown(zone, [application])[0])
            yield zone, application


class ZoneAllotmentsView(ZoneScopedView):
    @route("list_spectrum_ports", needs=READ, result=AllotmentSerializer, many=True)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """The ports that the zone's organization may use."""
        allotments = Allotment.objects.filter(organization_id=self.zone(zone_id).organization_id)
        return success(AllotmentSerializer(allotments.order_by("first_port"), many=True).data)
