"""The data folder of a local stack."""

import fcntl
import hmac
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from selvedge.bundled import CHECKOUT
from selvedge.tls.files import write_private
from selvedge_deploy.errors import StackError

LARGEST_OLD_LOG = 10 << 20


@dataclass
class State:
    """What one start leaves for the next."""

    secret_key: str = field(default_factory=lambda: secrets.token_urlsafe(48))
    email: str = "admin@selvedge.localhost"
    password: str = field(default_factory=lambda: secrets.token_hex(10))
    token: str | None = None
    # Set once the demo zone has been made, so that a deleted one stays deleted.
    demo_origin_port: int | None = None
    has_teammates: bool = False
    has_demo_rules: bool = False

    @classmethod
    def parse(cls, text: str | bytes, source: str) -> "State":
        try:
            return cls(**json.loads(text))
        except (ValueError, TypeError) as error:
            raise StackError(f"{source} is damaged: {error}") from None

    def password_of(self, teammate: str) -> str:
        """Derived, so that a start that is interrupted before it saves the state loses none."""
        return hmac.new(self.secret_key.encode(), f"password of {teammate}".encode(), "sha256").hexdigest()[:20]


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.logs = self.path / "logs"
        self.mail = self.path / "mail"
        self.fleet = self.path / "fleet"
        self.local_ca = self.path / "local-ca" / "ca.pem"
        self.key_file = self.path / "wrapping.key"
        self.stack_file = self.path / "stack.json"
        self.processes_file = self.path / "processes.json"
        self.state_file = self.path / "state.json"
        self._lock_file = self.path / "lock"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other stacks out of the folder. The kernel lifts the claim however this process ends."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = self._lock_file.open("a+")
        except OSError as error:
            raise StackError(f"{self.path} cannot be the data folder: {error.strerror}.") from None
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise StackError(
                    f"{self.path} is in use by another stack (process {self._lock_file.read_text()}). "
                    "Stop that one, or choose another --data-dir and --port-base."
                ) from None
            lock.truncate(0)
            print(os.getpid(), end="", file=lock, flush=True)
            self.withdraw()  # what a killed stack left behind
            self._prepare_logs()
            yield

    def withdraw(self) -> None:
        self.stack_file.unlink(missing_ok=True)
        self.processes_file.unlink(missing_ok=True)

    def log(self, name: str) -> Path:
        return self.logs / f"{name}.log"

    def load_state(self) -> State:
        if not self.state_file.exists():
            self.save_state(State())
        return State.parse(self.state_file.read_bytes(), str(self.state_file))

    def save_state(self, state: State) -> None:
        write_json(self.state_file, asdict(state))

    def running_environment(self) -> dict[str, str]:
        """The settings of the stack that runs here now."""
        try:
            running = json.loads(self.processes_file.read_bytes())
            os.kill(running["pids"]["stack"], 0)
        except (FileNotFoundError, NotADirectoryError, ProcessLookupError):
            raise StackError(f"No stack is running in {self.path}. Start it with `selvedge up`.") from None
        except PermissionError:
            raise StackError(f"The stack in {self.path} belongs to another user.") from None
        environment: dict[str, str] = running["environment"]
        return environment

    def _prepare_logs(self) -> None:
        self.logs.mkdir(mode=0o700, exist_ok=True)
        for log in self.logs.glob("*.log"):
            if log.stat().st_size > LARGEST_OLD_LOG:
                log.replace(log.with_suffix(".log.old"))


def default_folder() -> Path:
    if chosen := os.environ.get("SELVEDGE_DATA"):
        return Path(chosen)
    return (CHECKOUT if (CHECKOUT / "pyproject.toml").exists() else Path.cwd()) / ".selvedge"


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_private(path, json.dumps(content, indent=2).encode() + b"\n")
