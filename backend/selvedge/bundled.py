"""Where the files that are not Python lie: inside the package if it came from a wheel, or else in the checkout."""

import os
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
# deploy/build_wheel.py fills it.
_BUNDLE = Path(__file__).with_name("_bundle")


def edge_binary() -> Path:
    return _chosen("SELVEDGE_EDGE_BINARY") or _find("selvedge-edge", in_checkout="build/edge/selvedge-edge")


def dashboard() -> Path:
    return _chosen("SELVEDGE_DASHBOARD_DIR") or _find("dashboard", in_checkout="frontend/dist")


def deploy_file(name: str) -> Path:
    """A path under deploy/systemd or deploy/packages, or requirements/run.txt."""
    return _find(name, in_checkout=f"deploy/{name}")


def _chosen(variable: str) -> Path | None:
    return Path(path) if (path := os.environ.get(variable)) else None


def _find(name: str, *, in_checkout: str) -> Path:
    return _BUNDLE / name if _BUNDLE.is_dir() else CHECKOUT / in_checkout
