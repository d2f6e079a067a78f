from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.errors import NotFound
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, PagedQuery
from selvedge.api.views import route
from selvedge.zones import actions
from selvedge.zones.serializers import (
    GrantSerializer,
    NewGrantSerializer,
)
from selvedge.zones.views.base import ZoneScopedView


class GrantsView(ZoneScopedView):
    @route("list_grants", needs=Permission.ZONE_READ, query=PagedQuery, result=GrantSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        page = Page(self.zone(zone_id).grants.order_by("name", "pk"), self.query)
        return page.respond(GrantSerializer(page.rows, many=True).data)

    @route("create_grant", needs=Permission.ZONE_WRITE, body=NewGrantSerializer, result=GrantSerializer, sensitive=True)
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
