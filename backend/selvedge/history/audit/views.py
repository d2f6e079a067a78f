from math import ceil
from typing import Any
from uuid import UUID

from django.http.response import HttpResponseBase
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.policies import allows_on_user
from selvedge.accounts.views.base import lacking
from selvedge.api.envelope import success
from selvedge.api.views import route
from selvedge.changes.models import Change
from selvedge.history.audit.filters import AuditCursorQuery, AuditQuery, CursorField, filtered
from selvedge.history.audit.log import Log, shared_with
from selvedge.history.audit.readable import Reader
from selvedge.history.audit.serializers import AuditEventSerializer, AuditLineSerializer
from selvedge.history.audit.spreadsheet import CsvResponse
from selvedge.organizations.actions import find_organization
from selvedge.organizations.views.base import OrganizationScopedView
from selvedge.zones.models import Zone


class AuditView(OrganizationScopedView):
    def organization_log(self, account_id: UUID) -> tuple[Log, Reader]:
        """A role that is limited to zones sees only those zones' lines."""
        self.enter(account_id)
        changes = self.rights.restrict(Change.objects.filter(organization_id=account_id), self.permission)
        zone_ids = self.rights.standings[account_id].on_zones.get(self.permission, ())
        if self.rights.holds(self.permission, account_id):
            changes |= shared_with(account_id)
        elif not any(self.rights.holds(self.permission, account_id, zone_id) for zone_id in zone_ids):
            raise lacking(self.permission)
        reader = Reader(Zone.objects.filter(organization_id=account_id), find_organization(account_id))
        return filtered(Log(changes), self.query), reader

    def page(self, log: Log, reader: Reader) -> HttpResponseBase:
        if self.query["export"]:
            return CsvResponse(log, reader)
        number, size, total = self.query["page"], self.query["per_page"], log.count()
        skip = (number - 1) * size
        lines = log.read(size, skip=skip) if skip < total else []
        info = {"page": number, "per_page": size, "count": len(lines), "total_count": total}
        result = AuditLineSerializer(reader.entries(lines), many=True).data
        return success(result, result_info={**info, "total_pages": ceil(total / size)})


class OrganizationLogView(AuditView):
    @route("list_audit_logs", needs=Permission.AUDIT_READ, query=AuditQuery, result=AuditLineSerializer)
    def get(self, request: Request, account_id: UUID) -> HttpResponseBase:
        return self.page(*self.organization_log(account_id))


class UserLogView(AuditView):
    @route("list_user_audit_logs", needs=Permission.USER_READ, query=AuditQuery, result=AuditLineSerializer)
    def get(self, request: Request) -> HttpResponseBase:
        """Sign-ins, and changes to the user's profile, factors and tokens."""
        changes = Change.objects.filter(scope_id=self.user.id)
        if not allows_on_user(self.actor.policies, Permission.TOKENS_READ, self.user.id):
            changes = changes.exclude(permissions__contains=[Permission.TOKENS_READ])
        reader = Reader(self.rights.restrict(Zone.objects.all(), Permission.ZONE_READ))
        return self.page(filtered(Log(changes), self.query), reader)


class CursorLogView(AuditView):
    @route(
        "list_audit_events", needs=Permission.AUDIT_READ, query=AuditCursorQuery, result=AuditEventSerializer, many=True
    )
    def get(self, request: Request, account_id: UUID) -> Response:
        """While there is more, `result_info.cursors.after` is the next request's `cursor`."""
        log, reader = self.organization_log(account_id)
        limit = self.query["limit"]
        lines = log.read(limit + 1, after=self.query.get("cursor"))
        entries = reader.entries(lines[:limit])
        info: dict[str, Any] = {"count": len(entries)}
        if len(lines) > limit:
            cursor = CursorField.write(lines[limit - 1].end)
            info |= {"cursor": cursor, "cursors": {"after": cursor}}
        result = AuditEventSerializer(entries, many=True, context={"organization": reader.organization}).data
        return success(result, result_info=info)
