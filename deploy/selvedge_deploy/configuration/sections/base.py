import json
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import Any, ClassVar

from selvedge_deploy.configuration.plans import Write
from selvedge_deploy.configuration.remote import Json, RemoteZone
from selvedge_deploy.configuration.shapes import Shape

Key = Callable[[Json], Hashable]


class Section(ABC):
    """One top-level key of a file. It reads its part of the zone once, and only through Cloudflare's own routes."""

    name: ClassVar[str]
    shape: ClassVar[Shape]

    def __init__(self, zone: RemoteZone) -> None:
        self.zone = zone
        # What `present` had to leave out, with the reason.
        self.unread: list[str] = []

    @abstractmethod
    def present(self) -> Any:
        """As a file has it: without ids, times and defaults."""

    @abstractmethod
    def plan(self, wanted: Any) -> list[Write]:
        """Raises a Fault for what it can tell that the API would not take."""

    def to_copy(self) -> Any:
        """What an import asks of another zone."""
        return self.present()


def lean(item: Json, defaults: Mapping[str, Any], keys: Collection[str] | None = None) -> Json:
    """The `keys` that say something, in that order."""
    kept = {}
    for key in item if keys is None else keys:
        value, default = item.get(key), defaults.get(key)
        if isinstance(value, dict) and isinstance(default, dict):
            value = lean(value, default)
        if value not in (None, [], {}, default):
            kept[key] = value
    return kept


def whole(item: Json) -> Hashable:
    return json.dumps(item, sort_keys=True)


def pair(present: Sequence[Json], wanted: Sequence[Json], *keys: Key) -> dict[int, int]:
    """For each wanted item's index, that of the present one which it stands for. A key of None pairs nothing."""
    pairs: dict[int, int] = {}
    for key in keys:
        taken, free = set(pairs.values()), defaultdict[Hashable, deque[int]](deque)
        for index, item in enumerate(present):
            if index not in taken and len(pairs) < len(wanted) and (found := key(item)) is not None:
                free[found].append(index)
        for index, item in enumerate(wanted):
            if index not in pairs and free and (candidates := free.get(key(item))):
                pairs[index] = candidates.popleft()
    return pairs


def unpaired(present: Sequence[Json], pairs: Mapping[int, int]) -> list[int]:
    return sorted(set(range(len(present))) - set(pairs.values()))
