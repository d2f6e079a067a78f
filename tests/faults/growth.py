"""Whether a process's memory or descriptors grow with the work that it has done."""

import re
import statistics
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tests.support.stack import descendants

FEWEST_SAMPLES = 12
ALLOWED_SHARE, ALLOWED_KIB, ALLOWED_DESCRIPTORS = 0.05, 512, 4


class Use(NamedTuple):
    kib: float
    descriptors: float


class Trend(NamedTuple):
    before: Use
    after: Use

    @property
    def is_flat(self):
        kib, descriptors = (after - before for before, after in zip(self.before, self.after, strict=True))
        return kib <= max(ALLOWED_KIB, ALLOWED_SHARE * self.before.kib) and descriptors <= ALLOWED_DESCRIPTORS


class Growth:
    def __init__(self):
        self._samples = defaultdict(list)
        self._latest = []

    def sample(self, processes):
        self._latest = []
        for process in processes:
            for pid in (process.pid, *descendants(process.pid)):
                with suppress(OSError, TypeError):
                    key = (f"{process.name} {Path(f'/proc/{pid}/comm').read_text().strip()}", pid)
                    self._samples[key].append(_use(pid))
                    self._latest.append(key)

    def trends(self):
        """For each process that has lasted: its life's second third against its last. The first is for warming up."""
        trends = {}
        for name, pid in self._latest:
            if len(samples := self._samples[name, pid]) >= FEWEST_SAMPLES:
                third = len(samples) // 3
                trends[name] = Trend(_median(samples[-2 * third : -third]), _median(samples[-third:]))
        return trends


def _use(pid):
    """Private memory only. What is shared or mapped has a fixed size, and fills at its own pace."""
    kib = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
    return Use(int(kib), len(list(Path(f"/proc/{pid}/fd").iterdir())))


def _median(samples):
    return Use(*map(statistics.median, zip(*samples, strict=True)))
