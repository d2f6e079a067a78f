"""Which kinds of row a scope has, in one query. Most scopes have few of the many."""

from functools import cache
from typing import Any
from uuid import UUID, uuid4

from selvedge.api import sql
from selvedge.changes.kinds import Kind, registered

_PLACEHOLDER = uuid4()


def kinds_owned_by(scope_id: UUID) -> list[Kind]:
    """In the order of their registration."""
    kinds = [kind for kind in registered().values() if kind.owner_columns]
    queries = [_owned_rows(kind.name) for kind in kinds]
    tests = ", ".join(f"EXISTS ({statement})" for statement, _ in queries)
    values = [scope_id if value == _PLACEHOLDER else value for _, parameters in queries for value in parameters]
    return [kind for kind, is_owned in zip(kinds, sql.run(f"SELECT {tests}", *values)[0], strict=True) if is_owned]


@cache
def _owned_rows(kind_name: str) -> tuple[str, tuple[Any, ...]]:
    statement, parameters = registered()[kind_name].owned_by(_PLACEHOLDER).values("pk").query.sql_with_params()
    assert _PLACEHOLDER in parameters, f"the owner of a {kind_name} is not named by a UUID"
    return statement, parameters
