"""A PostgreSQL server of our own, on a Unix socket in a folder that only its user may enter."""

import os
import pwd
import shutil
import signal
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import psycopg

from selvedge_deploy.errors import StackError
from selvedge_deploy.processes import Child, find_program

DATABASE = ROLE = "selvedge"
DEBIAN_VERSIONS = Path("/usr/lib/postgresql")


class Postgres:
    """The cluster in `folder`, made on first start. `sockets` is a folder from `make_socket_folder`."""

    def __init__(self, folder: Path, sockets: Path, log: Path, *, durable: bool = True) -> None:
        self.url = f"postgresql://{ROLE}@{quote(str(sockets / 'postgres'), safe='')}:5432/{DATABASE}"
        self._folder = folder
        self._sockets = sockets / "postgres"
        self._log = log
        self._durable = durable
        self._descriptor: int | None = None
        self.server: Child | None = None

    def start(self) -> Child:
        """Return once the server accepts connections and has our database."""
        user = _unprivileged_user()
        for folder in (self._folder, self._sockets):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if user and folder.stat().st_uid != user.pw_uid:
                for path in (folder, *folder.rglob("*")):
                    os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
        # That user may be barred from the folders above ours, such as /root. An open descriptor leads straight in.
        self._descriptor = os.open(self._folder, os.O_RDONLY | os.O_DIRECTORY)
        if not (self._folder / "data").exists():
            self._make_cluster()

        settings = {"listen_addresses": "", "unix_socket_directories": self._sockets, "max_connections": 200}
        if not self._durable:
            settings |= {"fsync": "off", "full_page_writes": "off"}
        self.server = self._child("postgres", "data", [f"--{name}={value}" for name, value in settings.items()])
        self.server.start()
        self.server.wait_until(self._has_database)
        return self.server

    def stop(self) -> None:
        if self.server:
            self.server.stop()
        if self._descriptor is not None:
            os.close(self._descriptor)
        self.server = self._descriptor = None

    def _make_cluster(self) -> None:
        # Made under another name first, so that an interrupted start leaves nothing that looks like a cluster.
        shutil.rmtree(self._folder / "draft", ignore_errors=True)
        options = [f"--username={ROLE}", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-instructions"]
        self._child("initdb", "draft", options if self._durable else [*options, "--no-sync"]).run()
        (self._folder / "draft").rename(self._folder / "data")

    def _child(self, program: str, cluster: str, options: Sequence[str]) -> Child:
        assert self._descriptor is not None
        version_file = self._folder / cluster / "PG_VERSION"
        version = version_file.read_text().strip() if version_file.exists() else None
        return Child(
            program,
            [find_postgres_program(program, version), "-D", f"/proc/self/fd/{self._descriptor}/{cluster}", *options],
            self._log,
            environment={"PATH": os.environ.get("PATH", os.defpath), "TZ": "UTC"},
            user=_unprivileged_user(),
            descriptors=[self._descriptor],
            stop_signal=signal.SIGINT,  # "fast": does not wait for clients to leave
            orphan_signal=signal.SIGINT,
        )

    def _has_database(self) -> bool:
        try:
            with psycopg.connect(self.url, dbname="postgres", autocommit=True) as connection:
                if not connection.execute("SELECT FROM pg_database WHERE datname = %s", [DATABASE]).rowcount:
                    connection.execute(f"CREATE DATABASE {DATABASE}")
        except psycopg.OperationalError:
            return False
        return True


def find_postgres_program(name: str, version: str | None = None) -> Path:
    """Debian keeps each major version's programs off the PATH. Without a `version`, the newest will do."""
    servers = sorted(DEBIAN_VERSIONS.glob(f"{version or '[1-9][0-9]'}/bin/postgres"))
    return servers[-1].with_name(name) if servers else find_program(name)


def _unprivileged_user() -> pwd.struct_passwd | None:
    """Whom to run as when we are root, which PostgreSQL refuses to be."""
    if os.geteuid() != 0:
        return None
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        raise StackError("PostgreSQL does not run as root, and this machine has no user named postgres.") from None
