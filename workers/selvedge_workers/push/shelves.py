"""Scopes in 1,024 groups with a digest each, so that an edge need list only where it differs. See Hello."""

from collections.abc import Iterator, Set
from uuid import UUID

from selvedge_workers.digest import EMPTY, adjusted, entry_hash

SHELF_BITS = 10
SHELF_COUNT = 1 << SHELF_BITS


def shelf_of(scope_id: UUID) -> int:
    return scope_id.int >> (128 - SHELF_BITS)


class Shelves:
    """Of the scopes that are not empty."""

    def __init__(self) -> None:
        self._digests = [EMPTY] * SHELF_COUNT
        self._members = [set[UUID]() for _ in range(SHELF_COUNT)]

    def replace(self, scope_id: UUID, old_digest: bytes, new_digest: bytes) -> None:
        shelf, key = shelf_of(scope_id), scope_id.bytes
        removed, added = ([] if digest == EMPTY else [entry_hash(key, digest)] for digest in (old_digest, new_digest))
        self._digests[shelf] = adjusted(self._digests[shelf], added=added, removed=removed)
        if added:
            self._members[shelf].add(scope_id)
        else:
            self._members[shelf].discard(scope_id)

    def digests(self) -> bytes:
        return b"".join(self._digests)

    def scopes_outside(self, shelves: Set[int]) -> Iterator[UUID]:
        """Nearly in the order of their ids, in which both PostgreSQL's indexes and the edge's store keep them."""
        for shelf, members in enumerate(self._members):
            if shelf not in shelves:
                yield from members
