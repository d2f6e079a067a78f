"""Child processes that write to a log and never outlive their parent."""

import os
import pwd
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from selvedge.bundled import deploy_file
from selvedge_deploy.errors import StackError

START_SECONDS = 120.0
STOP_SECONDS = 10.0
POLL_SECONDS = 0.02
LOG_TAIL_BYTES = 2000


@dataclass(eq=False)
class Child:
    """A program that can be started again and again.

    Start it from a thread that lives as long as it should: the kernel sends `orphan_signal` when that thread ends.
    """

    name: str
    command: Sequence[str | Path]
    log: Path
    environment: Mapping[str, str] | None = None
    user: pwd.struct_passwd | None = None
    descriptors: Sequence[int] = ()
    stop_signal: signal.Signals = signal.SIGTERM
    orphan_signal: signal.Signals = signal.SIGKILL
    _process: subprocess.Popen[bytes] | None = field(default=None, init=False)

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    @property
    def is_running(self) -> bool:
        # The process stays unreaped until `reap`, so that nothing else can be given its id meanwhile.
        flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
        return self._process is not None and os.waitid(os.P_PID, self._process.pid, flags) is None

    def start(self) -> None:
        # A change of user clears the parent-death signal, so setpriv does both, in the right order.
        launcher = [str(find_program("setpriv")), f"--pdeathsig={self.orphan_signal.name}"]
        if self.user:
            launcher += [f"--reuid={self.user.pw_uid}", f"--regid={self.user.pw_gid}", "--clear-groups"]
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                [*launcher, *self.command],
                cwd="/",
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=self.descriptors,
                start_new_session=True,  # Ctrl-C reaches only the parent, which stops its children in order.
            )

    def run(self) -> None:
        """Start it, and wait for it to end well."""
        self.start()
        try:
            while self.is_running:
                time.sleep(POLL_SECONDS)
        finally:
            status = self.reap()
        if status != 0:
            raise self.failure("failed")

    def wait_until(self, is_ready: Callable[[], object], relying_on: Sequence["Child"] = ()) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not is_ready():
            for child in (self, *relying_on):
                if not child.is_running:
                    raise child.failure("stopped while starting")
            if time.monotonic() > deadline:
                raise self.failure(f"was not ready after {START_SECONDS:.0f} s")
            time.sleep(POLL_SECONDS)

    def trade_processes(self, other: "Child") -> None:
        self._process, other._process = other._process, self._process

    def ask_to_stop(self) -> None:
        if self._process:
            os.kill(self._process.pid, self.stop_signal)
            os.killpg(self._process.pid, signal.SIGCONT)

    def reap(self) -> int | None:
        """Kill whatever is left of it and its own children, and return its exit status."""
        if not self._process:
            return None
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        status, self._process = self._process.wait(), None
        return status

    def stop(self) -> None:
        stop_together([self])

    def failure(self, what: str) -> StackError:
        with self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - LOG_TAIL_BYTES))
            tail = log.read().decode(errors="replace").strip()
        return StackError(f"{self.name} {what}. The end of {self.log}:\n{tail}")


def stop_together(children: Iterable[Child]) -> None:
    children = list(children)
    for child in children:
        child.ask_to_stop()
    deadline = time.monotonic() + STOP_SECONDS
    while any(child.is_running for child in children) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    for child in children:
        child.reap()


def find_program(name: str) -> Path:
    found = shutil.which(name)
    if not found:
        raise StackError(f"{name} is not installed. Install the Debian packages in {deploy_file('packages/run.txt')}.")
    return Path(found).absolute()
