"""The changes that are marked on a chart's time line."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from selvedge.analytics.periods import Period
from selvedge.changes.models import Change
from selvedge.zones.names import to_unicode

MAX_MARKS = 500


def marks(readable: QuerySet[Change], period: Period) -> dict[str, Any]:
    """Only a change that reaches the edges can have moved a line."""
    changes = readable.filter(reaches_edges=True, created_on__gte=period.since, created_on__lt=period.until)
    columns = ("id", "created_on", "summary", "actor_email", "zone_id", "scope_name")
    listed = [_mark(*row) for row in changes.order_by("-created_on", "-version").values_list(*columns)[:MAX_MARKS]]
    total = len(listed) if len(listed) < MAX_MARKS else changes.count()
    return {"since": period.since, "until": period.until, "total": total, "changes": listed}


def _mark(change_id: UUID, time: datetime, summary: str, email: str, zone_id: UUID | None, name: str) -> dict[str, Any]:
    zone = {"id": zone_id, "name": to_unicode(name)} if zone_id else None
    return {"id": change_id, "created_on": time, "summary": summary, "actor": {"email": email}, "zone": zone}
