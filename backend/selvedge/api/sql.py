"""Plain SQL, for the few queries on the way of every request or change. The ORM takes longer to build one of them
than PostgreSQL takes to run it."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import F, JSONField, Lookup, Model, Q


def run(statement: str, *parameters: Any) -> list[tuple[Any, ...]]:
    """The rows, if the statement returns any. JSON columns come as text."""
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else []


class _AnyOf(Lookup[Any]):
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} = ANY(%s::uuid[])", [*parameters, self.rhs]


def id_array(ids: Iterable[UUID]) -> str:
    """For `%s::uuid[]`. A list takes many times longer to adapt."""
    return "{" + ",".join(key.hex for key in ids) + "}"


def among(column: str, ids: Collection[UUID]) -> Q:
    """Like `column__in`, but with the ids as one parameter, since the ORM prepares each parameter slowly."""
    return Q(_AnyOf(F(column), id_array(ids))) if ids else Q(pk__in=[])


def columns(*models: type[Model]) -> str:
    """For a SELECT whose rows go to `instances`. The tables keep their own names."""
    return ", ".join(
        f'{model._meta.db_table}."{field.column}"' for model in models for field in model._meta.concrete_fields
    )


def instances(row: Sequence[Any], *models: type[Model]) -> list[Any]:
    """One for each model, or None where an outer join found no row."""
    remaining, found = iter(row), []
    for model in models:
        fields = model._meta.concrete_fields
        values = [
            json.loads(value) if isinstance(field, JSONField) and value is not None else value
            for field, value in zip(fields, remaining, strict=False)
        ]
        found.append(None if values[0] is None else model.from_db("default", [f.attname for f in fields], values))
    return found
