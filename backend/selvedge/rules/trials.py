"""Runs `selvedge-edge try`, so that rules are judged by the code that will serve them."""

import logging
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID, uuid4

from django.conf import settings
from google.protobuf.message import DecodeError

from selvedge.api.errors import Invalid, ServerFault, TooManyRequests, Unavailable
from selvedge.contract.trial_pb2 import Trial, TrialReport
from selvedge.outbound.turns import Turns

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 10
LONGEST_SECONDS = 20


class Lane:
    """Lets a few trials of this process run at once, and of each organization one. Only so many may wait."""

    def __init__(self, width: int, *, most_per_organization: int) -> None:
        self._width = width
        self._queue = Turns(
            most=2 * most_per_organization, most_per_organization=most_per_organization, waiting_for="rules to be tried"
        )
        self._running: set[UUID] = set()
        self._changed = threading.Condition()

    @contextmanager
    def turn(self, organization_id: UUID) -> Iterator[None]:
        with self._queue.waiting(organization_id), self._place(organization_id):
            yield

    @contextmanager
    def _place(self, organization_id: UUID) -> Iterator[None]:
        def is_free() -> bool:
            return len(self._running) < self._width and organization_id not in self._running

        with self._changed:
            if not self._changed.wait_for(is_free, PATIENCE_SECONDS):
                raise TooManyRequests("Too many rules are being tried at once. Try again shortly.", retry_after=2)
            self._running.add(organization_id)
        try:
            yield
        finally:
            with self._changed:
                self._running.remove(organization_id)
                self._changed.notify_all()


# Apart, so that replays never delay the rule that stops an attack. A save that waits keeps its database
# connection, so one organization's must be fewer than the pool has.
_CHECKS, _REPLAYS = Lane(4, most_per_organization=8), Lane(2, most_per_organization=4)


def run_trial(trial: Trial, *, organization_id: UUID | None = None) -> TrialReport:
    """Without an organization it is the operator's, or the workers'."""
    with (_REPLAYS if trial.visits else _CHECKS).turn(organization_id or uuid4()):
        output = _run(trial.SerializeToString())
    try:
        return TrialReport.FromString(output)
    except DecodeError:
        logger.error("%s wrote no report. Is it the edge's binary?", settings.EDGE_BINARY)
        raise _fault() from None


def _run(trial: bytes) -> bytes:
    command = [str(settings.EDGE_BINARY), "try"]
    try:
        # It reads what tenants and visitors wrote, so it gets none of our environment's secrets.
        finished = subprocess.run(command, input=trial, capture_output=True, env={}, timeout=LONGEST_SECONDS)
    except subprocess.TimeoutExpired:
        raise Invalid(f"These rules took over {LONGEST_SECONDS} seconds to try. Use fewer or simpler ones.") from None
    except OSError as error:
        logger.error("Cannot run %s: %s", settings.EDGE_BINARY, error.strerror)
        raise Unavailable("Rules cannot be tried until the operator sets SELVEDGE_EDGE_BINARY.") from None
    if finished.returncode:
        complaint = finished.stderr[:4000].decode(errors="replace")
        logger.error("%s try ended with status %d: %r", settings.EDGE_BINARY, finished.returncode, complaint)
        raise _fault()
    return finished.stdout


def _fault() -> ServerFault:
    return ServerFault("The edge's program failed while trying the rules. The operator's log has the reason.")
