"""Which events a query asks for."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.api.fields import IdField
from selvedge.api.queries import PagedQuery, Query
from selvedge.firewall.events.drafting import CONDITIONS
from selvedge.firewall.events.retention import EVENTS
from selvedge.firewall.models.events import Outcome, Source

DEFAULT_SPAN = timedelta(days=1)
MAX_GROUPS = 100
# Tallies can be filtered by these too.
TALLIED = ("action", "source")
_PLAIN = ("client_ip", "path", "path__contains", "user_agent", "user_agent__contains", "asn")


@extend_schema_field({"type": "string", "description": "A time, or negative minutes from now."})
class MomentField(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        if re.fullmatch(r"-[0-9]{1,7}", str(value)):
            return timezone.now() + timedelta(minutes=int(value))
        return super().to_internal_value(value)


def _text() -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, trim_whitespace=False)


class PeriodQuery(Query):
    since = MomentField(required=False)
    until = MomentField(required=False)


class FilterQuery(PeriodQuery):
    ray_id = serializers.CharField(required=False, help_text="`CF-Ray`, with or without the edge's name.")
    action = serializers.ListField(child=serializers.ChoiceField(Outcome.values), required=False)
    source = serializers.ListField(child=serializers.ChoiceField(Source.values), required=False)  # type: ignore[assignment]
    rule_id = IdField(required=False, help_text="The event's rule, or a managed rule among its matches.")
    client_ip = serializers.IPAddressField(required=False)
    host = _text()
    path = _text()
    path__contains = _text()
    user_agent = _text()
    user_agent__contains = _text()
    asn = serializers.IntegerField(min_value=1, max_value=2**32 - 1, required=False)
    country = _text()


class EventsQuery(FilterQuery, PagedQuery):
    pass


class GroupsQuery(FilterQuery):
    by = serializers.ChoiceField([*CONDITIONS, "rule_id"], default="client_ip")
    limit = serializers.IntegerField(min_value=1, default=10, help_text=f"At most {MAX_GROUPS} are given.")


def period(query: Mapping[str, Any], default_span: timedelta = DEFAULT_SPAN) -> tuple[datetime, datetime]:
    """Within what is kept. It may be empty, but is never reversed."""
    now = timezone.now()
    oldest = now - EVENTS.age
    until = max(oldest, min(query.get("until", now), now))
    return min(until, max(query.get("since", until - default_span), oldest)), until


def tallied_conditions(query: Mapping[str, Any]) -> Q:
    return Q(**{f"{name}__in": query[name] for name in TALLIED if query.get(name)})


def other_conditions(query: Mapping[str, Any]) -> Q:
    conditions = Q(**{name: query[name] for name in _PLAIN if name in query})
    if "ray_id" in query:
        conditions &= Q(ray=query["ray_id"].partition("-")[0].lower())
    if "host" in query:
        conditions &= Q(host=query["host"].lower())
    if "country" in query:
        conditions &= Q(country=query["country"].upper())
    if rule_id := query.get("rule_id"):
        conditions &= Q(rule_id=rule_id) | Q(matches__contains=[{"rule_id": rule_id.hex}])
    return conditions
