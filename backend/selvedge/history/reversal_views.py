"""Undo and restore. What they need is what their edits need, so the routes themselves ask for little."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.authentication.browsers import require_fresh_proof
from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.errors import Forbidden, Invalid, NotFound
from selvedge.api.queries import Page, PagedQuery
from selvedge.api.views import route
from selvedge.changes.kinds import registered
from selvedge.changes.models import Change, Edit
from selvedge.changes.scopes import ScopeRef
from selvedge.history import actions
from selvedge.history.deleted_zones import deleted_zone_of, deletions
from selvedge.history.previews import preview
from selvedge.history.reading import scope_of
from selvedge.history.serializers import (
    ChangeSerializer,
    DeletedZoneSerializer,
    LeaveOutSerializer,
    RestoreSerializer,
    ReversalPreviewSerializer,
)
from selvedge.history.views import HistoryView, with_arrivals
from selvedge.zones.views.base import ZoneScopedView


class Attempt(NamedTuple):
    action: Callable[[], UUID]
    plan: actions.Plan
    scope: ScopeRef


class ReversalView(HistoryView, ZoneScopedView):
    def carried_out(self, attempt: Attempt) -> Response:
        return success(self.results(list(with_arrivals(Change.objects.filter(id=attempt.action()))))[0])

    def previewed(self, attempt: Attempt) -> Response:
        return success(ReversalPreviewSerializer(preview(*attempt, self.rights)).data)

    def undoing(self, account_id: UUID, change_id: UUID) -> Attempt:
        earlier, plan = self.change(account_id, change_id), actions.Plan()
        if deleted_zone_of(earlier):
            return self.reviving(earlier, plan)
        return Attempt(partial(actions.undo, earlier, plan, actor=self.actor), plan, scope_of(earlier))

    def restoring(self, zone_id: UUID) -> Attempt:
        zone = self.zone(zone_id)
        if not any(permission.endswith(":edit") for permission in self.rights.held(zone.organization_id, zone.id)):
            raise Forbidden("This needs the permission to change what differs, and you may only read this zone.")
        body = self.body()
        if not (moment := Change.objects.filter(id=body["change"], scope_id=zone.id).first()):
            raise Invalid(f"{zone.name} has no such change.", pointer="/change")
        plan = actions.Plan(body.get("leave_out", ()), body.get("version"))
        return Attempt(partial(actions.restore, zone, moment, plan, actor=self.actor), plan, zone.scope)

    def restoring_deleted(self, account_id: UUID, zone_id: UUID) -> Attempt:
        self.organization(account_id)
        if not (deletion := deletions(Change.objects.filter(scope_id=zone_id, organization_id=account_id)).first()):
            raise NotFound("There is no such deleted zone.")
        return self.reviving(deletion, actions.Plan(self.body().get("leave_out", ())))

    def reviving(self, deletion: Change, plan: actions.Plan) -> Attempt:
        return Attempt(partial(actions.restore_deleted, deletion, plan, actor=self.actor), plan, scope_of(deletion))


class UndoView(ReversalView):
    @route("undo_change", needs=Permission.ZONE_READ, result=ChangeSerializer)
    def post(self, request: Request, account_id: UUID, change_id: UUID) -> Response:
        """Needs the permissions that making its edits needs. Answers with the new change."""
        attempt = self.undoing(account_id, change_id)
        sensitive = [name for name, kind in registered().items() if kind.is_sensitive]
        if self.caller.sign_in and Edit.objects.filter(change_id=change_id, kind__in=sensitive).exists():
            require_fresh_proof(self.caller.sign_in)
        return self.carried_out(attempt)


class UndoPreviewView(ReversalView):
    @route("preview_undo", needs=Permission.ZONE_READ, result=ReversalPreviewSerializer)
    def post(self, request: Request, account_id: UUID, change_id: UUID) -> Response:
        return self.previewed(self.undoing(account_id, change_id))


class RestoreView(ReversalView):
    @route("restore_zone", needs=Permission.ZONE_READ, body=RestoreSerializer, result=ChangeSerializer)
    def post(self, request: Request, zone_id: UUID) -> Response:
        """Needs the permissions to write all that differs. Answers with the new change."""
        return self.carried_out(self.restoring(zone_id))


class RestorePreviewView(ReversalView):
    @route("preview_restore", needs=Permission.ZONE_READ, body=RestoreSerializer, result=ReversalPreviewSerializer)
    def post(self, request: Request, zone_id: UUID) -> Response:
        return self.previewed(self.restoring(zone_id))


class DeletedZonesView(ReversalView):
    @route("list_deleted_zones", needs=Permission.ZONE_READ, query=PagedQuery, result=DeletedZoneSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        """Those that can still be restored, the last deleted first."""
        self.enter(account_id)
        readable = self.rights.restrict(Change.objects.filter(organization_id=account_id), self.permission)
        page = Page(deletions(readable).order_by("-created_on", "pk"), self.query)
        return page.respond(DeletedZoneSerializer(page.rows, many=True).data)


class DeletedZoneRestoreView(ReversalView):
    @route("restore_deleted_zone", needs=Permission.ZONE_WRITE, body=LeaveOutSerializer, result=ChangeSerializer)
    def post(self, request: Request, account_id: UUID, deleted_id: UUID) -> Response:
        return self.carried_out(self.restoring_deleted(account_id, deleted_id))


class DeletedZonePreviewView(ReversalView):
    @route(
        "preview_deleted_zone", needs=Permission.ZONE_WRITE, body=LeaveOutSerializer, result=ReversalPreviewSerializer
    )
    def post(self, request: Request, account_id: UUID, deleted_id: UUID) -> Response:
        return self.previewed(self.restoring_deleted(account_id, deleted_id))
