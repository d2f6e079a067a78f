from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from selvedge.organizations.models import Membership


def with_status(rows: QuerySet[Membership], query: Mapping[str, Any]) -> QuerySet[Membership]:
    if "status" not in query:
        return rows
    if query["status"] == "rejected":
        return rows.none()  # a declined invitation is deleted
    return rows.filter(user__isnull=query["status"] == "pending")
