from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import Max, Q
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.queries import Page
from selvedge.api.views import route
from selvedge.changes.models import Change
from selvedge.fleet.receipts import Version, receipts
from selvedge.operators.actions.suspensions import find_hosted_zone, hosted_zones, lift, suspend
from selvedge.operators.serializers import (
    HostedOrganizationSerializer,
    HostedZoneQuery,
    HostedZoneSerializer,
    SuspensionInputSerializer,
)
from selvedge.operators.views.organizations import HostingView
from selvedge.organizations.actions import find_organization
from selvedge.zones.models import SUSPENDED, Zone
from selvedge.zones.names import to_ascii

OPERATE = Permission.OPERATE


def _shown(zones: Sequence[Zone]) -> Any:
    served = Change.objects.filter(scope_id__in=[zone.id for zone in zones], reaches_edges=True)
    newest = [Version(*pair) for pair in served.values_list("scope_id").annotate(Max("version"))]
    statuses = {version.scope_id: receipt.status for version, receipt in receipts(newest).items()}
    return HostedZoneSerializer(zones, many=True, context={"receipts": statuses}).data


def _named(search: str) -> Q:
    """A report of abuse names a host, so the zones above it match too."""
    try:
        name = to_ascii(search.lower().removesuffix("."))
    except ValueError:
        name = search.lower()
    labels = name.split(".")
    return Q(name__contains=name) | Q(name__in=[".".join(labels[start:]) for start in range(len(labels))])


class HostedZonesView(AuthenticatedView):
    @route("list_hosted_zones", needs=OPERATE, query=HostedZoneQuery, result=HostedZoneSerializer)
    def get(self, request: Request) -> Response:
        zones = hosted_zones().filter(_named(self.query["search"]) if "search" in self.query else Q())
        if "account_id" in self.query:
            zones = zones.filter(organization=self.query["account_id"])
        if "suspended" in self.query:
            zones = zones.filter(SUSPENDED if self.query["suspended"] else ~SUSPENDED)
        page = Page(zones.order_by("name", "pk"), self.query)
        return page.respond(_shown(page.rows))


class ZoneSuspensionView(AuthenticatedView):
    @route("suspend_zone", needs=OPERATE, body=SuspensionInputSerializer, result=HostedZoneSerializer, sensitive=True)
    def put(self, request: Request, zone_id: UUID) -> Response:
        """Stops its DNS and traffic. It keeps its data and its name."""
        zone = find_hosted_zone(zone_id)
        suspend(zone, self.body()["reason"], actor=self.actor)
        return success(_shown([zone])[0])

    @route("lift_zone_suspension", needs=OPERATE, result=HostedZoneSerializer)
    def delete(self, request: Request, zone_id: UUID) -> Response:
        zone = find_hosted_zone(zone_id)
        lift(zone, actor=self.actor)
        return success(_shown([zone])[0])


class OrganizationSuspensionView(HostingView):
    @route(
        "suspend_organization",
        needs=OPERATE,
        body=SuspensionInputSerializer,
        result=HostedOrganizationSerializer,
        sensitive=True,
    )
    def put(self, request: Request, account_id: UUID) -> Response:
        """Suspends all its zones, and lets it have no more."""
        organization = find_organization(account_id)
        suspend(organization, self.body()["reason"], actor=self.actor)
        return success(self.shown([organization])[0])

    @route("lift_organization_suspension", needs=OPERATE, result=HostedOrganizationSerializer)
    def delete(self, request: Request, account_id: UUID) -> Response:
        organization = find_organization(account_id)
        lift(organization, actor=self.actor)
        return success(self.shown([organization])[0])
