"""What one edge is still owed. It keeps only where the edge differs, so one that is current costs nothing. No I/O."""

from collections import deque
from collections.abc import Collection, Mapping
from enum import Enum, auto
from itertools import chain
from uuid import UUID

from selvedge.changes.scopes import PLATFORM
from selvedge_workers.digest import EMPTY
from selvedge_workers.push.older_edges import CURRENT, Release
from selvedge_workers.push.parcels import Want
from selvedge_workers.push.stock import NOTHING, UNKNOWN, Held, Stock
from selvedge_workers.push.targets import Target, Targets

MAX_SCOPES_IN_PARCEL = 200
MAX_PARCEL_BYTES = 4 << 20
# Every other edge of this worker waits meanwhile.
EXAMINED_AT_ONCE = 1000
# A reconnection that would remove more than this share of an edge's zones, and at least this many, is suspect.
SUSPECT_SHARE, SUSPECT_COUNT = 0.1, 100


class Lane(Enum):
    QUICK = auto()  # small deltas
    BULK = auto()  # whole scopes, large deltas and catching up


class Backlog:
    def __init__(self, edge_id: UUID, targets: Targets, stock: Stock, release: Release = CURRENT) -> None:
        self._edge_id = edge_id
        self._targets = targets
        # Of a scope that is not here, the edge holds the target.
        self._held = stock.differences
        self.release = release
        # For an edge without a firewall: the scopes that have one, and those that it holds without their origins.
        self._with_firewall: set[UUID] = set()
        self._held_bare: set[UUID] = set()
        # Where the edge holds all that it can of a version, but not all of it: the digest that it has for that.
        self._partial: dict[UUID, bytes] = {}
        self._queues: dict[Lane, dict[UUID, None]] = {lane: {} for lane in Lane}  # dicts keep their order
        # Bound for the bulk lane, but too many to look at in one go.
        self._unexamined = deque[UUID]()
        self._in_flight: set[UUID] = set()
        self._wanted_whole: set[UUID] = set()
        self._refused: dict[UUID, int] = {}
        self._failed: set[UUID] = set()
        self._waiting_for: dict[UUID, set[UUID]] = {}

        gone = {key for key, held in self._held.items() if held is not NOTHING and self.target(key).digest == EMPTY}
        gone -= targets.restricted  # no name rests on these, and a reverted candidate must not stay
        doomed = len(gone & stock.zones)
        is_suspect = doomed >= SUSPECT_COUNT and doomed > SUSPECT_SHARE * stock.zone_count
        self._withheld = gone if is_suspect else set()
        self.withheld_zones = doomed if is_suspect else 0
        # After a restore, one of these may be all that serves a name until the scope that it replaced is back.
        self._removed_last = set() if is_suspect else gone
        suspects = [*(key for key in targets.required if key in self._held), *self._held]
        if not release.knows_firewall:
            self._with_firewall = {key for key, target in targets.by_scope.items() if target.has_firewall}
            suspects += self._wrongly_bare_or_not()
        self._add_many(suspects)
        self._remove_if_caught_up()

    def target(self, scope_id: UUID) -> Target:
        return self._targets[scope_id].seen_by(self._edge_id)

    def held(self, scope_id: UUID) -> Held:
        return self._held.get(scope_id) or Held.of(self.target(scope_id))

    def on_published(self, superseded: Mapping[UUID, Target]) -> None:
        """Takes the previous targets. All are noted before any is queued, since one may have to wait for another."""
        for scope_id, previous in superseded.items():
            self._held.setdefault(scope_id, Held.of(previous.seen_by(self._edge_id)))
        for scope_id in superseded:
            self.add(scope_id)
        self._remove_if_caught_up()

    def is_current(self, scope_id: UUID) -> bool:
        return scope_id not in self._in_flight and self._holds_target(scope_id)

    def _holds_target(self, scope_id: UUID) -> bool:
        is_alike = self.held(scope_id).digest == self.target(scope_id).digest
        return is_alike and (scope_id in self._held_bare) == self._must_be_bare(scope_id)

    def _must_be_bare(self, scope_id: UUID) -> bool:
        return self._is_firewalled(scope_id) and self.target(scope_id).digest != EMPTY

    def _is_firewalled(self, scope_id: UUID) -> bool:
        if self.release.knows_firewall:
            return False
        target = self.target(scope_id)
        return target.has_firewall or (target.requires is not None and self._is_firewalled(target.requires))

    def _wrongly_bare_or_not(self) -> list[UUID]:
        return [key for key in self._targets.by_scope if (key in self._held_bare) != self._must_be_bare(key)]

    def _has_reached(self, scope_id: UUID, version: int) -> bool:
        """A version that compiled to what the edge held already was never sent."""
        held = self.held(scope_id).version
        if 0 < held < version:
            return self.is_current(scope_id) and self.target(scope_id).version >= version
        return held > 0

    def is_idle(self) -> bool:
        """Whether the edge has been sent all that it can be. It may have refused some of it."""
        return not self._in_flight and not any(map(self.has_work, Lane))

    def _has_caught_up(self) -> bool:
        """Unlike being idle, a steady flow of changes does not put this off."""
        under_way = chain(self._in_flight, self._queues[Lane.QUICK])
        return not self.has_work(Lane.BULK) and all(
            self.held(scope_id).version and scope_id not in self._waiting_for for scope_id in under_way
        )

    def is_filled(self) -> bool:
        """Whether it holds some version of all that it can. One tenant's refused scope keeps no edge out of service."""
        return self._has_caught_up() and all(self.held(key).version for key in (PLATFORM.id, *self._failed))

    def is_settled(self) -> bool:
        """Whether the edge holds all that is published, and nothing else."""
        unsent = chain(self._refused, self._withheld, self._removed_last, *self._waiting_for.values())
        return self.is_idle() and all(map(self.is_current, unsent))

    def has_work(self, lane: Lane) -> bool:
        return bool(self._queues[lane] or (lane is Lane.BULK and self._unexamined))

    def add(self, scope_id: UUID, lane: Lane = Lane.QUICK) -> None:
        """Queues the scope if the edge is owed something that can be sent now."""
        for queue in self._queues.values():
            queue.pop(scope_id, None)
        target, held = self.target(scope_id), self.held(scope_id)
        if not self.release.knows_firewall and target.has_firewall != (scope_id in self._with_firewall):
            self._with_firewall ^= {scope_id}
            self._add_many([key for key in self._wrongly_bare_or_not() if key != scope_id])
        if scope_id in self._in_flight:
            return
        if self._holds_target(scope_id):
            self._held.pop(scope_id, None)
            self._failed.discard(scope_id)
            self._wake_those_waiting_for(scope_id)
            return
        is_spared = target.digest == EMPTY and (scope_id in self._withheld or scope_id in self._removed_last)
        if is_spared or self._refused.get(scope_id) == target.version:
            return
        self._withheld.discard(scope_id)
        if target.requires and not self._has_reached(target.requires, target.requires_version):
            self._waiting_for.setdefault(target.requires, set()).add(scope_id)
            return
        if held.version >= target.version:
            self._wanted_whole.add(scope_id)  # it is ahead of a database that was set back
        self._queues[Lane.BULK if scope_id in self._wanted_whole else lane][scope_id] = None

    def take(self, lane: Lane) -> tuple[Want, ...]:
        """It may be empty though the lane had work, if those examined must all wait."""
        queue, wants, size = self._queues[lane], list[Want](), 0
        if lane is Lane.BULK and len(queue) < MAX_SCOPES_IN_PARCEL:
            self._examine()
        for scope_id in queue:
            target = self.target(scope_id)
            size += target.size
            # One that went unanswered travels alone, in case it was the cause.
            is_alone = wants and UNKNOWN in (self.held(scope_id), self.held(wants[0].scope_id))
            if is_alone or (wants and (len(wants) == MAX_SCOPES_IN_PARCEL or size > MAX_PARCEL_BYTES)):
                break
            version, digest = self.held(scope_id)
            base = (0, b"") if scope_id in self._wanted_whole else (version, self._partial.get(scope_id, digest))
            conditions = target.requires_version, self._is_firewalled(scope_id)
            reader = self._edge_id if scope_id in self._targets.restricted else None
            wants.append(Want(scope_id, target.version, *base, *conditions, reader))
        for want in wants:
            del queue[want.scope_id]
            self._in_flight.add(want.scope_id)
        self._remove_if_caught_up()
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
        self._held[scope_id] = Held.of(target)
        self._failed.discard(scope_id)
        self._land(scope_id, Lane.QUICK)
        self._wake_those_waiting_for(scope_id)
        self._remove_if_caught_up()

    def _wake_those_waiting_for(self, scope_id: UUID) -> None:
        if not (waiting := self._waiting_for.pop(scope_id, None)):
            return
        if len(waiting) + len(self._queues[Lane.QUICK]) > MAX_SCOPES_IN_PARCEL:
            self._add_many(waiting)
        else:
            for each in waiting:
                self.add(each)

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

    def refused(self, scope_id: UUID, version: int, *, is_failure: bool = False) -> None:
        """That version is not sent again, unless by `retry`. A failure is the edge's fault, not the scope's."""
        self._refused[scope_id] = version
        (self._failed.add if is_failure else self._failed.discard)(scope_id)
        self._land(scope_id, Lane.QUICK)
        self._remove_if_caught_up()

    def retry(self, scope_id: UUID) -> None:
        self._refused.pop(scope_id, None)
        self.add(scope_id, Lane.BULK)

    def release_removals(self) -> None:
        released, self._withheld, self.withheld_zones = self._withheld, set(), 0
        self._add_many(released)

    def _remove_if_caught_up(self) -> None:
        if self._removed_last and self._has_caught_up():
            released, self._removed_last = self._removed_last, set()
            self._add_many(released)

    def _land(self, scope_id: UUID, lane: Lane) -> None:
        self._in_flight.remove(scope_id)
        self.add(scope_id, lane)

    def _add_many(self, scope_ids: Collection[UUID]) -> None:
        """Ahead of those that were there, which may be waiting for these."""
        self._unexamined.extendleft(reversed(list(scope_ids)))
        if len(self._unexamined) == len(scope_ids):
            self._examine()

    def _examine(self) -> None:
        for _ in range(EXAMINED_AT_ONCE):
            if self._unexamined:
                self.add(self._unexamined.popleft(), Lane.BULK)
