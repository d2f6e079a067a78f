"""Where an installation keeps its files, and the settings in them."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from selvedge.tls.files import Identity, write_private
from selvedge_deploy.errors import StackError

USER, EDGE_USER = "selvedge", "selvedge-edge"
DATABASE = ROLE = "selvedge"
EDGE_NAME = "home"
API_PORT, CONTROL_PORT = 8000, 8020

FOLDER = Path("/etc/selvedge")
PLAN = FOLDER / "install.json"
# Made once; written at each install; and the operator's, which has the last word.
SECRETS, MADE_SETTINGS, OWN_SETTINGS = FOLDER / "secrets.env", FOLDER / "install.env", FOLDER / "settings.env"
STATE = Path("/var/lib/selvedge")
REDIS_SOCKET = Path("/run/selvedge-redis/socket")
UNITS = Path("/etc/systemd/system")
TARGET = "selvedge.target"
COMMAND = Path("/usr/local/bin/selvedge")

EDGE_BINARY = Path("/usr/local/bin/selvedge-edge")
EDGE_FOLDER = Path("/etc/selvedge-edge")
EDGE_SETTINGS = EDGE_FOLDER / "edge.env"
EDGE_IDENTITY = Identity.within(EDGE_FOLDER, "edge")

_SETTING = re.compile(r"""(?:export\s+)?([A-Za-z_]\w*)\s*=\s*(?:"(.*)"|'(.*)'|(.*))""", re.ASCII)
_OF_ONE_MACHINE = re.compile(
    r"(?:export\s+)?(?:PG\w+|SELVEDGE_(?:DATABASE_URL|REDIS_URL|SECRET_KEY|OLD_SECRET_KEYS|WRAPPING_KEY_FILE))\s*="
)


def environment() -> dict[str, str]:
    return read_settings(SECRETS) | read_settings(MADE_SETTINGS) | read_settings(OWN_SETTINGS)


def read_settings(path: Path) -> dict[str, str]:
    try:
        return parse_settings(path.read_text("utf-8"), str(path))
    except FileNotFoundError:
        return {}
    except PermissionError:
        raise StackError(f"{path} cannot be read. Run this as root.") from None
    except UnicodeDecodeError:
        raise StackError(f"{path} is not UTF-8.") from None


def parse_settings(text: str, source: str) -> dict[str, str]:
    """Lines of NAME=value. Quotes around a value are dropped, and nothing in it is special."""
    settings = {}
    for number, line in enumerate(_lines(text), 1):
        if line and not line.startswith("#"):
            if "\0" in line or not (found := _SETTING.fullmatch(line)):
                raise StackError(f"Line {number} of {source} is not NAME=value.")
            settings[found[1]] = found[2] or found[3] or found[4] or ""
    return settings


def for_another_machine(text: str) -> str:
    """The settings, with those that name one machine's database and keys turned into comments."""
    return "\n".join(f"#{line}" if _OF_ONE_MACHINE.match(line) else line for line in _lines(text))


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.removeprefix("\ufeff").split("\n")]


def write_settings(path: Path, remark: str, settings: Mapping[str, str]) -> None:
    write_for_service(path, f"# {remark}\n" + "".join(f"{name}={value}\n" for name, value in settings.items()))


def write_for_service(path: Path, text: str) -> None:
    write_private(path, text.encode())
    share_with_service(path)


def share_with_service(path: Path) -> None:
    """Root's, and readable by the control plane alone."""
    shutil.chown(path, os.geteuid(), USER)
    path.chmod(0o750 if path.is_dir() else 0o640)
