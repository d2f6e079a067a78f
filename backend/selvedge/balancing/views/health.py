from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.views import route
from selvedge.balancing.health import by_edge, health_of
from selvedge.balancing.models import Pool
from selvedge.balancing.serializers.health import PoolHealthSerializer, PoolStatusSerializer
from selvedge.changes.kinds import find
from selvedge.organizations.views.base import OrganizationScopedView


class HealthView(OrganizationScopedView):
    @route("list_pool_health", needs=Permission.POOLS_READ, result=PoolStatusSerializer, many=True)
    def get(self, request: Request, account_id: UUID) -> Response:
        """Every pool and origin, as each connected edge sees it."""
        pools = Pool.objects.filter(organization=self.organization(account_id)).order_by("name")
        return success(PoolStatusSerializer(health_of(list(pools)), many=True).data)


class PoolHealthView(OrganizationScopedView):
    @route("get_pool_health", needs=Permission.POOLS_READ, result=PoolHealthSerializer)
    def get(self, request: Request, account_id: UUID, pool_id: UUID) -> Response:
        (status,) = health_of([find(Pool.objects.filter(organization=self.organization(account_id)), pool_id)])
        return success(PoolHealthSerializer({"pool_id": pool_id, "pop_health": by_edge(status)}).data)
