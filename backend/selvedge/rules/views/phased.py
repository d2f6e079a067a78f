"""Each phase has its own permissions. A route declares the firewall's, and any phase's opens it."""

from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import lacking
from selvedge.changes.scopes import Scoped, ScopeKind
from selvedge.organizations.models import Organization
from selvedge.rules.models.rulesets import Ruleset
from selvedge.rules.phases import phases
from selvedge.rules.views.levels import OPERATOR, ZONE, LevelView
from selvedge.zones.models import Zone


class PhasedView(LevelView):
    """`owner` admits whoever holds the permission of some phase, so call `require` for the one at hand."""

    @cached_property
    def permission(self) -> Permission:
        declared = Permission(self.route.needs)
        if self.level is OPERATOR:
            return declared
        owners: QuerySet[Any] = (Zone if self.level is ZONE else Organization).objects.filter(id=self._owner_id)
        for each in dict.fromkeys([declared, *map(self._needed_for, phases())]):
            if self.rights.restrict(owners, each).exists():
                return each
        return self._needed_for(self._phase_meant())

    def allows(self, owner: Scoped, phase: str) -> bool:
        if isinstance(owner, Zone):
            return self.rights.holds(self._needed_for(phase), owner.organization_id, owner.id)
        return not isinstance(owner, Organization) or self.rights.holds(self._needed_for(phase), owner.id)

    def require(self, owner: Scoped, phase: str) -> None:
        if phase in phases() and not self.allows(owner, phase):
            raise lacking(self._needed_for(phase))

    @property
    def _owner_id(self) -> UUID:
        owner_id: UUID = self.kwargs["zone_id" if self.level is ZONE else "account_id"]
        return owner_id

    def _needed_for(self, name: str) -> Permission:
        if not (phase := phases().get(name)):
            return Permission(self.route.needs)
        scope = ScopeKind.ZONE if self.level is ZONE else ScopeKind.ORGANIZATION
        return phase.needs(scope, writes=self.route.needs != self.level.read)

    def _phase_meant(self) -> str:
        """Only so that a refusal names the right permission."""
        if ruleset_id := self.kwargs.get("ruleset_id"):
            found = Ruleset.objects.filter(owner_id=self._owner_id, id=ruleset_id).first()
            return found.phase if found else ""
        body = self.request.data if self.route.body and isinstance(self.request.data, dict) else {}
        return str(self.kwargs.get("phase") or body.get("phase"))
