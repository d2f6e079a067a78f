"""What edges are missing. There is a holding for every scope and edge, so nothing here reads them all."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import F, QuerySet

from selvedge.api import sql
from selvedge.fleet.models import Holding


class Lag(NamedTuple):
    scopes: int
    # When the longest waiting of those was last published.
    since: datetime


_LAGS = """
    SELECT edge.id, owed.scopes, owed.since FROM fleet_edge edge, LATERAL (
        SELECT count(*) AS scopes, min(published_on) AS since FROM fleet_publication publication
        WHERE published_on BETWEEN coalesce(edge.caught_up_on, '-infinity') AND 'infinity' AND version > coalesce((
            SELECT greatest(version, refused_version) FROM fleet_holding
            WHERE scope_id = publication.scope_id AND edge_id = edge.id
        ), 0)
    ) AS owed
    WHERE owed.scopes > 0
"""


def lags() -> dict[UUID, Lag]:
    """By edge, connected or not: the publications that it has neither acknowledged nor refused, if there are any."""
    return {edge_id: Lag(*lag) for edge_id, *lag in sql.run(_LAGS)}


def refusals() -> QuerySet[Holding]:
    """Those that no later version has put right."""
    return Holding.objects.filter(refused_version__gt=0).filter(refused_version__gt=F("version"))
