"""Replaces a running edge with the binary that is now at its path, without a dropped connection."""

import os
import socket
import struct
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from selvedge_deploy.processes import POLL_SECONDS, Child, stop_together

CREDENTIALS = struct.Struct("iII")


class Takeovers:
    """Hears from edges as systemd does, and looks after those that drain."""

    def __init__(self) -> None:
        self.leaving: list[Child] = []
        self._notices = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._notices.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, True)
        self._notices.bind("")  # The kernel chooses an abstract name.
        self._notices.settimeout(POLL_SECONDS)

    def replace(self, edge: Child, command: Sequence[str | Path] | None = None) -> None:
        """Afterwards `edge` is the successor. If that fails, it still serves."""
        environment = dict(os.environ if edge.environment is None else edge.environment)
        environment["NOTIFY_SOCKET"] = f"@{self._notices.getsockname()[1:].decode()}"
        other = replace(edge, command=[*(command or edge.command), "--take-over"], environment=environment)
        self.leaving.append(other)
        other.start()
        while not (state := self._hear_from(other)) and other.is_running:
            continue
        if state != b"READY=1":
            raise other.failure("was not replaced, and goes on serving")
        edge.trade_processes(other)

    def _hear_from(self, child: Child) -> bytes | None:
        with suppress(TimeoutError):
            state, [(_, _, credentials)], _, _ = self._notices.recvmsg(256, socket.CMSG_SPACE(CREDENTIALS.size))
            if CREDENTIALS.unpack(credentials)[0] == child.pid:
                return state
        return None

    def tend(self) -> None:
        for child in [child for child in self.leaving if not child.is_running]:
            child.reap()
            self.leaving.remove(child)

    def close(self) -> None:
        stop_together(self.leaving)
        self._notices.close()
