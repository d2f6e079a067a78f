"""The installation's systemd units."""

import filecmp
import shutil
import sys
from pathlib import Path

from selvedge import bundled
from selvedge_deploy import programs
from selvedge_deploy.errors import StackError
from selvedge_deploy.install import layout
from selvedge_deploy.install.layout import TARGET
from selvedge_deploy.install.machine import run
from selvedge_deploy.install.parts import PARTS

REDIS, EDGE = "selvedge-redis.service", "selvedge-edge.service"
API, PUSH = "selvedge@api.service", "selvedge@push.service"
PART_UNITS = [f"selvedge@{part}.service" for part in PARTS]


def install_programs() -> None:
    binary = programs.edge_binary()
    if not (layout.EDGE_BINARY.exists() and filecmp.cmp(binary, layout.EDGE_BINARY, shallow=False)):
        # Under another name first, since the running edge's file cannot be written.
        draft = Path(shutil.copyfile(binary, layout.EDGE_BINARY.with_suffix(".new")))
        draft.chmod(0o755)
        run(draft, "--version")
        draft.replace(layout.EDGE_BINARY)
    if (command := Path(sys.executable).with_name("selvedge")) != layout.COMMAND:
        layout.COMMAND.unlink(missing_ok=True)
        layout.COMMAND.symlink_to(command)
    for name in (TARGET, "selvedge@.service", REDIS, EDGE):
        unit = bundled.deploy_file(f"systemd/{name}").read_text()
        (layout.UNITS / name).write_text(unit.replace("@PYTHON@", sys.executable))
    run("systemctl", "daemon-reload")
    run("systemctl", "enable", TARGET, EDGE)
    run("systemctl", "start", REDIS)


def stop_control_plane() -> None:
    """The edge goes on serving."""
    run("systemctl", "stop", *PART_UNITS)  # each by name, because stopping the target does not wait for them


def start_control_plane() -> None:
    run("systemctl", "start", TARGET, *PART_UNITS)


def is_running(unit: str) -> bool:
    return run("systemctl", "show", "--value", "--property=ActiveState", unit).strip() == "active"


def renew_edge() -> None:
    """A running edge hands its sockets to the binary, flags and certificate that are there now."""
    was_running = is_running(EDGE)
    try:
        run("systemctl", "reload" if was_running else "restart", EDGE)
    except StackError:
        what = (
            "The new edge did not take over, so the old one still serves" if was_running else "The edge did not start"
        )
        raise failure(what, EDGE) from None


def failure(what: str, unit: str) -> StackError:
    log = run("journalctl", "--unit", unit, "--lines=15", "--output=cat", "--no-pager").strip()
    return StackError(f"{what}. The end of `journalctl -u {unit}`:\n{log}")
