from collections.abc import Iterable
from typing import TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet

from selvedge.api.envelope import Message
from selvedge.api.errors import NotFound
from selvedge.changes.kinds import kind_of

NOTE = 1400
Row = TypeVar("Row", bound=Model)


def find(rows: QuerySet[Row], row_id: UUID) -> Row:
    if row := rows.filter(pk=row_id).first():
        return row
    raise NotFound(f"There is no such {kind_of(rows.model).nouns[0]}.")


def as_messages(notes: Iterable[str]) -> list[Message]:
    return [{"code": NOTE, "message": note} for note in notes]
