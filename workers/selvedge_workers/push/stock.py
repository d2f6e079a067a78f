"""Where an edge that has just connected differs from what is published. No I/O."""

from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple, Self
from uuid import UUID

from selvedge.contract import edge_pb2
from selvedge_workers.digest import EMPTY
from selvedge_workers.push.connection import ProtocolError
from selvedge_workers.push.shelves import shelf_of
from selvedge_workers.push.targets import Target, Targets


class Held(NamedTuple):
    version: int
    digest: bytes

    @classmethod
    def of(cls, target: Target) -> "Held":
        return NOTHING if target.digest == EMPTY else cls(target.version, target.digest)


NOTHING = Held(0, EMPTY)
UNKNOWN = Held(0, b"?")


class Stock(NamedTuple):
    # Of every other scope it holds what is published for it.
    differences: dict[UUID, Held]
    # The scopes that it has listed as zones, and how many zones it holds in all.
    zones: set[UUID]
    zone_count: int

    @classmethod
    def of(cls, edge_id: UUID, reply: edge_pb2.Reply, targets: Targets, superseded: Mapping[UUID, Target]) -> Self:
        """`superseded` has the targets that the Hello was made from, where they have changed since."""
        inventory, zones = reply.inventory, set[UUID]()
        if not reply.HasField("inventory"):
            raise ProtocolError("it sent no valid inventory")
        matching = set(inventory.matching_shelves)
        held = dict.fromkeys(targets.shelves.scopes_outside(matching), NOTHING)
        told = {scope_id: targets[scope_id] for scope_id in targets.restricted} | dict(superseded)
        known = {scope_id: Held.of(target) for scope_id, target in told.items() if shelf_of(scope_id) in matching}
        for scope in inventory.scopes:
            if len(scope.id) != 16:
                raise ProtocolError("it sent no valid inventory")
            known[scope_id := UUID(bytes=scope.id)] = Held(scope.version, scope.digest)
            if scope.is_zone:
                zones.add(scope_id)
        held |= known
        for scope_id in chain(known, targets.restricted):
            if scope_id in held and held[scope_id].digest == targets[scope_id].seen_by(edge_id).digest:
                del held[scope_id]
        return cls(held, zones, max(inventory.zone_count, len(zones)))
