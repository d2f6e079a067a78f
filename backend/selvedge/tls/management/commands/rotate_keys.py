from argparse import ArgumentParser
from time import monotonic, sleep
from typing import Any
from uuid import UUID

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.core.management.base import CommandError

from selvedge.api.commands import ActionCommand
from selvedge.api.tasks import PUBLISH_QUEUE, wake_on_commit
from selvedge.changes.models import Secret
from selvedge.tls.actions import sealing, wrapping

POLL_SECONDS = 0.2


class Command(ActionCommand):
    help = "Replaces the keys that encrypt all secrets, in the database and on the edges. Safe to interrupt and repeat."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--patience", type=int, default=120, metavar="SECONDS", help="how long a step may stall (default: 120)"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        self._patience = options["patience"]
        with wrapping.sole_rotation():
            _require_the_present_key()
            if settings.WRAPPING_KEY_FILE:
                with wrapping.rehearsal(settings.WRAPPING_KEY_FILE) as key:
                    self._wait_until_a_worker_has(key)
            key = wrapping.propose_key()
            self._wait_until_a_worker_has(key)
            wrapping.adopt_key(key)
            self._outlast_transactions()
            self._rewrap()
            stuck = self._reseal()
            self._outlast_transactions()
            wrapping.forget_other_keys()
        self._report(_advice())
        if stuck:
            reasons = "".join(f"\n  {scope_id.hex}: {reason}" for scope_id, reason in stuck.items())
            raise CommandError(f"These scopes keep an older sealing key until they compile again:{reasons}")

    def _wait_until_a_worker_has(self, key: str) -> None:
        """A key that only this process can see would lock all others out."""
        where = "SELVEDGE_WRAPPING_KEY_FILE and user" if settings.WRAPPING_KEY_FILE else "SELVEDGE_SECRET_KEY"
        deadline = monotonic() + self._patience
        with wrapping.trial_of(key) as trial_id:
            while True:
                wake_on_commit("try_wrapping_key", trial_id.hex, queue=PUBLISH_QUEUE)
                if not Secret.objects.filter(id=trial_id).exists():
                    return
                _pause(deadline, f"No worker has the new key. Are they running, with the same {where}?")

    def _outlast_transactions(self) -> None:
        earlier, deadline = wrapping.open_transactions(), monotonic() + self._patience
        while pids := [pid for name, pid in wrapping.open_transactions().items() if name in earlier]:
            _pause(deadline, f"PostgreSQL's process {pids[0]} keeps a transaction open. Repeat this when it has ended.")

    def _rewrap(self) -> None:
        rewrapped, unreadable = wrapping.rewrap()
        self._report(f"Secrets encrypted again: {rewrapped}.")
        if unreadable:
            self.stderr.write(f"Secrets that no known key opens, and that stay as they are: {unreadable}.")

    def _reseal(self) -> dict[UUID, str]:
        sealing.new_sealing_key()
        count, deadline = None, 0.0
        while sealing.is_resealing():
            behind = sealing.reseal()
            if behind and len(stuck := sealing.stuck_scopes(behind)) == len(behind):
                return stuck
            if len(behind) != count:
                count, deadline = len(behind), monotonic() + self._patience
                self._report(f"Scopes left to seal again: {count}.")
            _pause(deadline, "The workers are not publishing. Repeat this when they are.")
        return {}

    def _report(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()


def _require_the_present_key() -> None:
    """Without it, a rotation would leave the secrets under two keys, in two files of the same name."""
    try:
        sealing.sealing_keys()
    except InvalidToken:
        raise CommandError(
            "No key that this command has opens the database's secrets. "
            "Give it the same SELVEDGE_SECRET_KEY and SELVEDGE_WRAPPING_KEY_FILE as the workers."
        ) from None


def _pause(deadline: float, complaint: str) -> None:
    if monotonic() > deadline:
        raise CommandError(complaint)
    sleep(POLL_SECONDS)


def _advice() -> str:
    if settings.WRAPPING_KEY_FILE:
        return f"The new key is in {settings.WRAPPING_KEY_FILE}. Back it up: the database is useless without it."
    if settings.SECRET_KEY_FALLBACKS:
        return "Nothing needs SELVEDGE_OLD_SECRET_KEYS any more. Remove it."
    return "The wrapping key is still SELVEDGE_SECRET_KEY. To have it replaced too, set SELVEDGE_WRAPPING_KEY_FILE."
