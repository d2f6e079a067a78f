from collections.abc import Iterable
from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, PagedQuery
from selvedge.api.views import route
from selvedge.changes.kinds import find
from selvedge.contract import edge_pb2
from selvedge.fleet.models import Edge, EdgeGroup
from selvedge.rollouts.actions.switches import switch_off, switch_on
from selvedge.rollouts.models import OffSwitch
from selvedge.rollouts.modules import MODULES
from selvedge.rollouts.serializers import EdgeModuleSerializer, OffSwitchInputSerializer, OffSwitchSerializer

OPERATE = Permission.OPERATE


def _shown(switches: Iterable[OffSwitch]) -> Any:
    older = Edge.objects.filter(newest_entry_kind__lt=edge_pb2.SWITCHES).order_by("name")
    rows = [
        {
            **vars(switch),
            "group": switch.group,
            "ignored_by": [edge.name for edge in older if switch.group_id in (None, edge.group_id)],
        }
        for switch in switches
    ]
    return OffSwitchSerializer(rows, many=True).data


class ModulesView(AuthenticatedView):
    @route("list_edge_modules", needs=OPERATE, result=EdgeModuleSerializer, many=True)
    def get(self, request: Request) -> Response:
        return success(EdgeModuleSerializer(MODULES.values(), many=True).data)


class SwitchesView(AuthenticatedView):
    @route("list_off_switches", needs=OPERATE, query=PagedQuery, result=OffSwitchSerializer)
    def get(self, request: Request) -> Response:
        """The modules that are off, and where."""
        page = Page(OffSwitch.objects.select_related("group").order_by("created_on", "pk"), self.query)
        return page.respond(_shown(page.rows))

    @route("switch_module_off", needs=OPERATE, body=OffSwitchInputSerializer, result=OffSwitchSerializer)
    def post(self, request: Request) -> Response:
        given = self.body()
        group = find(EdgeGroup.objects.all(), given["group_id"]) if "group_id" in given else None
        module = MODULES[given["module"]]
        switch = switch_off(
            module, group, given["comment"], accepts_exposure=given["accept_exposure"], actor=self.actor
        )
        return success(_shown([switch])[0])


class SwitchView(AuthenticatedView):
    @route("switch_module_on", needs=OPERATE, result=IdSerializer)
    def delete(self, request: Request, switch_id: UUID) -> Response:
        switch_on(find(OffSwitch.objects.all(), switch_id), actor=self.actor)
        return success({"id": switch_id.hex})
