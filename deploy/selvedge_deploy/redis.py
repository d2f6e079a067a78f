"""A Redis server of our own, on a Unix socket that only our user may open."""

from pathlib import Path

from selvedge_deploy.processes import Child, find_program
from selvedge_deploy.sockets import accepts_connections


class Redis:
    """Keeps nothing on disk: it carries wake-up calls, never the record."""

    def __init__(self, sockets: Path, log: Path) -> None:
        self._socket = sockets / "redis" / "socket"
        self.url = f"unix://{self._socket}"
        options = ["--port", "0", "--unixsocket", str(self._socket), "--unixsocketperm", "600", "--save", ""]
        self.server = Child("redis", [find_program("redis-server"), *options, "--dir", self._socket.parent], log)

    def start(self) -> Child:
        self._socket.parent.mkdir(mode=0o700, exist_ok=True)
        self.server.start()
        self.server.wait_until(lambda: accepts_connections(self._socket))
        return self.server

    def stop(self) -> None:
        self.server.stop()
