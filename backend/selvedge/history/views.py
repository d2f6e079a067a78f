from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import GROUPS, Level, Permission
from selvedge.api.envelope import success
from selvedge.api.errors import NotFound
from selvedge.api.queries import Page
from selvedge.api.views import route
from selvedge.changes.kinds import registered
from selvedge.changes.models import Change
from selvedge.changes.scopes import ScopeKind
from selvedge.fleet.models import Arrival
from selvedge.fleet.receipts import Version, receipts
from selvedge.history.serializers import ChangeQuery, ChangeSerializer
from selvedge.organizations.views.base import OrganizationScopedView
from selvedge.rules.phases import phases


class HistoryView(OrganizationScopedView):
    def readable_changes(self, account_id: UUID) -> QuerySet[Change]:
        """Those whose every edit the caller may read."""
        self.enter(account_id)
        everyones = Change.objects.all()
        changes = self.rights.restrict(everyones.filter(organization_id=account_id), self.permission)
        permissions = {kind.permission_in(scope) for kind in registered().values() for scope in ScopeKind}
        permissions |= {phase.needs(scope) for phase in phases().values() for scope in ScopeKind}
        for needed in permissions - {self.permission}:
            if isinstance(needed, Permission) and GROUPS[needed].level != Level.USER:
                without = everyones.exclude(permissions__contains=[needed])
                changes &= without | self.rights.restrict(everyones, needed)
        if self.actor.record_limits:  # a summary may name any record
            changes = changes.filter(
                ~Q(permissions__contains=[Permission.DNS_READ]) | Q(actor_token_id=self.actor.token_id)
            )
        arrivals = Arrival.objects.filter(scope=OuterRef("scope"), version__gte=OuterRef("version")).order_by("version")
        return changes.annotate(arrived_on=Subquery(arrivals.values("arrived_on")[:1]))

    def results(self, changes: Sequence[Change]) -> Any:
        found = receipts([Version(change.scope_id, change.version) for change in changes])
        return ChangeSerializer(changes, many=True, context={"receipts": found}).data


class ChangesView(HistoryView):
    @route("list_changes", needs=Permission.ZONE_READ, query=ChangeQuery, result=ChangeSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        changes = self.readable_changes(account_id).order_by("-created_on", "-version", "pk")
        if zone_id := self.query.get("zone__id"):
            changes = changes.filter(scope_id=zone_id, zone_id=zone_id).order_by("-version")
        page = Page(changes, self.query)
        return page.respond(self.results(page.rows))


class ChangeView(HistoryView):
    @route("get_change", needs=Permission.ZONE_READ, result=ChangeSerializer)
    def get(self, request: Request, account_id: UUID, change_id: UUID) -> Response:
        if change := self.readable_changes(account_id).filter(id=change_id).first():
            return success(self.results([change])[0])
        raise NotFound("There is no such change.")
