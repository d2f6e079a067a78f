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
from selvedge.balancing.models import Pool
from selvedge.balancing.serializers.pools import PoolInputSerializer, PoolPatchSerializer, PoolQuery, PoolSerializer
from selvedge.changes.kinds import find
from selvedge.dns.views import ADVICE
from selvedge.organizations.models import Organization
from selvedge.organizations.views.base import OrganizationScopedView

READ, WRITE = Permission.POOLS_READ, Permission.POOLS_WRITE


class PoolsView(OrganizationScopedView):
    @route("list_pools", needs=READ, result=PoolSerializer, many=True, query=PoolQuery)
    def get(self, request: Request, account_id: UUID) -> Response:
        pools = _pools_of(self.organization(account_id)).filter(**self.query).order_by("name")
        return success(PoolSerializer(pools, many=True).data)

    @route("create_pool", needs=WRITE, body=PoolInputSerializer, result=PoolSerializer)
    def post(self, request: Request, account_id: UUID) -> Response:
        pool = Pool(organization=self.organization(account_id))
        actions.save_pool(pool, self.body(), actor=self.actor)
        return _with_advice(pool)


class PoolView(OrganizationScopedView):
    @route("get_pool", needs=READ, result=PoolSerializer)
    def get(self, request: Request, account_id: UUID, pool_id: UUID) -> Response:
        return tagged(PoolSerializer(find(_pools_of(self.organization(account_id)), pool_id)).data)

    @route("replace_pool", needs=WRITE, body=PoolInputSerializer, result=PoolSerializer)
    def put(self, request: Request, account_id: UUID, pool_id: UUID) -> Response:
        with self.unchanged(account_id, pool_id) as pool:
            actions.save_pool(pool, self.body(), actor=self.actor)
        return _with_advice(pool)

    @route("edit_pool", needs=WRITE, body=PoolPatchSerializer, result=PoolSerializer)
    def patch(self, request: Request, account_id: UUID, pool_id: UUID) -> Response:
        with self.unchanged(account_id, pool_id) as pool:
            columns = PoolInputSerializer.patched(PoolSerializer(pool).data, request.data)
            actions.save_pool(pool, columns, actor=self.actor)
        return _with_advice(pool)

    @route("delete_pool", needs=WRITE, result=IdSerializer)
    def delete(self, request: Request, account_id: UUID, pool_id: UUID) -> Response:
        with self.unchanged(account_id, pool_id) as pool:
            actions.delete(pool, actor=self.actor)
        return success({"id": pool_id.hex})

    @contextmanager
    def unchanged(self, account_id: UUID, pool_id: UUID) -> Iterator[Pool]:
        with self.locked_organization(account_id) as organization:
            pool = find(_pools_of(organization), pool_id)
            self.refuse_if_stale(PoolSerializer(pool).data)
            yield pool


def _pools_of(organization: Organization) -> QuerySet[Pool]:
    return Pool.objects.filter(organization=organization)


def _with_advice(pool: Pool) -> Response:
    messages = [{"code": ADVICE, "message": text} for text in advice.about_pool(pool)]
    return tagged(PoolSerializer(pool).data, messages=messages)
