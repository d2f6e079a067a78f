"""What a watcher is given, and what it reports."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from selvedge.alerts.models import Incident
from selvedge.api import sql
from selvedge.zones.models import Zone


class Key(NamedTuple):
    organization_id: UUID
    subject: str


class Watch(NamedTuple):
    # Those that want this type of alert.
    organization_ids: Collection[UUID]
    ongoing: Mapping[Key, Incident]

    @property
    def zones(self) -> QuerySet[Zone]:
        return Zone.objects.filter(sql.among("organization_id", self.organization_ids))


@dataclass(frozen=True)
class Finding:
    """Something is wrong now. The texts may hold only what the alert type's permission lets one read."""

    key: Key
    title: str
    text: str
    path: str
    zone_id: UUID | None = None
    pool_id: UUID | None = None
    data: Mapping[str, Any] = field(default_factory=dict)
    stage: int = 0
    # More, for the mail of members who also hold `detail_needs`.
    detail: str = ""
    detail_needs: Collection[str] = ()
    # Gives the addresses that have this news by other mail.
    mailed_anyway: Callable[[], Iterable[str]] = tuple


class Outcome(NamedTuple):
    """How an incident ended, where there is more to say than that it has."""

    key: Key
    text: str


# A bare key says that it cannot tell, so an ongoing incident goes on and none begins. One that it leaves out is over.
Watcher = Callable[[Watch], Iterable[Finding | Key | Outcome]]


def about_zone(zone: Zone, title: str, text: str, page: str, *, subject: str = "", **more: Any) -> Finding:
    data = {"zone_id": zone.id.hex, "zone_name": zone.name, **more.pop("data", {})}
    key = Key(zone.organization_id, subject or zone.id.hex)
    return Finding(key, title, text, f"/zones/{zone.id.hex}/{page}", zone.id, data=data, **more)
