from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import GROUPS, Permission
from selvedge.api.envelope import success
from selvedge.api.errors import Forbidden
from selvedge.api.fields import IdSerializer
from selvedge.api.views import route, tagged
from selvedge.balancing import actions, advice
from selvedge.balancing.models import Balancer
from selvedge.balancing.serializers.balancers import (
    LoadBalancerInputSerializer,
    LoadBalancerPatchSerializer,
    LoadBalancerSerializer,
)
from selvedge.changes.kinds import find
from selvedge.dns.views import ADVICE
from selvedge.zones.models import Zone
from selvedge.zones.views.base import ZoneScopedView

READ, WRITE = Permission.BALANCERS_READ, Permission.BALANCERS_WRITE


class _SavingView(ZoneScopedView):
    def save(self, balancer: Balancer, columns: actions.Columns) -> None:
        """Pools serve the whole organization. Whoever may not read them has only those that the zone already uses."""
        zone = balancer.zone
        if not self.rights.holds(Permission.POOLS_READ, zone.organization_id):
            used = {pool_id for each in _balancers_of(zone) for pool_id in each.pool_ids}
            if Balancer(**columns).pool_ids - used:
                raise Forbidden(
                    f"Giving {zone.name} a pool that it does not use yet needs the permission"
                    f" {GROUPS[Permission.POOLS_READ].name}."
                )
        actions.save_balancer(balancer, columns, actor=self.actor)


class BalancersView(_SavingView):
    @route("list_load_balancers", needs=READ, result=LoadBalancerSerializer, many=True)
    def get(self, request: Request, zone_id: UUID) -> Response:
        return success(LoadBalancerSerializer(_balancers_of(self.zone(zone_id)).order_by("name"), many=True).data)

    @route("create_load_balancer", needs=WRITE, body=LoadBalancerInputSerializer, result=LoadBalancerSerializer)
    def post(self, request: Request, zone_id: UUID) -> Response:
        with self.locked_zone(zone_id) as zone:
            balancer = Balancer(zone=zone)
            self.save(balancer, self.body())
        return _with_advice(balancer)


class BalancerView(_SavingView):
    @route("get_load_balancer", needs=READ, result=LoadBalancerSerializer)
    def get(self, request: Request, zone_id: UUID, balancer_id: UUID) -> Response:
        return tagged(LoadBalancerSerializer(find(_balancers_of(self.zone(zone_id)), balancer_id)).data)

    @route("replace_load_balancer", needs=WRITE, body=LoadBalancerInputSerializer, result=LoadBalancerSerializer)
    def put(self, request: Request, zone_id: UUID, balancer_id: UUID) -> Response:
        with self.unchanged(zone_id, balancer_id) as balancer:
            self.save(balancer, self.body())
        return _with_advice(balancer)

    @route("edit_load_balancer", needs=WRITE, body=LoadBalancerPatchSerializer, result=LoadBalancerSerializer)
    def patch(self, request: Request, zone_id: UUID, balancer_id: UUID) -> Response:
        with self.unchanged(zone_id, balancer_id) as balancer:
            columns = LoadBalancerInputSerializer.patched(LoadBalancerSerializer(balancer).data, request.data)
            self.save(balancer, columns)
        return _with_advice(balancer)

    @route("delete_load_balancer", needs=WRITE, result=IdSerializer)
    def delete(self, request: Request, zone_id: UUID, balancer_id: UUID) -> Response:
        with self.unchanged(zone_id, balancer_id) as balancer:
            actions.delete(balancer, actor=self.actor)
        return success({"id": balancer_id.hex})

    @contextmanager
    def unchanged(self, zone_id: UUID, balancer_id: UUID) -> Iterator[Balancer]:
        with self.locked_zone(zone_id) as zone:
            balancer = find(_balancers_of(zone), balancer_id)
            self.refuse_if_stale(LoadBalancerSerializer(balancer).data)
            yield balancer


def _balancers_of(zone: Zone) -> QuerySet[Balancer]:
    return Balancer.objects.filter(zone=zone).select_related("zone")


def _with_advice(balancer: Balancer) -> Response:
    messages = [{"code": ADVICE, "message": text} for text in advice.about_balancer(balancer)]
    return tagged(LoadBalancerSerializer(balancer).data, messages=messages)
