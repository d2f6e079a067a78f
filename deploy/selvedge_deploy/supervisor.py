"""Starts children again when they end."""

import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from selvedge_deploy.processes import Child

FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 5.0
STEADY_SECONDS = 3.0


@dataclass
class _Watch:
    child: Child
    started_at: float = field(default_factory=time.monotonic)
    restart_at: float | None = None
    pause: float = 0.0


class Supervisor:
    """A child that keeps ending soon after its start is given ever longer pauses, but never given up."""

    def __init__(self, children: Iterable[Child]) -> None:
        self._watches = [_Watch(child) for child in children]

    def tend(self) -> bool:
        """Do what is due, without waiting. Returns whether a child has a new process id."""
        return any([self._tend(watch, time.monotonic()) for watch in self._watches])  # noqa: C419 (tend every one)

    def _tend(self, watch: _Watch, now: float) -> bool:
        child = watch.child
        if watch.restart_at is None and not child.is_running:
            status = child.reap() or 0
            was_steady = now - watch.started_at >= STEADY_SECONDS
            watch.pause = min(max(0 if was_steady else 2 * watch.pause, FIRST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS)
            watch.restart_at = now + watch.pause
            cause = f"signal {-status}" if status < 0 else f"status {status}"
            print(f"{child.name} ended with {cause} and will be started again. See {child.log}", file=sys.stderr)
        if watch.restart_at is None or now < watch.restart_at:
            return False
        child.start()
        watch.started_at, watch.restart_at = now, None
        return True
