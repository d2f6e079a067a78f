"""Installed outside the checkout, `selvedge up` runs the main job."""

import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import httpx
import pytest

from selvedge import bundled
from selvedge_deploy.demo import HOST
from selvedge_deploy.demo.origin import SITE
from tests.support.conformance import thorough
from tests.support.resolver import Resolver
from tests.support.stack import Stack, outside_environment

# The files of the checkout must be out of reach.
UNSET = {"SELVEDGE_EDGE_BINARY": "", "SELVEDGE_DASHBOARD_DIR": "", "PYTHONPATH": ""}


def run(*command, **variables):
    environment = outside_environment() | UNSET | variables
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def does_the_main_job(environment, folder):
    with Resolver() as resolver, Stack(folder, resolver, UNSET, program=environment / "bin/selvedge") as stack:
        stack.start("--edges=1")
        (edge,) = stack.edges
        for variable in ("SELVEDGE_EDGE_BINARY", "SELVEDGE_DASHBOARD_DIR"):
            assert Path(stack.environment[variable]).is_relative_to(environment)
        assert '<div id="root">' in httpx.get(stack.info["dashboard"], trust_env=False).text
        saved = stack.add_record(zone := stack.add_zone(), "www", "198.51.100.1")
        assert saved.headers["Selvedge-Live"] == "1/1"
        assert edge.values(f"www.{zone['name']}") == {"198.51.100.1"}
        assert edge.fetch_securely(HOST) == (200, (SITE / "index.html").read_bytes())
        assert edge.fetch(HOST, "/wp-login.php")[0] == 403


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """From the edge and the dashboard that are built already."""
    folder = tmp_path_factory.mktemp("wheel")
    built = {"SELVEDGE_EDGE_BINARY": str(bundled.edge_binary()), "SELVEDGE_DASHBOARD_DIR": str(bundled.dashboard())}
    building = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={folder}"]
    run("env", f"--chdir={bundled.CHECKOUT}", *building, **built)
    return next(folder.iterdir())


def test_the_wheel_holds_every_file_of_the_packages_but_their_tests(wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    wanted = {
        str(file.relative_to(package.parent))
        for package in bundled.CHECKOUT.glob("*/selvedge*/")
        for file in package.rglob("*")
        if file.is_file() and not {"tests", "__pycache__"} & set(file.relative_to(package).parts)
    }
    assert {name for name in names if not name.startswith(("selvedge/_bundle/", "selvedge-"))} == wanted
    assert "selvedge/_bundle/systemd/selvedge-edge.service" in names
    assert wheel.name.endswith(f"-py3-none-linux_{os.uname().machine}.whl")


def test_the_installed_wheel_does_the_main_job(wheel, tmp_path):
    environment = tmp_path / "venv"
    venv.create(environment, symlinks=True)
    installing = [sys.executable, "-m", "pip", f"--python={environment}/bin/python", "install"]
    run(*installing, "--no-index", "--no-deps", "--no-compile", wheel)
    # Lends it the dependencies. The .pth file that leads to the checkout is not read this way.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert run(environment / "bin/python", "-Ic", "import selvedge; print(selvedge.__file__)").startswith(str(packages))
    does_the_main_job(environment, tmp_path / "data")


@thorough
@pytest.mark.timeout(1800)
def test_installed_from_a_git_url_it_does_the_main_job(tmp_path):
    """Builds the last commit from nothing, and takes the newest dependencies that it allows."""
    venv.create(tmp_path / "venv", symlinks=True, with_pip=True)
    run(tmp_path / "venv/bin/pip", "install", f"git+{bundled.CHECKOUT.as_uri()}")
    does_the_main_job(tmp_path / "venv", tmp_path / "data")
