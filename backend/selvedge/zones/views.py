from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import lacking
from selvedge.api.envelope import success
from selvedge.api.errors import Invalid, NotFound
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, PagedQuery
from selvedge.api.views import route, tagged
from selvedge.changes.recording import changing
from selvedge.organizations.authorization import permissions_on_zones, restrict
from selvedge.organizations.models import Organization
from selvedge.organizations.views import OrganizationScopedView
from selvedge.zones import actions
from selvedge.zones.filters import ZoneQuery, filter_zones
from selvedge.zones.models import Zone
from selvedge.zones.serializers import (
    GrantSerializer,
    NewGrantSerializer,
    NewZoneSerializer,
    ZonePatchSerializer,
    ZoneSerializer,
)


class ZoneScopedView(OrganizationScopedView):
    def permitted_zones(self) -> QuerySet[Zone]:
        return restrict(Zone.objects.all(), self.actor, self.permission)

    def zone(self, zone_id: UUID) -> Zone:
        """The zone, if the caller holds the route's permission on it. One that they cannot see does not exist."""
        if zone := self.permitted_zones().filter(id=zone_id).first():
            return zone
        if restrict(Zone.objects.filter(id=zone_id), self.actor, Permission.ZONE_READ).exists():
            raise lacking(self.permission)
        raise NotFound("There is no such zone.")

    @contextmanager
    def locked_zone(self, zone_id: UUID) -> Iterator[Zone]:
        """For a write that depends on what it reads first, as with `If-Match`. Actions in the block join one change."""
        zone = self.zone(zone_id)
        with changing(zone, actor=self.actor):
            yield zone


class ZoneResultView(ZoneScopedView):
    def results(self, zones: Sequence[Zone]) -> Any:
        permissions = permissions_on_zones(self.actor, [zone.scope for zone in zones])
        return ZoneSerializer(zones, many=True, context={"permissions": permissions}).data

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
        return tagged(self.result(actions.create_zone(organization, body["name"], actor=self.actor)))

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
            actions.set_paused(zone, self.body().get("paused", zone.paused), actor=self.actor)
        return tagged(self.result(zone))

    @route("delete_zone", needs=Permission.ZONE_WRITE, result=IdSerializer)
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


class GrantsView(ZoneScopedView):
    @route("list_grants", needs=Permission.ZONE_READ, query=PagedQuery, result=GrantSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        page = Page(self.zone(zone_id).grants.order_by("name", "pk"), self.query)
        return page.respond(GrantSerializer(page.rows, many=True).data)

    @route("create_grant", needs=Permission.ZONE_WRITE, body=NewGrantSerializer, result=GrantSerializer)
    def post(self, request: Request, zone_id: UUID) -> Response:
        """Lets another account prove a name at, above or below this zone."""
        zone, body = self.zone(zone_id), self.body()
        grant = actions.create_grant(zone, body["name"], body["account"]["id"], actor=self.actor)
        return success(GrantSerializer(grant).data)


class GrantView(ZoneScopedView):
    @route("delete_grant", needs=Permission.ZONE_WRITE, result=IdSerializer)
    def delete(self, request: Request, zone_id: UUID, grant_id: UUID) -> Response:
        if not (grant := self.zone(zone_id).grants.filter(id=grant_id).first()):
            raise NotFound("There is no such grant.")
        actions.delete_grant(grant, actor=self.actor)
        return success(IdSerializer(grant).data)
