"""How each edge is doing. Its routing is in `fleet`, and joining and revoking are in `joining`."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import Count, Max
from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.queries import Page, PagedQuery
from selvedge.api.views import route
from selvedge.changes.kinds import find
from selvedge.fleet.lag import lags, refusals
from selvedge.fleet.models import Edge
from selvedge.operators.edge_serializers import EdgeCrashSerializer, EdgeRefusalSerializer, EdgeSerializer
from selvedge.organizations.models import Organization
from selvedge.vitals.models import Crash
from selvedge.vitals.periods import STALE_AFTER
from selvedge.zones.models import Zone

OPERATE = Permission.OPERATE
EDGES = Edge.objects.select_related("group", "vitals").order_by("name")


def _shown(edges: Sequence[Edge]) -> Any:
    behind, fresh_from = lags(), timezone.now() - STALE_AFTER
    refused = dict(refusals().filter(edge__in=edges).values_list("edge_id").annotate(Count("scope_id")))
    crashed = dict(Crash.objects.filter(edge__in=edges).values_list("edge_id").annotate(Max("last_on")))
    for edge in edges:
        vars(edge).update(
            vitals_are_fresh=hasattr(edge, "vitals") and edge.vitals.taken_on > fresh_from,
            lag=behind.get(edge.id),
            refusal_count=refused.get(edge.id, 0),
            last_crash_on=crashed.get(edge.id),
        )
    return EdgeSerializer(edges, many=True).data


class EdgesView(AuthenticatedView):
    @route("list_edges", needs=OPERATE, query=PagedQuery, result=EdgeSerializer)
    def get(self, request: Request) -> Response:
        page = Page(EDGES.all(), self.query)
        return page.respond(_shown(page.rows))


class EdgeView(AuthenticatedView):
    @route("get_edge", needs=OPERATE, result=EdgeSerializer)
    def get(self, request: Request, edge_id: UUID) -> Response:
        return success(_shown([find(EDGES, edge_id)])[0])


class EdgeRefusalsView(AuthenticatedView):
    @route("list_edge_refusals", needs=OPERATE, query=PagedQuery, result=EdgeRefusalSerializer)
    def get(self, request: Request, edge_id: UUID) -> Response:
        """The versions that it refused, and that no later one has put right. It serves the last good ones."""
        rows = refusals().filter(edge=find(EDGES, edge_id)).select_related("scope")
        page = Page(rows.order_by("scope_id"), self.query)
        ids = [row.scope_id for row in page.rows]
        zones, organizations = Zone.objects.filter(id__in=ids), Organization.objects.filter(id__in=ids)
        names = dict(zones.values_list("id", "name").union(organizations.values_list("id", "name")))
        for row in page.rows:
            vars(row).update(name=names.get(row.scope_id, ""))
        return page.respond(EdgeRefusalSerializer(page.rows, many=True).data)


class EdgeCrashesView(AuthenticatedView):
    @route("list_edge_crashes", needs=OPERATE, query=PagedQuery, result=EdgeCrashSerializer)
    def get(self, request: Request, edge_id: UUID) -> Response:
        """The latest first."""
        page = Page(find(EDGES, edge_id).crashes.order_by("-last_on", "pk"), self.query)
        return page.respond(EdgeCrashSerializer(page.rows, many=True).data)
