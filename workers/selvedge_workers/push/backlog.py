"""What one edge holds, and so what it is still owed. No I/O."""

from collections.abc import Iterable
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple
from uuid import UUID

from selvedge_workers.digest import EMPTY
from selvedge_workers.push.older_edges import CURRENT, Release
from selvedge_workers.push.parcels import Want
from selvedge_workers.push.targets import Target, Targets

MAX_SCOPES_IN_PARCEL = 200
MAX_PARCEL_BYTES = 4 << 20
# A reconnection that would remove more than this share of an edge's zones, and at least this many, is suspect.
SUSPECT_SHARE, SUSPECT_COUNT = 0.1, 100


class Lane(Enum):
    QUICK = auto()  # small deltas
    BULK = auto()  # whole scopes, large deltas and catching up


class Held(NamedTuple):
    version: int
    digest: bytes


NOTHING = Held(0, EMPTY)
UNKNOWN = Held(0, b"?")


class Backlog:
    def __init__(self, targets: Targets, held: dict[UUID, Held], zones: set[UUID], release: Release = CURRENT) -> None:
        self._targets = targets
        self._held = held
        self.release = release
        # For an edge without a firewall: the scopes that have one, and those that it holds without their origins.
        self._with_firewall = {scope_id for scope_id, target in targets.by_scope.items() if target.has_firewall}
        self._held_bare: set[UUID] = set()
        # Where the edge holds all that it can of a version, but not all of it: the digest that it has for that.
        self._partial: dict[UUID, bytes] = {}
        self._queues: dict[Lane, dict[UUID, None]] = {lane: {} for lane in Lane}  # dicts keep their order
        self._in_flight: set[UUID] = set()
        self._wanted_whole: set[UUID] = set()
        self._refused: dict[UUID, int] = {}
        self._waiting_for: dict[UUID, set[UUID]] = {}

        gone = {scope_id for scope_id in held if targets[scope_id].digest == EMPTY}
        doomed = len(gone & zones)
        is_suspect = doomed >= SUSPECT_COUNT and doomed > SUSPECT_SHARE * len(zones)
        self._withheld = gone if is_suspect else set()
        self.withheld_zones = doomed if is_suspect else 0
        for scope_id in {**targets.by_scope, **held}:
            self.add(scope_id, Lane.BULK)

    def held(self, scope_id: UUID) -> Held:
        return self._held.get(scope_id, NOTHING)

    def is_current(self, scope_id: UUID) -> bool:
        return scope_id not in self._in_flight and self._holds_target(scope_id)

    def _holds_target(self, scope_id: UUID) -> bool:
        is_alike = self.held(scope_id).digest == self._targets[scope_id].digest
        return is_alike and (scope_id in self._held_bare) == self._is_firewalled(scope_id)

    def _is_firewalled(self, scope_id: UUID) -> bool:
        if self.release.knows_firewall:
            return False
        target = self._targets[scope_id]
        return target.has_firewall or (target.requires is not None and self._is_firewalled(target.requires))

    def _has_reached(self, scope_id: UUID, version: int) -> bool:
        """A version that compiled to what the edge held already was never sent."""
        held = self.held(scope_id).version
        if 0 < held < version:
            return self.is_current(scope_id) and self._targets[scope_id].version >= version
        return held > 0

    def is_settled(self) -> bool:
        """Whether the edge holds all that is published, and nothing else."""
        if self._in_flight or any(self._queues.values()):
            return False
        return all(map(self.is_current, chain(self._refused, self._withheld, *self._waiting_for.values())))

    def has_work(self, lane: Lane) -> bool:
        return bool(self._queues[lane])

    def add(self, scope_id: UUID, lane: Lane = Lane.QUICK) -> None:
        """Queues the scope if the edge is owed something that can be sent now."""
        for queue in self._queues.values():
            queue.pop(scope_id, None)
        target, held = self._targets[scope_id], self.held(scope_id)
        if not self.release.knows_firewall and target.has_firewall != (scope_id in self._with_firewall):
            self._with_firewall ^= {scope_id}
            affected = [key for key in self._held if (key in self._held_bare) != self._is_firewalled(key)]
            self._add_all((key for key in affected if key != scope_id), Lane.BULK)
        if scope_id in self._in_flight:
            return
        if self._holds_target(scope_id):
            self._wake_those_waiting_for(scope_id)
            return
        if self._refused.get(scope_id) == target.version or (scope_id in self._withheld and target.digest == EMPTY):
            return
        self._withheld.discard(scope_id)
        if target.requires and not self._has_reached(target.requires, target.requires_version):
            self._waiting_for.setdefault(target.requires, set()).add(scope_id)
            return
        if held.version >= target.version:
            self._wanted_whole.add(scope_id)  # it is ahead of a database that was set back
        self._queues[Lane.BULK if scope_id in self._wanted_whole else lane][scope_id] = None

    def take(self, lane: Lane) -> tuple[Want, ...]:
        queue, wants, size = self._queues[lane], list[Want](), 0
        for scope_id in queue:
            target = self._targets[scope_id]
            size += target.size
            # One that went unanswered travels alone, in case it was the cause.
            is_alone = wants and UNKNOWN in (self.held(scope_id), self.held(wants[0].scope_id))
            if is_alone or (wants and (len(wants) == MAX_SCOPES_IN_PARCEL or size > MAX_PARCEL_BYTES)):
                break
            version, digest = self.held(scope_id)
            base = (0, b"") if scope_id in self._wanted_whole else (version, self._partial.get(scope_id, digest))
            wants.append(Want(scope_id, target.version, *base, target.requires_version, self._is_firewalled(scope_id)))
        for want in wants:
            del queue[want.scope_id]
            self._in_flight.add(want.scope_id)
        return tuple(wants)

    def applied(self, scope_id: UUID, target: Target, digest: bytes | None = None, *, is_bare: bool = False) -> None:
        """`digest` is the update's, in case entries were left out of it. A bare scope was sent without its origins."""
        if is_bare and target.digest != EMPTY:
            self._held_bare.add(scope_id)
        else:
            self._held_bare.discard(scope_id)
        self._partial.pop(scope_id, None)
        if digest and digest != target.digest:
            self._partial[scope_id] = digest
        self._wanted_whole.discard(scope_id)
        self._refused.pop(scope_id, None)
        if target.digest == EMPTY:
            self._held.pop(scope_id, None)
        else:
            self._held[scope_id] = Held(target.version, target.digest)
        self._land(scope_id, Lane.QUICK)
        self._wake_those_waiting_for(scope_id)

    def _wake_those_waiting_for(self, scope_id: UUID) -> None:
        waiting = self._waiting_for.pop(scope_id, set())
        self._add_all(waiting, Lane.BULK if len(waiting) > MAX_SCOPES_IN_PARCEL else Lane.QUICK)

    def premature(self, scope_id: UUID) -> None:
        self._land(scope_id, Lane.QUICK)

    def too_large(self, scope_id: UUID) -> None:
        self._land(scope_id, Lane.BULK)

    def wrong_base(self, scope_id: UUID) -> None:
        self._wanted_whole.add(scope_id)
        self._land(scope_id, Lane.BULK)

    def unanswered(self, scope_id: UUID) -> None:
        """The edge may or may not have applied it."""
        self._held[scope_id] = UNKNOWN
        self.wrong_base(scope_id)

    def refused(self, scope_id: UUID, version: int) -> None:
        """That version is not sent again, unless by `retry`."""
        self._refused[scope_id] = version
        self._land(scope_id, Lane.QUICK)

    def retry(self, scope_id: UUID) -> None:
        self._refused.pop(scope_id, None)
        self.add(scope_id, Lane.BULK)

    def release_removals(self) -> None:
        released, self._withheld, self.withheld_zones = self._withheld, set(), 0
        self._add_all(released, Lane.BULK)

    def _land(self, scope_id: UUID, lane: Lane) -> None:
        self._in_flight.remove(scope_id)
        self.add(scope_id, lane)

    def _add_all(self, scope_ids: Iterable[UUID], lane: Lane) -> None:
        for scope_id in scope_ids:
            self.add(scope_id, lane)
