"""The edge's package, from installing to purging, under a real systemd."""

import http.client
import json
import os
import re
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from selvedge import bundled
from tests.deployments import needs
from tests.deployments.machine import Machine
from tests.support.conformance import thorough
from tests.support.resolver import Resolver
from tests.support.stack import Edge, Stack
from tests.support.waiting import wait_for
from tests.support.web import serving

pytestmark = thorough
UNIT = "selvedge-edge.service"


def output(*command, **variables):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def pack(folder, time):
    return output(bundled.deploy_file("build-deb"), bundled.edge_binary(), folder, SOURCE_DATE_EPOCH=str(time))


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return pack(tmp_path_factory.mktemp("package"), 1_700_000_000)


def test_lintian_has_no_warning(package):
    assert output("lintian", "--fail-on=error,warning", package) == ""


def test_the_scripts_pass_shellcheck():
    scripts = ("bootstrap", "build-deb", "generate-contract", "debian/postinst", "debian/prerm", "debian/postrm")
    assert output("shellcheck", *map(bundled.deploy_file, scripts)) == ""


def test_the_list_of_libraries_has_all_that_the_binary_needs(package):
    needed = set(re.findall(r"\b(z?lib[\w.+-]+)", output("dpkg-deb", "--field", package, "Depends")))
    listed = bundled.deploy_file("packages/edge-libraries.txt").read_text().split()
    assert needed - {"libc6", "libgcc-s1"} == set(listed)


@contextmanager
def visiting(edge, host):
    """Every query and request meanwhile must succeed, on new connections and on one that is kept."""
    is_over = threading.Event()

    def visit():
        rounds = 0
        with closing(http.client.HTTPConnection("127.0.0.1", edge.http_port, timeout=60)) as kept:
            while not is_over.wait(0.01):
                kept.request("GET", "/", headers={"Host": host})
                assert kept.getresponse().read() == b"hello"
                assert edge.fetch(host) == (200, b"hello")
                assert edge.values(host)
                rounds += 1
        return rounds

    with ThreadPoolExecutor() as threads:
        visits = threads.submit(visit)
        try:
            yield
        finally:
            is_over.set()
        assert visits.result() > 0


@needs.root
@pytest.mark.timeout(1800)
def test_an_edge_is_installed_joins_is_upgraded_under_traffic_and_is_purged(package, tmp_path):
    with (
        Machine(tmp_path) as machine,
        machine.network.entered(),
        Resolver() as resolver,
        Stack(tmp_path / "data", resolver) as stack,
        serving(lambda _: (200, {}, b"hello")) as origin,
    ):

        def install(file):
            shutil.copy(file, machine.path("/tmp/edge.deb"))
            machine.run("apt-get", "install", "--yes", "/tmp/edge.deb")

        def unit(name):
            return machine.run("systemctl", "show", "--value", f"--property={name}", UNIT).strip()

        def set_flags(flags):
            machine.path("/etc/default/selvedge-edge").write_text(f'EDGE_FLAGS="--cache-disk 0 {flags}"\n')

        install(package)
        assert unit("ActiveState") == "inactive"
        assert machine.attempt("systemd-analyze", "verify", UNIT).stderr == ""
        machine.run("systemd-analyze", "security", "--threshold=35", UNIT)

        stack.start("--edges=1", "--no-demo")
        zone = stack.add_zone()
        host = f"www.{zone['name']}"
        stack.add_record(zone, "www", "127.0.0.1", proxied=True, settings={"origin_port": origin})
        token = stack.api("POST", "/operator/edge_invitations", {"name": "packed"})["token"]
        machine.network.ip("link add edge0 type veth peer name other0", "link set edge0 up")
        set_flags("--interface edge0 --access-log /var/log/selvedge-edge/access")
        machine.run("selvedge-edge", "join", stack.info["dashboard"], "--patience=120", text=token)
        assert unit("UnitFileState") == "enabled"
        edge = Edge({"name": "packed", "dns": ":53", "http": ":80", "https": ":443"}, stack.info["ca"])
        wait_for(lambda: edge.certificate(host), "the certificate")
        assert edge.fetch_securely(host) == (200, b"hello")
        assert "xdp" in machine.network.ip("link show edge0")
        logs = machine.path("/var/log/selvedge-edge/access")
        wait_for(lambda: any(host in file.read_text() for file in logs.iterdir()), "the access log")
        users = machine.run("ps", "--no-headers", "--format=user:20", f"--ppid={unit('MainPID')}")
        assert set(users.split()) == {"selvedge-edge"}
        assert json.loads(machine.run("journalctl", "--output=cat", "--identifier=selvedge-edge").splitlines()[0])

        first, later_package = unit("MainPID"), pack(tmp_path, 1_700_000_001)
        with visiting(edge, host):
            install(later_package)
            second = unit("MainPID")
            set_flags("--no-such-flag")
            assert machine.attempt("systemctl", "reload", UNIT).returncode != 0
            set_flags("--interface edge0 --access-log /var/log/selvedge-edge/access --cores 1")
            assert first != second == unit("MainPID")
            machine.run("systemctl", "reload", UNIT)
        assert (unit("ActiveState"), unit("NRestarts")) == ("active", "0")
        assert stack.add_record(zone, "later", "198.51.100.1").headers["Selvedge-Live"] == "2/2"

        machine.run("kill", "-KILL", unit("MainPID"))
        wait_for(lambda: (unit("ActiveState"), unit("NRestarts")) == ("active", "1"), "systemd to restart it")
        assert edge.fetch_securely(host) == (200, b"hello")

        machine.run("apt-get", "remove", "--yes", "selvedge-edge")
        assert machine.attempt("pgrep", "--uid=selvedge-edge").returncode == 1
        assert machine.path("/etc/selvedge-edge/edge.key").exists()
        install(package)
        assert unit("ActiveState") == "active"
        machine.run("apt-get", "purge", "--yes", "selvedge-edge")
        assert machine.run("find", "/etc", "/var/lib", "/var/log", "-name", "selvedge-edge*") == ""
