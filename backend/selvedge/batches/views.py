from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from uuid import UUID

from django.db import transaction
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import Message, field_errors, success
from selvedge.api.errors import ApiError, Several, Stale
from selvedge.api.views import route, tagged
from selvedge.batches.revisions import revision_of
from selvedge.batches.serializers import (
    RevisionSerializer,
    ZoneBatchQuery,
    ZoneBatchResultSerializer,
    ZoneBatchSerializer,
)
from selvedge.batches.stand_ins import StandIns
from selvedge.batches.writes import DNSSEC, Write
from selvedge.changes.edits import summarize
from selvedge.changes.recording import OpenChange, changing, previewing
from selvedge.zones.actions.proof import lock_claims
from selvedge.zones.views.base import ZoneScopedView

_SUMMARIES_SHOWN = 4


class RevisionView(ZoneScopedView):
    @route("get_zone_revision", needs=Permission.ZONE_READ, result=RevisionSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """Read it before the things on which a batch depends."""
        return tagged({"revision": revision_of(self.zone(zone_id))})


class ZoneBatchView(ZoneScopedView):
    @property
    def permission(self) -> Permission:
        """Each write needs its own route's permission, and the batch none beside those."""
        has_writes = isinstance(self.request.data, dict) and self.request.data.get("writes")
        return Permission.ZONE_READ if has_writes else super().permission

    @route(
        "batch_zone_writes",
        needs=Permission.ZONE_WRITE,
        query=ZoneBatchQuery,
        body=ZoneBatchSerializer,
        result=ZoneBatchResultSerializer,
    )
    def post(self, request: Request, zone_id: UUID) -> Response:
        """Runs the writes in order as one change: all of them or none. Each needs its own permission instead."""
        zone, body = self.zone(zone_id), self.body()
        writes: list[Write] = body["writes"]
        for index, write in enumerate(writes):
            with _blaming(index):
                write.require_offered(zone_id)
        with ExitStack() as blocks:
            if self.query["dry_run"]:
                blocks.enter_context(previewing())
            if any(write.path == DNSSEC for write in writes):
                blocks.enter_context(transaction.atomic())
                lock_claims(zone.name)  # always before the zone's own lock
            change = blocks.enter_context(changing(zone, actor=self.actor))
            revision = revision_of(zone)
            self.refuse_if_stale({"revision": revision})
            if body.get("revision", revision) != revision:
                raise Stale("The zone has changed since you read it. Read it again, then repeat your edits.")
            return self.run(writes, change)

    def run(self, writes: Sequence[Write], change: OpenChange) -> Response:
        stand_ins, outcomes, summaries, messages = StandIns(), [], [], list[Message]()
        for index, write in enumerate(writes):
            earlier, change.summary = len(change.edits), ""
            with _blaming(index):
                answer = stand_ins.resolve(write).run(change.scope.id, self)
            result, edits = answer.get("result"), change.edits[earlier:]
            stand_ins.learn(write.body, result)
            outcomes.append({"id": result.get("id") if isinstance(result, dict) else None, "edits": len(edits)})
            messages += answer.get("messages", ())
            if edits:
                summaries.append(change.summary or summarize(edits))
        change.summary = _joined(summaries)
        return success({"summary": change.summary, "writes": outcomes}, messages=messages)


def _joined(summaries: Sequence[str]) -> str:
    shown = [text[0].lower() + text[1:] if index else text for index, text in enumerate(summaries[:_SUMMARIES_SHOWN])]
    rest = len(summaries) - len(shown)
    return "; ".join([*shown, f"and {rest:,} more"] if rest else shown)


@contextmanager
def _blaming(index: int) -> Iterator[None]:
    """Has a refusal point into the batch."""
    try:
        try:
            yield
        except ValidationError as error:
            raise Several(list(field_errors(error.detail))) from None
    except ApiError as refusal:
        for each in refusal.errors if isinstance(refusal, Several) else [refusal]:
            each.pointer = f"/writes/{index}/body{each.pointer}" if each.pointer else f"/writes/{index}"
        raise
