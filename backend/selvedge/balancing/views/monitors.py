from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.fields import IdSerializer
from selvedge.api.views import route, tagged
from selvedge.balancing import actions
from selvedge.balancing.models import Monitor
from selvedge.balancing.serializers.monitors import MonitorInputSerializer, MonitorPatchSerializer, MonitorSerializer
from selvedge.changes.kinds import find
from selvedge.organizations.models import Organization
from selvedge.organizations.views.base import OrganizationScopedView

READ, WRITE = Permission.POOLS_READ, Permission.POOLS_WRITE


class MonitorsView(OrganizationScopedView):
    @route("list_monitors", needs=READ, result=MonitorSerializer, many=True)
    def get(self, request: Request, account_id: UUID) -> Response:
        monitors = _monitors_of(self.organization(account_id)).order_by("created_on", "id")
        return success(MonitorSerializer(monitors, many=True).data)

    @route("create_monitor", needs=WRITE, body=MonitorInputSerializer, result=MonitorSerializer)
    def post(self, request: Request, account_id: UUID) -> Response:
        monitor = Monitor(organization=self.organization(account_id))
        actions.save_monitor(monitor, self.body(), actor=self.actor)
        return tagged(MonitorSerializer(monitor).data)


class MonitorView(OrganizationScopedView):
    @route("get_monitor", needs=READ, result=MonitorSerializer)
    def get(self, request: Request, account_id: UUID, monitor_id: UUID) -> Response:
        return tagged(MonitorSerializer(find(_monitors_of(self.organization(account_id)), monitor_id)).data)

    @route("replace_monitor", needs=WRITE, body=MonitorInputSerializer, result=MonitorSerializer)
    def put(self, request: Request, account_id: UUID, monitor_id: UUID) -> Response:
        with self.unchanged(account_id, monitor_id) as monitor:
            actions.save_monitor(monitor, self.body(), actor=self.actor)
        return tagged(MonitorSerializer(monitor).data)

    @route("edit_monitor", needs=WRITE, body=MonitorPatchSerializer, result=MonitorSerializer)
    def patch(self, request: Request, account_id: UUID, monitor_id: UUID) -> Response:
        with self.unchanged(account_id, monitor_id) as monitor:
            columns = MonitorInputSerializer.patched(MonitorSerializer(monitor).data, request.data)
            actions.save_monitor(monitor, columns, actor=self.actor)
        return tagged(MonitorSerializer(monitor).data)

    @route("delete_monitor", needs=WRITE, result=IdSerializer)
    def delete(self, request: Request, account_id: UUID, monitor_id: UUID) -> Response:
        with self.unchanged(account_id, monitor_id) as monitor:
            actions.delete(monitor, actor=self.actor)
        return success({"id": monitor_id.hex})

    @contextmanager
    def unchanged(self, account_id: UUID, monitor_id: UUID) -> Iterator[Monitor]:
        with self.locked_organization(account_id) as organization:
            monitor = find(_monitors_of(organization), monitor_id)
            self.refuse_if_stale(MonitorSerializer(monitor).data)
            yield monitor


def _monitors_of(organization: Organization) -> QuerySet[Monitor]:
    return Monitor.objects.filter(organization=organization)
