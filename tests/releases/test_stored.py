"""Whatever a release stored, this one opens whole. `make.py` adds a set."""

import json
import shutil
import subprocess

import pytest

from selvedge.dns.actions import import_zone_file
from selvedge.zones.models import Zone
from selvedge_deploy.processes import Child
from selvedge_deploy.programs import edge_binary
from tests.edge.harness import free_port
from tests.releases import observing
from tests.releases.furnishing import OWN_RULE_SET, command
from tests.releases.make import STORED
from tests.support.conformance import thorough
from tests.support.resolver import Resolver
from tests.support.stack import SELVEDGE, Edge, Stack, descendants, name_of, outside_environment
from tests.support.waiting import wait_for

every_set = pytest.mark.parametrize("stored", sorted(STORED.iterdir()), ids=lambda folder: folder.name)


def expected(stored, part):
    return json.loads((stored / "expected.json").read_text())[part]


@every_set
def test_the_edge_serves_from_a_stored_store_with_no_control_plane(stored, tmp_path):
    shutil.unpack_archive(stored / "edge.tar.xz", tmp_path)
    addresses = {name: f"127.0.0.1:{free_port()}" for name in ("dns", "http", "https", "control")}
    files = {"store": "store", "ca": "ca.pem", "cert": "edge-1.pem", "key": "edge-1.key"}
    flags = {"name": "edge-1", "cores": 1, "cache-memory": 0, "resolver": "127.0.0.1:9", **addresses}
    flags |= {flag: tmp_path / name for flag, name in files.items()}
    process = Child("edge", [edge_binary(), *(f"--{flag}={value}" for flag, value in flags.items())], tmp_path / "log")
    edge = Edge({"name": "edge-1", **addresses}, ca=None)
    process.start()
    try:
        # Control starts once the checker has read every row. A store that it rejected would be empty by then.
        process.wait_until(lambda: "control" in map(name_of, descendants(process.pid)))
        assert observing.served(edge) == expected(stored, "served")
    finally:
        process.stop()


@every_set
def test_a_stored_zone_file_is_imported(stored, owner):
    zone = owner.add_zone("shop.test")
    import_zone_file(Zone.objects.get(), (stored / "shop.test.zone").read_bytes(), proxied=False, actor=owner.actor)
    (records,) = (rows for path, rows in expected(stored, "listed").items() if path.endswith("/dns_records"))
    then = [{key: row[key] for key in ("name", "type", "content", "proxied", "comment", "tags")} for row in records]
    assert observing.lost(then, owner.get(f"{zone}/dns_records")) == []


def restore(stored, folder):
    restoring = [SELVEDGE, "restore", "--data-dir", folder, stored / "backup.zip"]
    done = subprocess.run(restoring, env=outside_environment(), capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


@every_set
def test_a_stored_database_is_restored_and_migrated_and_its_secrets_open(stored, tmp_path):
    done = restore(stored, tmp_path / "data")
    assert "Restored." in done.stdout
    assert "no key opens" not in done.stderr


@thorough
@every_set
def test_a_stored_database_serves_as_it_did_and_its_yaml_still_describes_it(stored, tmp_path):
    restore(stored, tmp_path / "data")
    with Resolver() as resolver, Stack(tmp_path / "data", resolver, OWN_RULE_SET) as stack:
        stack.start("--edges=1", "--no-demo")
        then = expected(stored, "listed")
        assert observing.lost(then, observing.listed(stack, then)) == []
        command(stack, "diff", stored / "shop.test.yaml")
        wait_for(lambda: stack.edges[0].values("shop.test"), "the zone")
        assert observing.served(stack.edges[0]) == expected(stored, "served")
