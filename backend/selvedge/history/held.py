"""A change that only asks for approval reports how the change that it asked for is doing."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from uuid import UUID


class Outcome(NamedTuple):
    # "awaiting_approval", "applied", or the way in which it came to nothing.
    status: str
    applied_id: UUID | None


Source = Callable[[Sequence[UUID]], Mapping[UUID, Outcome]]
_sources: list[Source] = []


def register_outcomes(source: Source) -> None:
    _sources.append(source)


def outcomes_of(change_ids: Sequence[UUID]) -> dict[UUID, Outcome]:
    return {key: outcome for source in _sources for key, outcome in source(change_ids).items()}
