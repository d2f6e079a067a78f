import shutil

import pytest

from selvedge.changes.models import OutboxItem
from selvedge.changes.scopes import PLATFORM
from selvedge.contract.managed_pb2 import ManagedSet
from selvedge.firewall.managed import OWASP, PATCHES, managed_key, managed_set
from selvedge.fleet.models import Entry
from selvedge_workers.managed.refreshing import refresh_managed_sets
from selvedge_workers.publishing import publish
from selvedge_workers.tests.seclang import scoring, write_release

pytestmark = pytest.mark.django_db


@pytest.fixture
def folder(tmp_path, settings):
    settings.CRS_DIR = write_release(tmp_path / "crs", scoring(10))
    refresh_managed_sets()
    return settings.CRS_DIR


def published_numbers(set_id):
    publish(PLATFORM.id, quick=True)
    entry = Entry.objects.get(scope_id=PLATFORM.id, key=managed_key(set_id))
    return [rule.number for rule in ManagedSet.FromString(bytes(entry.value)).rules]


@pytest.mark.django_db(transaction=True)
def test_both_sets_are_published_and_follow_their_files(folder):
    assert (published_numbers(OWASP), 100040 in published_numbers(PATCHES)) == ([200002, 10], True)

    write_release(folder, f"# Only a remark is new.\n{scoring(10)}")
    refresh_managed_sets()
    assert (managed_set(OWASP).version, OutboxItem.objects.exists()) == (1, False)

    write_release(folder, scoring(10) + scoring(11))
    refresh_managed_sets()
    assert (managed_set(OWASP).version, published_numbers(OWASP)) == (2, [200002, 10, 11])


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (shutil.rmtree, "There is no Core Rule Set in"),
        (lambda folder: write_release(folder, "SecRule ARGS"), "10-rules.conf, line 1"),
        (lambda folder: (folder / "rules/90-judge.conf").unlink(), "Rule 949110"),
    ],
)
def test_a_broken_folder_keeps_the_last_good_set_and_says_why_once(folder, caplog, damage, problem):
    damage(folder)
    refresh_managed_sets()
    refresh_managed_sets()

    kept = managed_set(OWASP)
    assert (kept.version, kept.rules[0].number, problem in kept.problem) == (1, 10, True)
    assert caplog.text.count(problem) == 1

    write_release(folder, scoring(10))
    refresh_managed_sets()
    assert (managed_set(OWASP).version, managed_set(OWASP).problem) == (1, "")


def test_files_are_tried_again_once_the_edges_binary_is_there(folder, settings):
    binary, settings.EDGE_BINARY = settings.EDGE_BINARY, folder / "missing"
    write_release(folder, scoring(11))
    refresh_managed_sets()
    assert "SELVEDGE_EDGE_BINARY" in managed_set(OWASP).problem

    settings.EDGE_BINARY = binary
    refresh_managed_sets()
    assert managed_set(OWASP).rules[0].number == 11


def test_a_pattern_that_the_edge_refuses_is_listed_in_the_api(folder, owner):
    write_release(folder, scoring(10, "@rx (unclosed") + scoring(11))
    refresh_managed_sets()

    shown = next(found for found in owner.get("/firewall/managed_sets") if found["id"] == OWASP.hex)
    assert [rule["number"] for rule in shown["rules"]] == [11, 200002, 949110]
    [listed] = shown["uncompiled"]
    assert (listed["number"], listed["description"]) == (10, "Rule 10")
    assert listed["reason"].startswith("The edge refuses it: ")
