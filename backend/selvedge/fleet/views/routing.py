"""How visitors are led to edges: groups, addresses and draining."""

from uuid import UUID

from django.db.models import Prefetch
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, PagedQuery
from selvedge.api.views import route, tagged
from selvedge.changes.kinds import find
from selvedge.changes.recording import changing
from selvedge.changes.scopes import PLATFORM
from selvedge.fleet import actions
from selvedge.fleet.models import Edge, EdgeGroup
from selvedge.fleet.serializers import (
    EdgeGroupInputSerializer,
    EdgeGroupSerializer,
    EdgeRoutingInputSerializer,
    EdgeRoutingSerializer,
)

OPERATE = Permission.OPERATE
GROUPS = EdgeGroup.objects.prefetch_related(Prefetch("edges", Edge.objects.order_by("name"))).order_by("name")


class GroupsView(AuthenticatedView):
    @route("list_edge_groups", needs=OPERATE, query=PagedQuery, result=EdgeGroupSerializer)
    def get(self, request: Request) -> Response:
        page = Page(GROUPS.all(), self.query)
        return page.respond(EdgeGroupSerializer(page.rows, many=True).data)

    @route("create_edge_group", needs=OPERATE, body=EdgeGroupInputSerializer, result=EdgeGroupSerializer)
    def post(self, request: Request) -> Response:
        return tagged(EdgeGroupSerializer(actions.create_group(**self.body(), actor=self.actor)).data)


class GroupView(AuthenticatedView):
    @route("get_edge_group", needs=OPERATE, result=EdgeGroupSerializer)
    def get(self, request: Request, group_id: UUID) -> Response:
        return tagged(EdgeGroupSerializer(find(GROUPS, group_id)).data)

    @route("replace_edge_group", needs=OPERATE, body=EdgeGroupInputSerializer, result=EdgeGroupSerializer)
    def put(self, request: Request, group_id: UUID) -> Response:
        with changing(PLATFORM, actor=self.actor):
            group = self._unchanged(group_id)
            actions.edit_group(group, **self.body(), actor=self.actor)
        return tagged(EdgeGroupSerializer(group).data)

    @route("delete_edge_group", needs=OPERATE, result=IdSerializer)
    def delete(self, request: Request, group_id: UUID) -> Response:
        """It must have no edges."""
        with changing(PLATFORM, actor=self.actor):
            group = self._unchanged(group_id)
            actions.delete_group(group, actor=self.actor)
        return success(IdSerializer(group).data)

    def _unchanged(self, group_id: UUID) -> EdgeGroup:
        group = find(GROUPS, group_id)
        self.refuse_if_stale(EdgeGroupSerializer(group).data)
        return group


class EdgeRoutingView(AuthenticatedView):
    @route("get_edge_routing", needs=OPERATE, result=EdgeRoutingSerializer)
    def get(self, request: Request, edge_id: UUID) -> Response:
        return tagged(EdgeRoutingSerializer(find(Edge.objects.all(), edge_id)).data)

    @route("edit_edge_routing", needs=OPERATE, body=EdgeRoutingInputSerializer, result=EdgeRoutingSerializer)
    def patch(self, request: Request, edge_id: UUID) -> Response:
        """Drains or resumes the edge, moves it to a group, or changes its addresses."""
        with changing(PLATFORM, actor=self.actor):
            edge = find(Edge.objects.all(), edge_id)
            self.refuse_if_stale(EdgeRoutingSerializer(edge).data)
            wanted = self.body()
            if "group_id" in wanted:
                group = find(EdgeGroup.objects.all(), wanted["group_id"]) if wanted["group_id"] else None
                actions.set_group_of(edge, group, actor=self.actor)
            if "public_addresses" in wanted:
                edge = actions.set_edge(edge.name, edge.control_address, wanted["public_addresses"], actor=self.actor)
            if "probe_address" in wanted:
                actions.set_probe_address(edge, wanted["probe_address"], actor=self.actor)
            if "drained" in wanted:
                actions.set_drained(edge, wanted["drained"], actor=self.actor)
        return tagged(EdgeRoutingSerializer(edge).data)
