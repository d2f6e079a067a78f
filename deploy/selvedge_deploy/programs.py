"""The command lines of the local stack's own programs."""

import os
import signal
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from selvedge import bundled
from selvedge.tls.files import Identity
from selvedge_deploy.errors import StackError
from selvedge_deploy.folder import DataFolder
from selvedge_deploy.ports import EdgePorts, Ports, endpoint, loopback_addresses
from selvedge_deploy.processes import Child

ALONE = ("--without-gossip", "--without-mingle", "--without-heartbeat")


def worker(queues: str, app: str, *options: str) -> list[str]:
    """Python's arguments after `-m`."""
    name = f"{queues.partition(',')[0]}@%h"
    return ["celery", "--quiet", "--app", app, "worker", "-Q", queues, "-n", name, *options, *ALONE]


def control_plane(folder: DataFolder, ports: Ports, environment: Mapping[str, str]) -> dict[str, Child]:
    commands = {
        "api": ["selvedge_deploy.api", str(ports.api)],
        "publish": worker("publish", "selvedge_workers", "--pool=threads", "--concurrency=4"),
        "slow": worker("slow", "selvedge_workers", "--concurrency=2"),
        "mail": worker("mail,lookups", "selvedge_workers", "--pool=threads", "--concurrency=10"),
        "certificates": worker("certificates", "selvedge_workers", "--pool=threads", "--concurrency=4"),
        "push": worker("push", "selvedge_workers.push.app", "--pool=solo"),
        "beat": ["celery", "--quiet", "--app", "selvedge_workers", "beat", "--schedule", str(folder.path / "beat")],
    }
    return {
        name: Child(name, [sys.executable, "-m", *command], folder.log(name), environment)
        for name, command in commands.items()
    }


def mailbox(folder: DataFolder, port: int) -> Child:
    command = [sys.executable, "-m", "selvedge_deploy.mailbox", str(port), str(folder.mail)]
    return Child("mailbox", command, folder.log("mailbox"))


def demo_origin(folder: DataFolder, port: int) -> Child:
    command = [sys.executable, "-m", "selvedge_deploy.demo.origin", str(port)]
    return Child("demo-origin", command, folder.log("demo-origin"))


@dataclass(frozen=True)
class EdgeOptions:
    """The same for every edge."""

    cores: int
    resolver: str | None
    geoip: Sequence[Path]
    trusted_proxies: Sequence[str]

    def flags(self) -> list[str]:
        values: dict[str, Sequence[object]] = {
            "--cores": [self.cores],
            "--resolver": [self.resolver] if self.resolver else [],
            "--geoip": self.geoip,
            "--trusted-proxy": self.trusted_proxies,
        }
        return [word for flag, each in values.items() for value in each for word in (flag, str(value))]


def edge(name: str, folder: DataFolder, ports: EdgePorts, identity: Identity, options: EdgeOptions) -> Child:
    store = folder.path / "edges" / name
    store.mkdir(mode=0o700, parents=True, exist_ok=True)
    command: list[str | Path] = [edge_binary(), "--name", name, "--store", store, *options.flags()]
    for address in loopback_addresses():
        for option, port in (("--dns", ports.dns), ("--http", ports.http), ("--https", ports.https)):
            command += [option, endpoint(address, port)]
    for address in ports.spectrum_addresses:
        command += ["--spectrum", f"{endpoint(address, ports.spectrum[0])}-{ports.spectrum[-1]}"]
    command += ["--control", endpoint("127.0.0.1", ports.control)]
    command += ["--ca", identity.ca, "--cert", identity.certificate, "--key", identity.key]
    # The control plane's settings hold the database's key, which an edge must never have.
    environment = {key: value for key, value in os.environ.items() if not key.startswith("SELVEDGE_")}
    return Child(name, command, folder.log(name), environment, orphan_signal=signal.SIGTERM)


def edge_binary() -> Path:
    return _built(bundled.edge_binary())


def dashboard() -> Path:
    return _built(bundled.dashboard())


def _built(path: Path) -> Path:
    if not path.exists():
        raise StackError(f"{path} is missing. `make build` makes it.")
    return path.absolute()
