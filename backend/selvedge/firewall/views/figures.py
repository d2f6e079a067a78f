from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db.models import Q, Sum
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.views import route
from selvedge.changes.scopes import ScopeKind, ScopeRef
from selvedge.firewall.events import figures, filters
from selvedge.firewall.events.addresses import Kept, condition_for, kept_by
from selvedge.firewall.events.drafting import CONDITIONS
from selvedge.firewall.events.naming import name_rules
from selvedge.firewall.models.events import Logbook, Source, of_zone
from selvedge.firewall.serializers.events import EventGroupsSerializer, EventTimelineSerializer, HitsSerializer
from selvedge.firewall.views.events import EventsBase
from selvedge.rules.models.rulesets import Rule
from selvedge.rules.views.levels import LevelView, operation


def _completed(group: Mapping[str, Any], column: str, kept: Kept) -> dict[str, Any]:
    value = group["value"]
    if column == "rule_id":
        return {**group, "value": value.hex if value else "", "rule_id": value, "expression": None}
    if column == "client_ip":
        return {**group, "rule_id": None, "expression": condition_for(value, kept)}
    # Having no user agent is a fact about a request. Having no country is one about the edge.
    expression = CONDITIONS[column](value) if value or column == "user_agent" else None
    return {**group, "value": value or "", "rule_id": None, "expression": expression}


class GroupsView(EventsBase):
    @route(
        "group_security_events", needs=Permission.FIREWALL_READ, query=filters.GroupsQuery, result=EventGroupsSerializer
    )
    def get(self, request: Request, zone_id: UUID) -> Response:
        """The most frequent values of one column, by default in the last 24 hours."""
        zone, column, (since, until) = self.zone(zone_id), self.query["by"], filters.period(self.query)
        events, limit = self.events(zone, since, until), min(self.query["limit"], filters.MAX_GROUPS)
        kept = kept_by(zone)
        groups = [_completed(group, column, kept) for group in figures.count_groups(events, column, limit)]
        tallies = figures.tallies_between(of_zone(zone) & filters.tallied_conditions(self.query), since, until)
        dropped = tallies.aggregate(total=Sum("dropped", default=0))["total"]
        result = {"since": since, "until": until, "total": events.count(), "dropped": dropped, "groups": groups}
        names = name_rules(zone, (group["rule_id"] for group in groups))
        return success(EventGroupsSerializer(result, context={"names": names}).data)


class TimelineView(EventsBase):
    @route(
        "chart_security_events",
        needs=Permission.FIREWALL_READ,
        query=filters.FilterQuery,
        result=EventTimelineSerializer,
    )
    def get(self, request: Request, zone_id: UUID) -> Response:
        """Verdicts by action over time, by default in the last 24 hours."""
        zone, (since, until) = self.zone(zone_id), filters.period(self.query)
        step = figures.step_for(since, until)
        since = figures.floor(since, step)
        is_exact = not filters.other_conditions(self.query)
        tallies = figures.tallies_between(of_zone(zone) & filters.tallied_conditions(self.query), since, until)
        buckets = figures.count_over_time(tallies if is_exact else self.events(zone, since, until), since, until, step)
        result = {
            "since": since,
            "until": until,
            "step_seconds": step.seconds,
            "is_exact": is_exact,
            "buckets": buckets,
        }
        return success(EventTimelineSerializer(result).data)


def _tallies_for(scope: ScopeRef) -> Q:
    if scope.kind == ScopeKind.PLATFORM:
        return Q(source=Source.OPERATOR)
    logbooks = Logbook.objects.filter(organization_id=scope.organization_id or scope.id, zone__isnull=False)
    return Q(logbook__in=logbooks.filter(zone_id=scope.id) if scope.kind == ScopeKind.ZONE else logbooks)


class HitsView(LevelView):
    @operation("count_{}_hits", query=filters.PeriodQuery, result=HitsSerializer)
    def get(self, request: Request, **ids: Any) -> Response:
        """Exact counts, by default of the last 24 hours. A managed rule has a hit when it adds to a verdict."""
        scope, (since, until) = self.owner().scope, filters.period(self.query)
        tallies = figures.tallies_between(_tallies_for(scope), since, until)
        if scope.kind == ScopeKind.ORGANIZATION:
            # The caller may have no right to any zone.
            tallies = tallies.filter(rule_id__in=Rule.objects.filter(owner_id=scope.id).values("id"))
        return success(HitsSerializer({"since": since, "until": until, "rules": figures.count_hits(tallies)}).data)
