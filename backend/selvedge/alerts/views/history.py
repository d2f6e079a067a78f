from typing import TypeVar
from uuid import UUID

from django.db.models import F, QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.alerts.catalog import ABOUT
from selvedge.alerts.models import Delivery, Incident
from selvedge.alerts.serializers import AlertDeliverySerializer, DeliveryQuery, IncidentQuery, IncidentSerializer
from selvedge.api.queries import Page
from selvedge.api.views import route
from selvedge.organizations.views.base import OrganizationScopedView

Row = TypeVar("Row", Incident, Delivery)


class _HistoryView(OrganizationScopedView):
    def readable(self, rows: QuerySet[Row], account_id: UUID) -> QuerySet[Row]:
        """Each also needs the permission of its type, on its zone."""
        rows = rows.filter(organization_id=self.organization(account_id).id)
        readable = rows.filter(alert_type="")
        for permission in {about.permission for about in ABOUT.values()}:
            types = [alert_type for alert_type, about in ABOUT.items() if about.permission == permission]
            readable |= self.rights.restrict(rows.filter(alert_type__in=types), permission)
        return readable


class IncidentsView(_HistoryView):
    @route("list_incidents", needs=Permission.ALERTS_READ, query=IncidentQuery, result=IncidentSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        """Those that go on come first."""
        incidents = self.readable(Incident.objects.all(), account_id)
        if status := self.query.get("status"):
            incidents = incidents.filter(ended_on__isnull=status == "ongoing")
        if zone_id := self.query.get("zone__id"):
            incidents = incidents.filter(zone_id=zone_id)
        page = Page(incidents.order_by(F("ended_on").desc(nulls_first=True), "-started_on", "id"), self.query)
        return page.respond(IncidentSerializer(page.rows, many=True).data)


class DeliveriesView(_HistoryView):
    @route("list_alert_history", needs=Permission.ALERTS_READ, query=DeliveryQuery, result=AlertDeliverySerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        deliveries = self.readable(Delivery.objects.all(), account_id)
        if since := self.query.get("since"):
            deliveries = deliveries.filter(created_on__gte=since)
        if before := self.query.get("before"):
            deliveries = deliveries.filter(created_on__lt=before)
        if webhook_id := self.query.get("webhook__id"):
            deliveries = deliveries.filter(destination=webhook_id.hex)
        page = Page(deliveries.select_related("mail").order_by("-created_on", "id"), self.query)
        return page.respond(AlertDeliverySerializer(page.rows, many=True).data)
