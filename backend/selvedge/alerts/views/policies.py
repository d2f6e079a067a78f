from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.alerts import actions
from selvedge.alerts.catalog import ABOUT
from selvedge.alerts.models import AlertPolicy
from selvedge.alerts.serializers import (
    AlertDeliverySerializer,
    AlertPolicyInputSerializer,
    AlertPolicyPatchSerializer,
    AlertPolicySerializer,
    AvailableAlertsSerializer,
)
from selvedge.alerts.trials import try_policy
from selvedge.api.envelope import success
from selvedge.api.fields import IdSerializer
from selvedge.api.views import route, tagged
from selvedge.changes.kinds import find
from selvedge.organizations.models import Organization
from selvedge.organizations.views.base import OrganizationScopedView

READ, WRITE = Permission.ALERTS_READ, Permission.ALERTS_WRITE


class AvailableAlertsView(OrganizationScopedView):
    @route("list_alert_types", needs=READ, result=AvailableAlertsSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        self.organization(account_id)
        products = defaultdict(list)
        for alert_type, about in ABOUT.items():
            products[about.product].append({"type": alert_type, **about._asdict()})
        return tagged(AvailableAlertsSerializer(products).data)


class PoliciesView(OrganizationScopedView):
    @route("list_alert_policies", needs=READ, result=AlertPolicySerializer, many=True)
    def get(self, request: Request, account_id: UUID) -> Response:
        policies = _policies_of(self.organization(account_id)).order_by("created_on", "id")
        return success(AlertPolicySerializer(policies, many=True).data)

    @route("create_alert_policy", needs=WRITE, body=AlertPolicyInputSerializer, result=AlertPolicySerializer)
    def post(self, request: Request, account_id: UUID) -> Response:
        policy = AlertPolicy(organization=self.organization(account_id))
        actions.save_policy(policy, self.body(), actor=self.actor)
        return tagged(AlertPolicySerializer(policy).data)


class PolicyView(OrganizationScopedView):
    @route("get_alert_policy", needs=READ, result=AlertPolicySerializer)
    def get(self, request: Request, account_id: UUID, policy_id: UUID) -> Response:
        return tagged(AlertPolicySerializer(find(_policies_of(self.organization(account_id)), policy_id)).data)

    @route("edit_alert_policy", needs=WRITE, body=AlertPolicyPatchSerializer, result=AlertPolicySerializer)
    def put(self, request: Request, account_id: UUID, policy_id: UUID) -> Response:
        """As at Cloudflare, a field that is left out stays as it is."""
        with self.unchanged(account_id, policy_id) as policy:
            actions.save_policy(policy, AlertPolicyInputSerializer.patched(policy, request.data), actor=self.actor)
        return tagged(AlertPolicySerializer(policy).data)

    @route("delete_alert_policy", needs=WRITE, result=IdSerializer)
    def delete(self, request: Request, account_id: UUID, policy_id: UUID) -> Response:
        with self.unchanged(account_id, policy_id) as policy:
            actions.delete_policy(policy, actor=self.actor)
        return success({"id": policy_id.hex})

    @contextmanager
    def unchanged(self, account_id: UUID, policy_id: UUID) -> Iterator[AlertPolicy]:
        with self.locked_organization(account_id) as organization:
            policy = find(_policies_of(organization), policy_id)
            self.refuse_if_stale(AlertPolicySerializer(policy).data)
            yield policy


class PolicyTestView(OrganizationScopedView):
    @route("test_alert_policy", needs=WRITE, result=AlertDeliverySerializer, many=True)
    def post(self, request: Request, account_id: UUID, policy_id: UUID) -> Response:
        queued = try_policy(find(_policies_of(self.organization(account_id)), policy_id))
        return success(AlertDeliverySerializer(queued, many=True).data)


def _policies_of(organization: Organization) -> QuerySet[AlertPolicy]:
    return AlertPolicy.objects.filter(organization=organization)
