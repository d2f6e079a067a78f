from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import QuerySet

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import lacking
from selvedge.api.errors import NotFound
from selvedge.changes.recording import changing
from selvedge.organizations.views.base import OrganizationScopedView
from selvedge.zones.models import Zone


class ZoneScopedView(OrganizationScopedView):
    def permitted_zones(self) -> QuerySet[Zone]:
        return self.rights.restrict(Zone.objects.all(), self.permission)

    def zone(self, zone_id: UUID) -> Zone:
        """The zone, if the caller holds the route's permission on it. One that they cannot see does not exist."""
        for zone in self.rights.restrict(Zone.objects.filter(id=zone_id), self.permission):
            self.enter(zone.organization_id)
            self.require_proof()
            return zone
        if (hidden := Zone.objects.filter(id=zone_id).first()) and hidden.organization_id in self.rights.standings:
            self.enter(hidden.organization_id)  # says why, if the member is barred
            if self.rights.holds(Permission.ZONE_READ, hidden.organization_id, zone_id):
                raise lacking(self.permission)
        raise NotFound("There is no such zone.")

    @contextmanager
    def locked_zone(self, zone_id: UUID) -> Iterator[Zone]:
        """For a write that depends on what it reads first, as with `If-Match`. Actions in the block join one change."""
        zone = self.zone(zone_id)
        with changing(zone, actor=self.actor):
            yield zone
