from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.errors import Invalid, NotFound
from selvedge.api.queries import Page
from selvedge.api.views import route, tagged
from selvedge.firewall.actions.exceptions import make_exception
from selvedge.firewall.events import filters
from selvedge.firewall.events.exceptions import NoException, OnlyForEveryone, Proposal, propose
from selvedge.firewall.events.naming import name_rules
from selvedge.firewall.events.retention import EVENTS
from selvedge.firewall.models.events import SecurityEvent, of_zone
from selvedge.firewall.serializers.events import (
    EventExceptionSerializer,
    ExceptionInputSerializer,
    ExceptionQuery,
    SecurityEventSerializer,
)
from selvedge.zones.models import Zone
from selvedge.zones.views import ZoneScopedView


class EventsBase(ZoneScopedView):
    def events(self, zone: Zone, since: datetime, until: datetime) -> QuerySet[SecurityEvent]:
        wanted = filters.tallied_conditions(self.query) & filters.other_conditions(self.query)
        return SecurityEvent.objects.filter(of_zone(zone), wanted, occurred_at__gte=since, occurred_at__lt=until)

    def event(self, zone: Zone, event_id: UUID) -> SecurityEvent:
        if event := SecurityEvent.objects.filter(of_zone(zone), id=event_id.int).first():
            return event
        raise NotFound(f"There is no such event. Events are kept for at most {EVENTS.age.days} days.")


def _shown(zone: Zone, events: Sequence[SecurityEvent]) -> Any:
    matched = {match["rule_id"] for event in events for match in event.matches if match["rule_id"]}
    names = name_rules(zone, [*(event.rule_id for event in events), *map(UUID, matched)])
    return SecurityEventSerializer(events, many=True, context={"names": names}).data


class EventsView(EventsBase):
    @route(
        "list_security_events",
        needs=Permission.FIREWALL_READ,
        query=filters.EventsQuery,
        result=SecurityEventSerializer,
    )
    def get(self, request: Request, zone_id: UUID) -> Response:
        """Newest first. A request has one event for each rule that acted on it."""
        zone = self.zone(zone_id)
        events = self.events(zone, *filters.period(self.query, EVENTS.age))
        page = Page(events.order_by("-occurred_at", "-id"), self.query)
        return page.respond(_shown(zone, page.rows))


class EventView(EventsBase):
    @route("get_security_event", needs=Permission.FIREWALL_READ, result=SecurityEventSerializer)
    def get(self, request: Request, zone_id: UUID, event_id: UUID) -> Response:
        zone = self.zone(zone_id)
        return tagged(_shown(zone, [self.event(zone, event_id)])[0])


def _shown_exception(proposal: Proposal) -> Any:
    return EventExceptionSerializer({"summary": proposal.summary, "phase": proposal.phase, "rule": proposal.draft}).data


class ExceptionView(EventsBase):
    @route("get_event_exception", needs=Permission.FIREWALL_READ, query=ExceptionQuery, result=EventExceptionSerializer)
    def get(self, request: Request, zone_id: UUID, event_id: UUID) -> Response:
        """The narrow exception that a POST would make, or why there is none."""
        zone = self.zone(zone_id)
        try:
            return success(_shown_exception(propose(zone, self.event(zone, event_id), **self.query)))
        except NoException as reason:
            refusal = {"summary": str(reason), "phase": None, "rule": None}
            return success(refusal | {"is_only_for_everyone": isinstance(reason, OnlyForEveryone)})

    @route(
        "make_event_exception",
        needs=Permission.FIREWALL_WRITE,
        body=ExceptionInputSerializer,
        result=EventExceptionSerializer,
    )
    def post(self, request: Request, zone_id: UUID, event_id: UUID) -> Response:
        with self.locked_zone(zone_id) as zone:
            try:
                proposal = propose(zone, self.event(zone, event_id), **self.body())
            except NoException as reason:
                raise Invalid(str(reason)) from None
            rule_id = make_exception(zone, proposal, actor=self.actor)
        return success(_shown_exception(replace(proposal, draft=replace(proposal.draft, id=rule_id))))
