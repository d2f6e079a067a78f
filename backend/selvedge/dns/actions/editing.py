"""Creating, changing and deleting records. One record is a batch of one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from selvedge.api import errors
from selvedge.changes.actors import Actor
from selvedge.changes.recording import OpenChange, changing
from selvedge.dns import advice, faults, limits
from selvedge.dns.access import require_access, visible_records
from selvedge.dns.actions.room import Room
from selvedge.dns.claiming import hidden_among
from selvedge.dns.drafts import RecordDraft, RecordFields, draft_record, patch_record
from selvedge.dns.models import DnsRecord
from selvedge.dns.nodes import Nodes
from selvedge.dns.reading import ADDRESS_TYPES
from selvedge.zones.models import Zone

VALIDATION_FAILED = 1004
_OPERATIONS = ("deletes", "patches", "puts", "posts")


@dataclass(frozen=True)
class Batch:
    """Runs in the order of its fields."""

    deletes: Sequence[UUID] = ()
    patches: Sequence[tuple[UUID, RecordFields]] = ()
    puts: Sequence[tuple[UUID, RecordFields]] = ()
    posts: Sequence[RecordFields] = ()
    # Whether a refusal says which item is at fault.
    is_itemized: bool = False

    def pointer(self, operation: str, index: int) -> str:
        return f"/{operation}/{index}" if self.is_itemized else ""


@dataclass(frozen=True)
class Edited:
    records: dict[str, list[DnsRecord]] = field(default_factory=lambda: {name: [] for name in _OPERATIONS})
    warnings: list[str] = field(default_factory=list)


class _Step(NamedTuple):
    operation: str
    pointer: str
    record: DnsRecord | None
    before: RecordDraft | None
    after: RecordDraft | None


def no_such_record(pointer: str = "") -> errors.NotFound:
    return errors.NotFound("There is no such record.", code=81044, pointer=pointer)


def create_record(zone: Zone, draft: RecordDraft, *, actor: Actor) -> DnsRecord:
    """`draft` comes from `selvedge.dns.drafts.draft_record`."""
    with changing(zone, actor=actor) as change:
        return _run(zone, [_Step("posts", "", None, None, draft)], change).records["posts"][0]


def swap_records(zone: Zone, old: Sequence[DnsRecord], new: Sequence[RecordDraft], *, actor: Actor) -> list[DnsRecord]:
    """Deletes some and creates others, which it returns. `old` must have been read under the lock."""
    steps = [_Step("deletes", "", record, record.as_draft(), None) for record in old]
    steps += (_Step("posts", "", None, None, draft) for draft in new)
    with changing(zone, actor=actor) as change:
        return _run(zone, steps, change).records["posts"]


def edit_records(zone: Zone, batch: Batch, *, actor: Actor) -> Edited:
    """All of the batch or nothing."""
    with changing(zone, actor=actor) as change:
        return _run(zone, list(_steps(zone, batch, actor)), change)


def _steps(zone: Zone, batch: Batch, actor: Actor) -> Iterator[_Step]:
    ids = [*batch.deletes, *(record_id for record_id, _ in (*batch.patches, *batch.puts))]
    records = visible_records(zone, actor).in_bulk(ids)
    states = {record_id: record.as_draft() for record_id, record in records.items()}

    def current(record_id: UUID, pointer: str) -> RecordDraft:
        if record_id not in states:
            raise no_such_record(pointer and f"{pointer}/id")
        return states.pop(record_id)

    for index, record_id in enumerate(batch.deletes):
        pointer = batch.pointer("deletes", index)
        before = current(record_id, pointer)
        yield _Step("deletes", pointer, records[record_id], before, None)
    for operation, items, redraft in (("patches", batch.patches, patch_record), ("puts", batch.puts, draft_record)):
        for index, (record_id, fields) in enumerate(items):
            with _refusing(pointer := batch.pointer(operation, index)):
                before = current(record_id, pointer)
                states[record_id] = redraft(zone.name, fields, before)
            yield _Step(operation, pointer, records[record_id], before, states[record_id])
    for index, fields in enumerate(batch.posts):
        with _refusing(pointer := batch.pointer("posts", index)):
            draft = draft_record(zone.name, fields)
        yield _Step("posts", pointer, None, None, draft)


def _run(zone: Zone, steps: list[_Step], change: OpenChange) -> Edited:
    for step in steps:
        if step.after:
            require_access(change.actor, step.after.name, step.after.value.type, pointer=step.pointer)
    changes = [step for step in steps if step.before != step.after]
    drafts = [step.after for step in changes if step.after]
    touched = {draft.name for step in changes for draft in (step.before, step.after) if draft}
    consulted = {name for draft in drafts for name in advice.names_consulted(draft, zone.name)}
    nodes = zone.records.filter(name__in=touched | consulted).nodes(zone.name)
    existing = set(nodes)
    _refuse_clashes(changes, nodes)
    _refuse_overflow(zone, changes)
    warnings = chain(_stopped_wildcards(zone, drafts, nodes, existing), *(advice.about(each, nodes) for each in drafts))
    edited = Edited(warnings=list(dict.fromkeys(map(str, islice(warnings, limits.MAX_WARNINGS_OF_A_KIND)))))
    _write(zone, steps, change, edited)
    addressed = {draft.name for draft in drafts if draft.value.type in ADDRESS_TYPES}
    edited.warnings.extend(islice(hidden_among(zone, addressed), limits.MAX_WARNINGS_OF_A_KIND))
    return edited


def _refuse_clashes(steps: list[_Step], nodes: Nodes) -> None:
    for step in steps:
        with _refusing(step.pointer):
            if before := step.before:
                nodes[before.name].remove(before.value, before.proxied)
            if after := step.after:
                nodes[after.name].admit(after.value, after.proxied)
    for step in steps:
        if step.before:
            with _refusing(step.pointer):
                nodes[step.before.name].refuse_stray_glue()


def _refuse_overflow(zone: Zone, steps: list[_Step]) -> None:
    """Measuring a zone takes as long as it is large, so edits that do not grow it skip that."""
    records = sum(bool(step.after) - bool(step.before) for step in steps)
    size = sum(_size(step.after) - _size(step.before) for step in steps)
    if records > 0 or size > 0:
        with _refusing(""):
            Room(zone).take(records=records, size=size)


def _size(draft: RecordDraft | None) -> int:
    return len(draft.value.rdata) if draft else 0


def _stopped_wildcards(
    zone: Zone, drafts: list[RecordDraft], nodes: Nodes, existing: set[str]
) -> Iterator[advice.Advice]:
    """Asks the database, so it must run before the drafts are written."""
    causes = {
        found: draft.name
        for draft in drafts
        if draft.name not in existing and (found := advice.wildcard_over(draft.name, nodes)) and found[0] in existing
    }
    for (wildcard, branch), cause in islice(causes.items(), limits.MAX_WARNINGS_OF_A_KIND):
        if branch not in existing and not zone.records.below(branch).exists():
            yield advice.wildcard_stops(wildcard, branch, cause)


def _write(zone: Zone, steps: list[_Step], change: OpenChange, edited: Edited) -> None:
    now = timezone.now()
    if deleted := [step.record.id for step in steps if step.record and not step.after]:
        change.delete_all(zone.records.filter(id__in=deleted))
    for operation, _, record, _, after in steps:
        if record and after:
            with change.editing(record):
                record.take(after, now)
        elif after:
            record = DnsRecord.from_draft(zone, after, now)
        if record:
            edited.records[operation].append(record)
    change.create_all(edited.records["posts"])


@contextmanager
def _refusing(item: str) -> Iterator[None]:
    """Puts a fault as Cloudflare does: a clash under its own code, and anything else as the cause of a 1004."""
    try:
        yield
    except faults.RecordFault as fault:
        pointer = f"{item}/{fault.field}" if fault.field else item
        message = f"{item[1:].replace('/', '.')}: {fault.message}" if item else fault.message
        if isinstance(fault, faults.Clash):
            raise errors.Invalid(message, code=fault.code, pointer=pointer) from None
        cause = errors.Invalid(fault.message, code=fault.code)
        raise errors.Invalid(message, code=VALIDATION_FAILED, pointer=pointer, chain=[cause]) from None
