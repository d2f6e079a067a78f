"""Reading a stretch of the log. It walks changes first, and reads only the edits that are wanted of each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Sum

from selvedge.changes.models import Change, Edit

# A line's id is its change's, with the edit's position folded into these bits.
_POSITION_MASK = 2**24 - 1
_BATCH = 2000


class Place(NamedTuple):
    """Just after so many of a change's lines. Changes are never edited, so it stays put while the log grows."""

    created_on: datetime
    change_id: UUID
    lines_read: int


class Line(NamedTuple):
    change: Change
    edit: Edit
    is_whole_change: bool
    end: Place

    @property
    def id(self) -> UUID:
        return UUID(int=self.change.id.int ^ self.edit.position)


def positions_of(line_ids: Iterable[UUID]) -> list[tuple[UUID, int]]:
    """The change and the position that each of these ids stands for."""
    wanted = [line_id.int for line_id in line_ids]
    near = Q(pk__in=[])
    for number in wanted:
        near |= Q(id__range=(UUID(int=number & ~_POSITION_MASK), UUID(int=number | _POSITION_MASK)))
    found = Change.objects.filter(near).values_list("id", flat=True)
    return [(key, key.int ^ number) for key in found for number in wanted if key.int ^ number <= _POSITION_MASK]


def shared_with(organization_id: UUID) -> QuerySet[Change]:
    """Its members' personal events, and zones that it gave away."""
    return Change.objects.filter(shared_with__isnull=False, shared_with__contains=[organization_id])


@dataclass(frozen=True)
class Log:
    changes: QuerySet[Change]
    edits: Q = field(default_factory=Q)
    newest_first: bool = True

    def narrowed(self, changes: Q, edits: Q) -> "Log":
        return replace(self, changes=self.changes.filter(changes), edits=self.edits & edits)

    def count(self) -> int:
        return int(self._sized().aggregate(total=Sum("size", default=0))["total"])

    def read(self, limit: int, *, skip: int = 0, after: Place | None = None) -> list[Line]:
        changes = self._sized().order_by(*self._ordered("created_on", "id"))
        if self.edits:
            changes = changes.filter(Exists(self._own_edits().filter(self.edits)))
        # Each has at least one line, but the one that `after` is in may have none left.
        sizes = list(self._from(changes, after).values_list("id", "size")[: skip + limit + 1])
        if after and sizes and sizes[0][0] == after.change_id:
            skip += after.lines_read
        spans: dict[UUID, range] = {}
        for change_id, size in sizes:
            if span := range(size)[skip : skip + limit]:
                spans[change_id] = span
            skip, limit = max(0, skip - size), limit - len(span)
        return self._lines(spans, dict(sizes)) if spans else []

    def batches(self) -> Iterator[list[Line]]:
        after = None
        while lines := self.read(_BATCH, after=after):
            yield lines
            after = lines[-1].end

    def _lines(self, spans: dict[UUID, range], sizes: dict[UUID, int]) -> list[Line]:
        edits, keys = Edit.objects.filter(self.edits), list(spans)
        # Only the first and the last change can be cut short.
        ends = [self._part(edits.filter(change_id=key), spans[key], sizes[key]) for key in {keys[0], keys[-1]}]
        by_change: dict[UUID, list[Edit]] = {key: [] for key in keys}
        for edit in edits.filter(change_id__in=keys[1:-1] or [UUID(int=0)]).union(*ends, all=True):
            by_change[edit.change_id].append(edit)
        changes = Change.objects.annotate(last_position=self._last_position()).in_bulk(keys)
        lines = []
        for key, found in by_change.items():
            change = changes[key]
            found.sort(key=lambda edit: edit.position, reverse=self.newest_first)
            for read, edit in enumerate(found, start=spans[key].start + 1):
                lines.append(Line(change, edit, change.last_position == 0, Place(change.created_on, key, read)))
        return lines

    def _part(self, edits: QuerySet[Edit], span: range, size: int) -> QuerySet[Edit]:
        if self.edits:
            return edits.order_by(*self._ordered("position"))[span.start : span.stop]
        first = size - span.stop if self.newest_first else span.start
        return edits.filter(position__gte=first, position__lt=first + len(span))

    def _sized(self) -> QuerySet[Any]:
        if not self.edits:
            return self.changes.annotate(size=self._last_position() + 1)
        counted = self._own_edits().filter(self.edits).values("change_id").annotate(number=Count("position"))
        return self.changes.annotate(size=Subquery(counted.values("number")))

    def _from(self, changes: QuerySet[Any], place: Place | None) -> QuerySet[Any]:
        if place is None:
            return changes
        onward, back = ("lte", "gt") if self.newest_first else ("gte", "lt")
        passed = Q(created_on=place.created_on, **{f"id__{back}": place.change_id})
        return changes.filter(**{f"created_on__{onward}": place.created_on}).exclude(passed)

    def _ordered(self, *columns: str) -> list[Any]:
        return [F(column).desc() if self.newest_first else F(column).asc() for column in columns]

    def _last_position(self) -> Subquery:
        return Subquery(self._own_edits().order_by("-position").values("position")[:1])

    @staticmethod
    def _own_edits() -> QuerySet[Edit]:
        return Edit.objects.filter(change_id=OuterRef("id"))
