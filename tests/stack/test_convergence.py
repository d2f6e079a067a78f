"""Edges end up holding what the database says, however the two came apart."""

import subprocess
from contextlib import nullcontext

import dns.rcode
import psycopg
import pytest

from selvedge_deploy.postgres import DATABASE, find_postgres_program
from tests.support.conformance import thorough
from tests.support.stack import CONTROL_PLANE
from tests.support.waiting import wait_for


def test_edges_keep_the_last_good_version_after_a_refusal_and_converge_after_its_fix(stack):
    zone, bystander = stack.add_zone(), stack.add_zone()
    record = stack.add_record(zone, "a", "198.51.100.1").json()["result"]
    # Three bytes for an IPv4 address: the workers pass it on, and no edge accepts it.
    assert stack.sql("UPDATE dns_dnsrecord SET rdata = %s WHERE id = %s", b"\1\2\3", record["id"]) == 1

    refused = stack.add_record(zone, "a", "198.51.100.2")
    assert refused.headers["Selvedge-Live"] == "0/3"
    change = stack.change(refused)
    assert change["status"] == "refused"
    assert all(edge["state"] == "refused" and edge["reason"] for edge in change["edges"])
    assert stack.answers(record["name"]) == [{"198.51.100.1"}] * 3
    assert stack.add_record(bystander, "a", "198.51.100.9").headers["Selvedge-Live"] == "3/3"

    meanwhile = stack.add_record(zone, "b", "198.51.100.3")
    assert meanwhile.headers["Selvedge-Live"] == "0/3"
    fixed = stack.call("DELETE", f"/zones/{zone['id']}/dns_records/{record['id']}")
    assert fixed.headers["Selvedge-Live"] == "3/3"
    assert stack.answers(record["name"]) == [{"198.51.100.2"}] * 3
    assert stack.answers(f"b.{zone['name']}") == [{"198.51.100.3"}] * 3
    assert stack.change(refused)["status"] == stack.change(meanwhile)["status"] == "live"


def restore(stack, dump):
    """Put the dump in the database's place and cut every connection, as a restore or a failover does."""
    url = stack.environment["SELVEDGE_DATABASE_URL"]
    with psycopg.connect(url, dbname="postgres", autocommit=True) as server:
        server.execute("CREATE DATABASE restored")
        copy = psycopg.conninfo.make_conninfo(url, dbname="restored")
        subprocess.run([find_postgres_program("pg_restore"), "--dbname", copy, dump], check=True)
        server.execute(f"DROP DATABASE {DATABASE} WITH (FORCE)")
        server.execute(f"ALTER DATABASE restored RENAME TO {DATABASE}")


@pytest.mark.parametrize("workers", [pytest.param("stopped", marks=thorough), "running"])
def test_edges_go_back_with_a_database_that_is_set_back(stack, tmp_path, workers):
    kept, deleted = stack.add_zone(), stack.add_zone()
    record = stack.add_record(kept, "a", "198.51.100.1").json()["result"]
    stack.add_record(deleted, "a", "198.51.100.2")
    dump = [find_postgres_program("pg_dump"), "--format=custom", "--file", tmp_path / "dump"]
    subprocess.run([*dump, stack.environment["SELVEDGE_DATABASE_URL"]], check=True)

    stack.call("PATCH", f"/zones/{kept['id']}/dns_records/{record['id']}", {"content": "198.51.100.11"})
    stack.add_record(kept, "later", "198.51.100.12")
    stack.call("DELETE", f"/zones/{deleted['id']}")
    added = stack.add_zone()
    with stack.down(*CONTROL_PLANE) if workers == "stopped" else nullcontext():
        restore(stack, tmp_path / "dump")

    stack.wait_until_served(record["name"], "198.51.100.1")
    stack.wait_until_served(f"later.{kept['name']}")
    stack.wait_until_served(f"a.{deleted['name']}", "198.51.100.2")
    stack.wait_until_served(added["name"], rtype="SOA")
    stack.wait_until_whole()
    # This change is given a version number that the edges have seen before, with other content.
    assert stack.add_record(kept, "anew", "198.51.100.21").headers["Selvedge-Live"] == "3/3"
    assert stack.answers(f"anew.{kept['name']}") == [{"198.51.100.21"}] * 3


def test_an_absent_edge_catches_up_on_additions_changes_and_removals(stack):
    changed, deleted = stack.add_zone(), stack.add_zone()
    record = stack.add_record(changed, "old", "198.51.100.1").json()["result"]
    with stack.down("edge-2"):
        stack.call("DELETE", f"/zones/{changed['id']}/dns_records/{record['id']}")
        stack.add_record(changed, "new", "198.51.100.2")
        stack.call("DELETE", f"/zones/{deleted['id']}")
        added = stack.add_zone()
        stack.add_record(added, "a", "198.51.100.3")
    stack.wait_until_served(f"new.{changed['name']}", "198.51.100.2")
    stack.wait_until_served(f"a.{added['name']}", "198.51.100.3")
    stack.wait_until_served(deleted["name"], rtype="SOA")
    assert stack.answers(record["name"]) == [set()] * 3
    stack.wait_until_whole()


@thorough
def test_a_mass_removal_on_reconnecting_waits_for_the_operator(stack):
    edge = stack.edges[2]

    def served():
        return sum(edge.ask(zone["name"], "SOA").rcode() == dns.rcode.NOERROR for zone in zones)

    zones = [stack.add_zone(wait=0) for _ in range(100)]
    wait_for(lambda: served() == 100, "the zones")
    with stack.down(edge.name):
        for zone in zones:
            stack.call("DELETE", f"/zones/{zone['id']}", wait=0)
        wait_for(lambda: not stack.sql("SELECT FROM changes_outboxitem"), "the removals to be published")

    withheld = "SELECT withheld_removals FROM fleet_edge WHERE name = %s"
    wait_for(lambda: stack.sql(withheld, edge.name) == [(100,)], "the removals to be withheld")
    stack.wait_until_whole()  # other changes still reach it
    assert served() == 100

    stack.manage("confirm_removals", edge.name)
    wait_for(lambda: served() == 0, "the removals")
    wait_for(lambda: stack.sql(withheld, edge.name) == [(0,)], "the count to be cleared")
