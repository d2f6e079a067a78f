from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.errors import Forbidden, NotFound
from selvedge.api.queries import Page, PagedQuery
from selvedge.api.views import route
from selvedge.changes.applying import read_edit
from selvedge.changes.models import Change
from selvedge.fleet.models import Arrival
from selvedge.fleet.receipts import Version, receipts
from selvedge.history.deleted_zones import deleted_zone_of
from selvedge.history.diffs import diffs
from selvedge.history.held import outcomes_of
from selvedge.history.obstacles import evident_obstacles
from selvedge.history.reading import may_read_all_phases, readable_changes, scope_of
from selvedge.history.serializers import ChangeQuery, ChangeSerializer, DiffSerializer
from selvedge.organizations.views.base import OrganizationScopedView


def with_arrivals(changes: QuerySet[Change]) -> QuerySet[Change]:
    arrivals = Arrival.objects.filter(scope=OuterRef("scope"), version__gte=OuterRef("version")).order_by("version")
    return changes.annotate(arrived_on=Subquery(arrivals.values("arrived_on")[:1]))


class HistoryView(OrganizationScopedView):
    def readable_changes(self, account_id: UUID) -> QuerySet[Change]:
        self.enter(account_id)
        return with_arrivals(readable_changes(self.rights, account_id))

    def change(self, account_id: UUID, change_id: UUID) -> Change:
        if change := self.readable_changes(account_id).filter(id=change_id).first():
            return change
        raise NotFound("There is no such change.")

    def results(self, changes: Sequence[Change]) -> Any:
        outcomes = outcomes_of([change.id for change in changes])
        applied = with_arrivals(Change.objects.all()).in_bulk([each.applied_id for each in outcomes.values()])
        found = receipts([Version(change.scope_id, change.version) for change in (*changes, *applied.values())])
        context = {
            "receipts": found,
            "irreversible": evident_obstacles([*changes, *applied.values()]),
            "outcomes": outcomes,
            "applied": applied,
        }
        return ChangeSerializer(changes, many=True, context=context).data


class ChangesView(HistoryView):
    @route("list_changes", needs=Permission.ZONE_READ, query=ChangeQuery, result=ChangeSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        changes = self.readable_changes(account_id).order_by("-created_on", "-version", "pk")
        if zone_id := self.query.get("zone__id"):
            changes = changes.filter(scope_id=zone_id, zone_id=zone_id).order_by("-version")
        if since := self.query.get("since"):
            changes = changes.filter(created_on__gte=since)
        if before := self.query.get("before"):
            changes = changes.filter(created_on__lt=before)
        if text := self.query.get("search"):
            changes = changes.filter(Q(summary__icontains=text) | Q(actor_email__icontains=text))
        page = Page(changes, self.query)
        return page.respond(self.results(page.rows))


class ChangeView(HistoryView):
    @route("get_change", needs=Permission.ZONE_READ, result=ChangeSerializer)
    def get(self, request: Request, account_id: UUID, change_id: UUID) -> Response:
        return success(self.results([self.change(account_id, change_id)])[0])


class EditsView(HistoryView):
    @route("list_edits", needs=Permission.ZONE_READ, query=PagedQuery, result=DiffSerializer)
    def get(self, request: Request, account_id: UUID, change_id: UUID) -> Response:
        """The change as a diff, row by row."""
        change = self.change(account_id, change_id)
        if deleted_zone_of(change) and not may_read_all_phases(change, self.rights):
            raise Forbidden("The zone had rules of a kind that you may not read.")
        page = Page(change.edits.order_by("position"), self.query)
        shown = diffs([read_edit(edit) for edit in page.rows], scope_of(change), self.rights)
        return page.respond(DiffSerializer(shown, many=True).data)
