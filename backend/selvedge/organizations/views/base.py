from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from uuid import UUID

from django.db.models import QuerySet

from selvedge.accounts.views.base import AuthenticatedView, lacking
from selvedge.api.errors import NotFound
from selvedge.changes.recording import changing
from selvedge.organizations.actions.members import note_use
from selvedge.organizations.authorization import Rights
from selvedge.organizations.models import Organization


class OrganizationScopedView(AuthenticatedView):
    @cached_property
    def rights(self) -> Rights:
        return Rights(self.actor)

    def permitted_organizations(self) -> QuerySet[Organization]:
        return self.rights.restrict(Organization.objects.all(), self.permission)

    def organization(self, account_id: UUID) -> Organization:
        """The organization, if the caller holds the route's permission on all of it."""
        self.enter(account_id)
        if not (organization := self.permitted_organizations().filter(id=account_id).first()):
            raise lacking(self.permission)
        self.require_proof()
        return organization

    @contextmanager
    def locked_organization(self, account_id: UUID) -> Iterator[Organization]:
        """For a write that depends on what it reads first. Actions in the block join one change."""
        organization = self.organization(account_id)
        with changing(organization, actor=self.actor):
            yield organization

    def enter(self, account_id: UUID) -> None:
        """Refuses whoever is no member, or is barred for now. Counts as using the membership."""
        if not (standing := self.rights.standings.get(account_id)):
            raise NotFound("There is no such account.")
        if standing.bar:
            raise standing.bar
        note_use(standing)
