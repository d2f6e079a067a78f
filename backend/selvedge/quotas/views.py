from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.views import route, tagged
from selvedge.changes.recording import changing
from selvedge.changes.scopes import PLATFORM, Scoped
from selvedge.organizations.actions import find_organization
from selvedge.organizations.views.base import OrganizationScopedView
from selvedge.quotas.actions import quotas_set_for, set_quotas, usage_of
from selvedge.quotas.resources import RESOURCES
from selvedge.quotas.serializers import QuotasInputSerializer, QuotasSerializer, QuotaUsageSerializer

OPERATE = Permission.OPERATE


def _shown(owner: Scoped) -> Any:
    return QuotasSerializer({"limits": quotas_set_for(owner), "resources": RESOURCES.values()}).data


class QuotasView(AuthenticatedView):
    def replace(self, owner: Scoped) -> Response:
        with changing(owner, actor=self.actor):
            self.refuse_if_stale(_shown(owner))
            set_quotas(owner, self.body()["limits"], actor=self.actor)
        return tagged(_shown(owner))


class DefaultQuotasView(QuotasView):
    @route("get_default_quotas", needs=OPERATE, result=QuotasSerializer)
    def get(self, request: Request) -> Response:
        return tagged(_shown(PLATFORM))

    @route("replace_default_quotas", needs=OPERATE, body=QuotasInputSerializer, result=QuotasSerializer)
    def put(self, request: Request) -> Response:
        return self.replace(PLATFORM)


class HostedQuotasView(QuotasView):
    @route("get_hosted_quotas", needs=OPERATE, result=QuotasSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        """Those in which the organization differs from the defaults."""
        return tagged(_shown(find_organization(account_id)))

    @route("replace_hosted_quotas", needs=OPERATE, body=QuotasInputSerializer, result=QuotasSerializer)
    def put(self, request: Request, account_id: UUID) -> Response:
        return self.replace(find_organization(account_id))


class HostedUsageView(AuthenticatedView):
    @route("list_hosted_usage", needs=OPERATE, result=QuotaUsageSerializer, many=True)
    def get(self, request: Request, account_id: UUID) -> Response:
        return success(QuotaUsageSerializer(usage_of(find_organization(account_id)), many=True).data)


class UsageView(OrganizationScopedView):
    @route("list_usage", needs=Permission.ORGANIZATION_READ, result=QuotaUsageSerializer, many=True)
    def get(self, request: Request, account_id: UUID) -> Response:
        """What the account and its zones have, and how much the operator allows."""
        return success(QuotaUsageSerializer(usage_of(self.organization(account_id)), many=True).data)
