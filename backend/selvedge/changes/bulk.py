"""COPY, which is many times faster than INSERT for the rows of an import."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection, models
from psycopg.types.json import Jsonb

from selvedge.api.progress import counted


def copy_values(model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """`rows` must make no query of its own: the connection is busy until the last one is written."""
    quote = connection.ops.quote_name
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    columns = ", ".join(quote(str(by_name[name].column)) for name in names)
    json_positions = [index for index, name in enumerate(names) if isinstance(by_name[name], models.JSONField)]
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f"COPY {quote(model._meta.db_table)} ({columns}) FROM STDIN") as copy,
    ):
        for row in rows:
            values = list(row)
            for index in json_positions:
                if values[index] is not None:
                    values[index] = Jsonb(values[index])
            copy.write_row(values)


def copy_rows(rows: Sequence[models.Model]) -> None:
    """Saves new rows of one model, whose primary keys are already set."""
    model = type(rows[0])
    names = [field.attname for field in model._meta.concrete_fields if not field.generated]
    copy_values(model, names, ([getattr(row, name) for name in names] for row in counted(rows, "Saving")))
    for row in rows:
        row._state.adding = False
