"""The writes that would make a zone what a file says, and sending them as one change."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from selvedge_deploy.client import Answer, Refusal
from selvedge_deploy.configuration.differences import Difference
from selvedge_deploy.configuration.nodes import Place
from selvedge_deploy.configuration.remote import RemoteZone

_WAIT_SECONDS = 10


class Fault(Exception):
    """Of what is wanted at `place`."""

    def __init__(self, place: Place, message: str) -> None:
        super().__init__(message)
        self.place = place


class Stage(IntEnum):
    # Frees names and ports for what follows.
    MAKING_ROOM = 0
    WRITING = 1
    # Of what the zone referred to until now.
    CLEARING_UP = 2


@dataclass(frozen=True)
class Write:
    method: str
    path: str
    body: Any
    # Where the file has what the body says.
    place: Place
    differences: Sequence[Difference]
    # For a body that gathers several items: where each is, by its pointer.
    items: Mapping[str, Place] = field(default_factory=dict)
    stage: Stage = Stage.WRITING

    def locate(self, pointer: str) -> Place:
        steps = pointer.split("/")[1:]
        for length in range(len(steps), 0, -1):
            if place := self.items.get("/" + "/".join(steps[:length])):
                return (*place, *steps[length:])
        return self.place if self.items else (*self.place, *steps)


def in_order(writes: Sequence[Write]) -> list[Write]:
    return sorted(writes, key=lambda write: write.stage)


def send(
    zone: RemoteZone, writes: Sequence[Write], *, revision: int | None = None, dry_run: bool = False, wait: bool = True
) -> Answer:
    """Raises a Fault if the API refuses one of the writes."""
    listed = [{"method": write.method, "path": write.path, "body": write.body} for write in writes]
    try:
        return zone.client.send(
            "POST",
            f"{zone.path}/batch",
            params={"dry_run": dry_run},
            json={"writes": listed, "revision": revision},
            headers={"Prefer": f"wait={_WAIT_SECONDS}"} if wait else {},
        )
    except Refusal as refusal:
        found = re.fullmatch(r"/writes/([0-9]+)(?:/body(.*))?", refusal.pointer)
        if not found or not refusal.is_out_of_reach:
            raise
        # A message may start with its item's place in the request, which is not its place in the file.
        message = re.sub(r"^(posts|puts|deletes|rules|items)\.[0-9]+(\.|: )", "", str(refusal))
        raise Fault(writes[int(found[1])].locate(found[2] or ""), message) from None


def real_differences(writes: Sequence[Write], answer: Answer) -> Iterator[Difference]:
    """Without those that the API found to be only another spelling of what the zone has."""
    for write, outcome in zip(writes, answer.result["writes"], strict=True):
        if outcome["edits"]:
            yield from write.differences
