"""Rules are ordered by numbers with gaps, so that moving one edits no other and can be undone by itself."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

GAP = 1 << 20


def ranked(present: Sequence[int | None]) -> list[int]:
    """Ascending ranks for rules in this order, keeping as many as it can of those that they have."""
    kept = _longest_ascending(present)
    if not kept:
        return [GAP * number for number in range(1, len(present) + 1)]
    (first, lowest), (last, highest) = kept[0], kept[-1]
    ranks = [lowest - GAP * distance for distance in range(first, 0, -1)]
    for (start, low), (end, high) in pairwise(kept):
        if not (step := (high - low) // (end - start)):
            return ranked([None] * len(present))
        ranks += [low + step * distance for distance in range(end - start)]
    return ranks + [highest + GAP * distance for distance in range(len(present) - last)]


def _longest_ascending(ranks: Sequence[int | None]) -> list[tuple[int, int]]:
    """Positions and ranks."""
    ends: list[tuple[int, int]] = []  # for each length, the lowest end of a run that long
    previous: dict[int, tuple[int, int] | None] = {}
    for position, rank in enumerate(ranks):
        if rank is not None:
            length = bisect_left(ends, rank, key=lambda end: end[1])
            previous[position] = ends[length - 1] if length else None
            ends[length : length + 1] = [(position, rank)]
    run, link = [], ends[-1] if ends else None
    while link:
        run.append(link)
        link = previous[link[0]]
    return run[::-1]
