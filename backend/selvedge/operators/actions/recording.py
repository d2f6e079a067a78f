from collections.abc import Iterator
from contextlib import contextmanager

from selvedge.changes.actors import Actor
from selvedge.changes.recording import OpenChange, changing
from selvedge.changes.scopes import PLATFORM, Scoped


@contextmanager
def operating_on(owner: Scoped, *, actor: Actor) -> Iterator[OpenChange]:
    """`changing`, with a line in the platform's audit log as well as in the owner's."""
    with changing(owner, actor=actor) as change:
        change.shared_with.add(PLATFORM.id)
        yield change
