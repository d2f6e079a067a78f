"""`selvedge backup` and `selvedge restore`, as an operator runs them."""

import json
import subprocess
import threading
from contextlib import contextmanager
from zipfile import ZipFile

import dns.message
import dns.query
import pytest

from tests.support.conformance import thorough
from tests.support.resolver import Resolver
from tests.support.stack import CONTROL_PLANE, SELVEDGE, Stack, outside_environment
from tests.support.waiting import wait_for


def selvedge(*arguments, settings=None, status=0, **streams):
    streams = {"stdout": subprocess.PIPE, **streams}
    environment = outside_environment() | (settings or {})
    done = subprocess.run([SELVEDGE, *arguments], env=environment, stderr=subprocess.PIPE, text=True, **streams)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
    return (done.stdout or "") + done.stderr


@contextmanager
def asking(stack, name):
    """Every answer that an edge gives meanwhile."""
    answers, is_over = set(), threading.Event()

    def ask():
        while not is_over.wait(0.005):
            answers.update(frozenset(values or ()) for values in stack.answers(name))

    thread = threading.Thread(target=ask)
    thread.start()
    try:
        yield answers
    finally:
        is_over.set()
        thread.join()


def edited(backup, copy, member, edit):
    with ZipFile(backup) as source, ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(name, edit(source.read(name)) if name == member else source.read(name))
    return copy


def signed_on(stack, name):
    query = dns.message.make_query(name, "A", want_dnssec=True)
    answer = dns.query.tcp(query, "127.0.0.1", 10, stack.edges[0].dns_port).answer
    return answer[1][0].inception if answer[1:] else None


def test_edges_that_are_ahead_of_a_restored_database_go_back_without_a_gap(stack, tmp_path):
    zone = stack.add_zone()
    name = stack.add_record(zone, "a", "198.51.100.1").json()["result"]["name"]
    assert "holds the keys" in selvedge("backup", "--data-dir", stack.data_dir, tmp_path / "backup")

    stack.call("DELETE", f"/zones/{zone['id']}")
    stack.add_record(stack.add_zone(zone["name"]), "a", "198.51.100.2")
    with asking(stack, name) as answers:
        with stack.down(*CONTROL_PLANE):
            selvedge("restore", tmp_path / "backup", "--replace", settings=stack.environment)
        stack.wait_until_whole()
        stack.wait_until_served(name, "198.51.100.1")
        assert stack.add_record(zone, "b", "198.51.100.3").headers["Selvedge-Live"] == "3/3"
    assert answers - {frozenset(["198.51.100.1"])} == {frozenset(["198.51.100.2"])}
    stack.call("DELETE", f"/zones/{zone['id']}")


@thorough
def test_a_restore_that_cannot_succeed_leaves_the_database_as_it_was(stack, tmp_path):
    backup, copy, ours = tmp_path / "backup", tmp_path / "copy", stack.environment
    assert "does not hold the keys" in selvedge("backup", backup, "--without-keys", settings=ours)
    keyless = ours | {
        "SELVEDGE_SECRET_KEY": "another key, long enough to pass for one",
        "SELVEDGE_WRAPPING_KEY_FILE": "",
    }
    assert "do not open" in selvedge("backup", copy, settings=keyless, status=1)
    since = stack.add_zone()

    def refusal(file, *flags, settings=ours):
        return selvedge("restore", file, *flags, settings=settings, status=1)

    def from_the_future(text):
        manifest = json.loads(text)
        return json.dumps(manifest | {"migrations": [*manifest["migrations"], "zones.9999_later"]})

    assert "is not empty" in refusal(backup)
    assert "in use by another stack" in refusal(backup, "--replace", "--data-dir", stack.data_dir)
    assert "Stop the API and the workers" in refusal(backup, "--replace")
    assert "SELVEDGE_OLD_SECRET_KEYS" in refusal(backup, "--replace", settings=keyless)
    assert "no edge called edge-9" in refusal(backup, "--replace", "--without-edge=edge-9")
    assert "Here it is other.test" in refusal(backup, settings=ours | {"SELVEDGE_PLATFORM_ZONE": "other.test"})
    assert "newer Selvedge" in refusal(edited(backup, copy, "manifest.json", from_the_future), "--replace")
    with stack.down(*CONTROL_PLANE):
        assert "failed" in refusal(edited(backup, copy, "database.dump", lambda dump: dump[:-2000]), "--replace")
    stack.wait_until_whole()
    stack.call("DELETE", f"/zones/{since['id']}")


@thorough
@pytest.mark.timeout(600)
def test_an_empty_folder_gets_everything_back_with_fresh_signatures(tmp_path):
    with Resolver() as resolver, Stack(tmp_path / "lost", resolver) as lost:
        zone = lost.start().add_zone()
        name = lost.add_record(zone, "a", "198.51.100.1").json()["result"]["name"]
        lost.call("PATCH", f"/zones/{zone['id']}/dnssec", {"status": "active"})
        first_signed_on = wait_for(lambda: signed_on(lost, name), "a signature")
        lost.manage("rotate_keys")
        lost.wait_until_secure("www.demo.localhost")
        credentials, certificate = lost.info, lost.edges[0].certificate("www.demo.localhost")
        with lost.frozen("beat"):
            lost.sql("UPDATE dnssec_signing SET round_began_on = now() - interval '30 days'")
            lost.stop()
    with (tmp_path / "backup").open("wb") as file:
        selvedge("backup", "--data-dir", lost.data_dir, "-", stdout=file)
    with (tmp_path / "backup").open("rb") as file:
        selvedge("restore", "--data-dir", tmp_path / "found", "-", "--without-edge=edge-2", stdin=file)

    with Resolver() as resolver, Stack(tmp_path / "found", resolver) as found:
        found.start()
        assert [found.info[key] for key in ("password", "token")] == [credentials["password"], credentials["token"]]
        assert found.edges[0].certificate("www.demo.localhost") == certificate
        assert found.edges[1].fetch_securely("www.demo.localhost")[0] == 200
        assert found.sql("SELECT count(*) FROM changes_change WHERE summary LIKE 'Revoked%edge-2%'") == [(1,)]
        assert found.answers(name) == [{"198.51.100.1"}] * 2
        assert signed_on(found, name) > first_signed_on
