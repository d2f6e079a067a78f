"""What an installation needs of Debian: packages, users, a database, addresses and free ports."""

import errno
import json
import os
import pwd
import re
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from psycopg import sql

from selvedge import bundled
from selvedge_deploy.errors import StackError
from selvedge_deploy.install import layout
from selvedge_deploy.install.layout import DATABASE, ROLE
from selvedge_deploy.ports import endpoint, family_of

PACKAGES = ("ca-certificates", "modsecurity-crs", "postgresql", "redis-server")


def run(*command: str | Path, user: str | None = None, text: str = "") -> str:
    account = pwd.getpwnam(user) if user else None
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    try:
        done = subprocess.run(
            command,
            input=text,
            capture_output=True,
            text=True,
            cwd="/",
            env=environment | {"DEBIAN_FRONTEND": "noninteractive"},
            user=account.pw_uid if account else None,
            group=account.pw_gid if account else None,
            extra_groups=[] if account else None,
        )
    except OSError as error:
        raise StackError(f"{command[0]} cannot be run{f' as {user}' if user else ''}: {error.strerror}.") from None
    if done.returncode:
        raise StackError(f"`{' '.join(map(str, command))}` failed:\n{(done.stdout + done.stderr)[-2000:].strip()}")
    return done.stdout


def refuse_unfit() -> None:
    if os.geteuid() != 0:
        raise StackError("Installing needs root.")
    if not (Path("/run/systemd/system").is_dir() and Path("/etc/debian_version").exists()):
        raise StackError("Installing needs Debian, started by systemd. In a container, use docker-compose.yml.")
    if layout.EDGE_SETTINGS.exists() and not layout.PLAN.exists():
        raise StackError(f"This machine is an edge of another control plane already: {layout.EDGE_SETTINGS} exists.")
    # The services do not see /tmp, and a unit file gives meaning to other characters.
    if re.fullmatch(r"(?!/tmp/|/var/tmp/)[\w./+-]+", sys.executable, re.ASCII):
        try:
            run(sys.executable, "-c", "import selvedge_deploy.install.parts", user="nobody")
        except StackError:
            pass
        else:
            return
    raise StackError(f"A service could not run {sys.executable}. Install the wheel in /opt/selvedge, with umask 022.")


def own_addresses() -> list[str]:
    """Those that last, on interfaces that are up."""
    interfaces = json.loads(run("ip", "-json", "address", "show", "up", "scope", "global"))
    found = (each for interface in interfaces for each in interface.get("addr_info", ()))
    return [each["local"] for each in found if "local" in each and not each.keys() & {"temporary", "deprecated"}]


def refuse_busy(address: str, port: int, kind: socket.SocketKind = socket.SOCK_STREAM) -> None:
    with socket.socket(family_of(address), kind) as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, kind == socket.SOCK_STREAM)
        try:
            probe.bind((address, port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise StackError(f"{endpoint(address, port)} cannot be opened: {error.strerror}.") from None
            raise StackError(f"{endpoint(address, port)} is in use. `ss -lntup sport = {port}` says by what.") from None


def install_packages() -> None:
    wanted = [*PACKAGES, *bundled.deploy_file("packages/edge-libraries.txt").read_text().split()]
    if not (missing := _missing(wanted)):
        return
    print(f"Installing {', '.join(missing)}", flush=True)
    run("apt-get", "update")
    run("apt-get", "-o", "DPkg::Lock::Timeout=300", "install", "--yes", "--no-install-recommends", *missing)
    if "redis-server" in missing:  # Debian's own instance would be open to every user
        run("systemctl", "disable", "--now", "redis-server")


def _missing(packages: Sequence[str]) -> list[str]:
    """A package counts under the names that it provides too, as libssl3t64 does for libssl3."""
    listing = run("dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n")
    present = {
        word for line in listing.splitlines() if line.startswith("installed ") for word in re.split("[ ,]", line)
    }
    return [package for package in packages if package not in present]


def add_users() -> None:
    known = {account.pw_name for account in pwd.getpwall()}
    for name in (name for name in (layout.USER, layout.EDGE_USER) if name not in known):
        run("useradd", "--system", "--user-group", "--home-dir=/nonexistent", "--shell=/usr/sbin/nologin", name)


def start_postgres() -> int:
    """Returns its port."""
    run("systemctl", "enable", "--now", "postgresql")
    return int(_psql("SHOW port"))


def has_database() -> bool:
    return bool(_psql(f"SELECT 1 FROM pg_database WHERE datname = '{DATABASE}'"))


def make_database(password: str) -> None:
    if not _psql(f"SELECT 1 FROM pg_roles WHERE rolname = '{ROLE}'"):
        _psql(f"CREATE ROLE {ROLE} LOGIN")
    _psql(f"ALTER ROLE {ROLE} PASSWORD {sql.quote(password)}")
    if not has_database():
        _psql(f"CREATE DATABASE {DATABASE} OWNER {ROLE} TEMPLATE template0 ENCODING UTF8 LOCALE 'C'")
        _psql(f"REVOKE ALL ON DATABASE {DATABASE} FROM PUBLIC")


def _psql(statement: str) -> str:
    options = ("--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1")
    return run("psql", *options, user="postgres", text=statement).strip()
