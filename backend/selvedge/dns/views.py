from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, cast
from uuid import UUID

from django.http import HttpResponse
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import Message, success
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page
from selvedge.api.views import route, tagged
from selvedge.changes.actors import Actor
from selvedge.changes.recording import previewing
from selvedge.dns import limits
from selvedge.dns.access import visible_records
from selvedge.dns.actions import Batch, Edited, edit_records, import_zone_file
from selvedge.dns.actions.editing import no_such_record
from selvedge.dns.drafts import RecordFields
from selvedge.dns.exporting import export_zone_file
from selvedge.dns.filters import ExportQuery, RecordOptions, RecordQuery, filter_records
from selvedge.dns.models import DnsRecord
from selvedge.dns.serializers import (
    BatchResultSerializer,
    BatchSerializer,
    ImportQuery,
    ImportResultSerializer,
    ImportSerializer,
    NewRecordSerializer,
    RecordPatchSerializer,
    RecordSerializer,
)
from selvedge.zones.models import Zone
from selvedge.zones.views import ZoneScopedView

ADVICE = 81900
READ, WRITE = Permission.DNS_READ, Permission.DNS_WRITE


def _shown(zone: Zone, records: Sequence[DnsRecord]) -> Any:
    return RecordSerializer(records, many=True, context={"zone": zone}).data


def _messages(edited: Edited) -> list[Message]:
    return [{"code": ADVICE, "message": warning} for warning in edited.warnings]


def _saved(zone: Zone, edited: Edited, operation: str) -> Response:
    return tagged(_shown(zone, edited.records[operation])[0], messages=_messages(edited))


def _find(zone: Zone, record_id: UUID, actor: Actor) -> DnsRecord:
    if record := visible_records(zone, actor).filter(id=record_id).first():
        return record
    raise no_such_record()


class RecordsView(ZoneScopedView):
    @route("list_dns_records", needs=READ, query=RecordQuery, result=RecordSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        zone = self.zone(zone_id)
        page = Page(filter_records(visible_records(zone, self.actor), self.query), self.query)
        return page.respond(_shown(zone, page.rows))

    @route("create_dns_record", needs=WRITE, query=RecordOptions, body=NewRecordSerializer, result=RecordSerializer)
    def post(self, request: Request, zone_id: UUID) -> Response:
        zone = self.zone(zone_id)
        batch = Batch(posts=[cast(RecordFields, self.body())])
        return _saved(zone, edit_records(zone, batch, actor=self.actor), "posts")


class RecordView(ZoneScopedView):
    @route("get_dns_record", needs=READ, query=RecordOptions, result=RecordSerializer)
    def get(self, request: Request, zone_id: UUID, record_id: UUID) -> Response:
        zone = self.zone(zone_id)
        return tagged(_shown(zone, [_find(zone, record_id, self.actor)])[0])

    @route("replace_dns_record", needs=WRITE, query=RecordOptions, body=NewRecordSerializer, result=RecordSerializer)
    def put(self, request: Request, zone_id: UUID, record_id: UUID) -> Response:
        with self.unchanged(zone_id, record_id) as zone:
            edited = edit_records(zone, Batch(puts=[(record_id, cast(RecordFields, self.body()))]), actor=self.actor)
        return _saved(zone, edited, "puts")

    @route("edit_dns_record", needs=WRITE, query=RecordOptions, body=RecordPatchSerializer, result=RecordSerializer)
    def patch(self, request: Request, zone_id: UUID, record_id: UUID) -> Response:
        with self.unchanged(zone_id, record_id) as zone:
            edited = edit_records(zone, Batch(patches=[(record_id, cast(RecordFields, self.body()))]), actor=self.actor)
        return _saved(zone, edited, "patches")

    @route("delete_dns_record", needs=WRITE, result=IdSerializer)
    def delete(self, request: Request, zone_id: UUID, record_id: UUID) -> Response:
        with self.unchanged(zone_id, record_id) as zone:
            edit_records(zone, Batch(deletes=[record_id]), actor=self.actor)
        return success({"id": record_id.hex})

    @contextmanager
    def unchanged(self, zone_id: UUID, record_id: UUID) -> Iterator[Zone]:
        with self.locked_zone(zone_id) as zone:
            if "If-Match" in self.request.headers:
                self.refuse_if_stale(_shown(zone, [_find(zone, record_id, self.actor)])[0])
            yield zone


class BatchView(ZoneScopedView):
    @route("batch_dns_records", needs=WRITE, query=RecordOptions, body=BatchSerializer, result=BatchResultSerializer)
    def post(self, request: Request, zone_id: UUID) -> Response:
        """Runs deletes, patches, puts and posts, in that order: all of them or none."""
        zone, body = self.zone(zone_id), self.body()
        batch = Batch(
            deletes=[item["id"] for item in body.get("deletes", ())],
            patches=[(item["id"], item) for item in body.get("patches", ())],
            puts=[(item["id"], item) for item in body.get("puts", ())],
            posts=body.get("posts", ()),
            is_itemized=True,
        )
        edited = edit_records(zone, batch, actor=self.actor)
        return success(BatchResultSerializer(edited.records, context={"zone": zone}).data, messages=_messages(edited))


class ExportView(ZoneScopedView):
    @route("export_dns_records", needs=READ, query=ExportQuery, result=None)
    def get(self, request: Request, zone_id: UUID) -> HttpResponse:
        zone = self.zone(zone_id)
        text = export_zone_file(zone, filter_records(visible_records(zone, self.actor), self.query))
        headers = {"Content-Disposition": f'attachment; filename="{zone.name}.zone"'}
        return HttpResponse(text, content_type="text/plain; charset=utf-8", headers=headers)


class ImportView(ZoneScopedView):
    parser_classes = [MultiPartParser]

    @route("import_dns_records", needs=WRITE, query=ImportQuery, body=ImportSerializer, result=ImportResultSerializer)
    def post(self, request: Request, zone_id: UUID) -> Response:
        """Adds all of a zone file's records that the zone lacks, or none. A refusal starts with `line N: `."""
        zone, body = self.zone(zone_id), self.body()
        with previewing() if self.query["dry_run"] else nullcontext():
            imported = import_zone_file(zone, body["file"], proxied=body.get("proxied", False), actor=self.actor)
        result = {
            "recs_added": len(imported.added),
            "total_records_parsed": imported.parsed,
            "warnings": imported.warnings,
            "records": imported.added[: limits.RECORDS_IN_PREVIEW],
        }
        return success(ImportResultSerializer(result, context={"zone": zone}).data)
