"""Each route exists twice: for a zone, and for an organization."""

from uuid import UUID

from django.db.models import Q
from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import lacking
from selvedge.analytics import export, tail
from selvedge.analytics import serializers as shapes
from selvedge.analytics.figures import dashboard
from selvedge.analytics.marks import marks
from selvedge.analytics.periods import TOP_LISTS_KEPT, period_of
from selvedge.analytics.rollups import Subject
from selvedge.analytics.top_lists import MAX_VALUES, top_lists
from selvedge.api.envelope import success
from selvedge.api.errors import Forbidden
from selvedge.api.views import route
from selvedge.firewall.events.filters import PeriodQuery
from selvedge.history.reading import readable_changes
from selvedge.zones.views import ZoneScopedView

READ = Permission.ANALYTICS_READ


class AnalyticsView(ZoneScopedView):
    def of_zone(self, zone_id: UUID) -> Subject:
        zone = self.zone(zone_id)
        return Subject(zone.organization_id, {zone.id: zone.name})

    def of_organization(self, account_id: UUID) -> Subject:
        """A role or a token that is limited to zones sees only those zones' traffic."""
        self.enter(account_id)
        zones = dict(self.permitted_zones().filter(organization_id=account_id).values_list("id", "name"))
        is_whole = self.rights.may_grant(READ, account_id, None)
        if not zones and not is_whole:
            raise lacking(READ)
        return Subject(account_id, zones, is_whole)

    def dashboard(self, subject: Subject) -> Response:
        return success(shapes.AnalyticsSerializer(dashboard(subject, period_of(self.query))).data)

    def top(self, subject: Subject) -> Response:
        lists = top_lists(subject, period_of(self.query, TOP_LISTS_KEPT), self.query["limit"])
        return success(shapes.TopListsSerializer(lists).data)

    def changes(self, subject: Subject, whose: Q) -> Response:
        readable = self.rights.restrict(readable_changes(self.rights, subject.organization_id), READ).filter(whose)
        return success(shapes.MarksSerializer(marks(readable, period_of(self.query))).data)

    def export(self, subject: Subject) -> HttpResponse:
        if (table := self.query["table"]) == shapes.TIMESERIES:
            return export.timeseries_csv(dashboard(subject, period_of(self.query)))
        return export.top_list_csv(table, top_lists(subject, period_of(self.query, TOP_LISTS_KEPT), MAX_VALUES)[table])

    def tail(self, subject: Subject, zone_id: UUID | None) -> Response:
        watch = tail.watch_for(subject.organization_id, zone_id, self.query)
        return success(shapes.TailSerializer(tail.poll(watch, self.query.get("cursor", ""))).data)


class ZoneDashboardView(AnalyticsView):
    @route("chart_zone_traffic", needs=READ, query=PeriodQuery, result=shapes.AnalyticsSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """Exact totals over time, by default of the last 24 hours."""
        return self.dashboard(self.of_zone(zone_id))


class OrganizationDashboardView(AnalyticsView):
    @route("chart_account_traffic", needs=READ, query=PeriodQuery, result=shapes.AnalyticsSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        """Exact totals over time, by default of the last 24 hours."""
        return self.dashboard(self.of_organization(account_id))


class ZoneTopView(AnalyticsView):
    @route("rank_zone_traffic", needs=READ, query=shapes.TopQuery, result=shapes.TopListsSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """The paths, countries and addresses with the most requests."""
        return self.top(self.of_zone(zone_id))


class OrganizationTopView(AnalyticsView):
    @route("rank_account_traffic", needs=READ, query=shapes.TopQuery, result=shapes.TopListsSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        """The zones, paths, countries and addresses with the most requests."""
        return self.top(self.of_organization(account_id))


class ZoneChangesView(AnalyticsView):
    @route("mark_zone_changes", needs=READ, query=PeriodQuery, result=shapes.MarksSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """Those to the zone and to its account's lists, pools and rules, as far as the caller may read them."""
        subject = self.of_zone(zone_id)
        return self.changes(subject, Q(scope_id__in=[zone_id, subject.organization_id]))


class OrganizationChangesView(AnalyticsView):
    @route("mark_account_changes", needs=READ, query=PeriodQuery, result=shapes.MarksSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        """The changes that reached the edges, as far as the caller may read them."""
        return self.changes(self.of_organization(account_id), Q())


class ZoneExportView(AnalyticsView):
    @route("export_zone_traffic", needs=READ, query=shapes.ExportQuery, result=None, media_type="text/csv")
    def get(self, request: Request, zone_id: UUID) -> HttpResponse:
        return self.export(self.of_zone(zone_id))


class OrganizationExportView(AnalyticsView):
    @route("export_account_traffic", needs=READ, query=shapes.ExportQuery, result=None, media_type="text/csv")
    def get(self, request: Request, account_id: UUID) -> HttpResponse:
        return self.export(self.of_organization(account_id))


class ZoneTailView(AnalyticsView):
    @route("tail_zone_requests", needs=READ, query=shapes.TailQuery, result=shapes.TailSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """The requests since `cursor`. Ask every second or two: the edges stop sending after 10 seconds without."""
        return self.tail(self.of_zone(zone_id), zone_id)


class OrganizationTailView(AnalyticsView):
    @route("tail_account_requests", needs=READ, query=shapes.TailQuery, result=shapes.TailSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        """As a zone's tail. It needs the permission on all the account's zones."""
        if not (subject := self.of_organization(account_id)).is_whole_organization:
            raise Forbidden("Your access is limited to some zones. Open the live tail of one of those.")
        return self.tail(subject, None)
