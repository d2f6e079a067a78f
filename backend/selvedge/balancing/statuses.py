"""A monitor's `expected_codes`."""

import re

from selvedge.balancing.limits import MAX_STATUS_RANGES

_PART = re.compile(r"([2-5])xx|([2-5][0-9]{2})(?:-([2-5][0-9]{2}))?")


def read_statuses(text: str) -> list[tuple[int, int]]:
    """The first and last of each range. Raises ValueError."""
    if len(parts := text.lower().split(",")) > MAX_STATUS_RANGES:
        raise ValueError(f"Give at most {MAX_STATUS_RANGES} codes or ranges.")
    return [_read_range(part.strip()) for part in parts]


def _read_range(part: str) -> tuple[int, int]:
    if found := _PART.fullmatch(part):
        hundred, first, last = found.groups()
        if hundred:
            return int(hundred) * 100, int(hundred) * 100 + 99
        if first <= (last := last or first):
            return int(first), int(last)
    raise ValueError("Give codes from 200 to 599, apart by commas, such as 200, 2xx or 200-204.")
