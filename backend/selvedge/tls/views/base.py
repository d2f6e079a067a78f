from collections.abc import Iterable

from selvedge.api.envelope import Message

NOTE = 1400


def as_messages(notes: Iterable[str]) -> list[Message]:
    return [{"code": NOTE, "message": note} for note in notes]
