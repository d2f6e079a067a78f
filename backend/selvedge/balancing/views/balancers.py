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


class BalancersView(ZoneScopedView):
    @route("list_load_balancers", needs=READ, result=LoadBalancerSerializer, many=True)
    def get(self, request: Request, zone_id: UUID) -> Response:
        return success(LoadBalancerSerializer(_balancers_of(self.zone(zone_id)).order_by("name"), many=True).data)

    @route("create_load_balancer", needs=WRITE, body=LoadBalancerInputSerializer, result=LoadBalancerSerializer)
    def post(self, request: Request, zone_id: UUID) -> Response:
        balancer = Balancer(zone=self.zone(zone_id))
        actions.save_balancer(balancer, self.body(), actor=self.actor)
        return _with_advice(balancer)


class BalancerView(ZoneScopedView):
    @route("get_load_balancer", needs=READ, result=LoadBalancerSerializer)
    def get(self, request: Request, zone_id: UUID, balancer_id: UUID) -> Response:
        return tagged(LoadBalancerSerializer(find(_balancers_of(self.zone(zone_id)), balancer_id)).data)

    @route("replace_load_balancer", needs=WRITE, body=LoadBalancerInputSerializer, result=LoadBalancerSerializer)
    def put(self, request: Request, zone_id: UUID, balancer_id: UUID) -> Response:
        with self.unchanged(zone_id, balancer_id) as balancer:
            actions.save_balancer(balancer, self.body(), actor=self.actor)
        return _with_advice(balancer)

    @route("edit_load_balancer", needs=WRITE, body=LoadBalancerPatchSerializer, result=LoadBalancerSerializer)
    def patch(self, request: Request, zone_id: UUID, balancer_id: UUID) -> Response:
        with self.unchanged(zone_id, balancer_id) as balancer:
            columns = LoadBalancerInputSerializer.patched(LoadBalancerSerializer(balancer).data, request.data)
            actions.save_balancer(balancer, columns, actor=self.actor)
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
