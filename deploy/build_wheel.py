"""Hatch's hook that builds the edge, the dashboard and the contract, and puts them into the wheel."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLE = "selvedge/_bundle"
DEPLOY_FILES = ("systemd", "packages", "requirements/run.txt")


class Bundle(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":  # `make build` keeps a checkout's files up to date
            return
        files = {
            self._given("SELVEDGE_EDGE_BINARY") or self._build_edge(): f"{BUNDLE}/selvedge-edge",
            self._given("SELVEDGE_DASHBOARD_DIR") or self._build_dashboard(): f"{BUNDLE}/dashboard",
            **{path: f"selvedge/contract/{path.name}" for path in self._build_contract()},
            **{Path(self.root, "deploy", name): f"{BUNDLE}/{name}" for name in DEPLOY_FILES},
        }
        build_data["force_include"] |= {str(source): target for source, target in files.items()}
        # For any Python, but not manylinux: the edge is linked to this system's libraries.
        build_data["tag"] = f"py3-none-{sysconfig.get_platform().replace('-', '_')}"
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()

    def _given(self, variable: str) -> Path | None:
        if not (path := os.environ.get(variable)):
            return None
        if not Path(path).exists():
            self.app.abort(f"{variable} names {path}, which does not exist.")
        return Path(path).absolute()

    def _build_edge(self) -> Path:
        self._run("deploy/bootstrap", "require", "edge")
        if not Path(self.root, "build/edge/build.ninja").exists():
            self._run("meson", "setup", "build/edge", "edge-agent", "--buildtype=release")
        self._run("ninja", "-C", "build/edge", "--quiet", "selvedge-edge")
        return Path(self.root, "build/edge/selvedge-edge")

    def _build_dashboard(self) -> Path:
        folder = Path(self._scratch.name, "dashboard")
        self._run("deploy/bootstrap", "npm", "run")
        self._run("npm", "--prefix", "frontend", "run", "build", "--", "--logLevel=warn", f"--outDir={folder}")
        return folder

    def _build_contract(self) -> list[Path]:
        if not shutil.which("protoc"):
            self.app.abort("The wheel cannot be built without protoc, which Debian has in protobuf-compiler.")
        self._run("deploy/generate-contract", "edge-agent/proto", self._scratch.name)
        return sorted(Path(self._scratch.name).glob("*_pb2.py*"))

    def _run(self, *command: str) -> None:
        # pip points these at its own build environment, which would hide the system's modules from Meson.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        environment["PATH"] = f"{self.root}/build/node/bin:{os.environ['PATH']}"
        if subprocess.run(command, cwd=self.root, env=environment, check=False).returncode:
            self.app.abort(f"The wheel cannot be built, because `{' '.join(command)}` failed.")
