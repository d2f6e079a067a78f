"""How much of a zone's records is kept, and for how long."""

from dataclasses import dataclass
from datetime import timedelta

# A logbook is pruned this often, and whenever it has gained this many rows.
PRUNE_INTERVAL = timedelta(hours=1)
PRUNE_AFTER_ROWS = 1000
# Should pruning fall this far behind, the logbook takes only tallies until it has caught up.
MAX_UNPRUNED_ROWS = 100_000
# Older tallies are added up by the hour.
MINUTES_LAST = timedelta(hours=25)


@dataclass(frozen=True)
class Retention:
    age: timedelta
    rows: int

    @property
    def ceiling(self) -> int:
        """What there can be just before pruning."""
        return self.rows + PRUNE_AFTER_ROWS


EVENTS = Retention(timedelta(days=7), 50_000)
TALLIES = Retention(timedelta(days=7), 250_000)
SAMPLES = Retention(timedelta(days=1), 2000)
