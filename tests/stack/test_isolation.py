"""What is dead, stuck or broken holds up nothing else. Each fault lasts for as long as the others are watched."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg

from tests.support.waiting import wait_for

CALLERS = 200


def test_a_dead_edge_shows_in_the_receipt_and_holds_up_no_other(stack):
    zone = stack.add_zone()
    with stack.edge_down("edge-1"):
        saved = stack.add_record(zone, "a", "198.51.100.1")
        assert saved.headers["Selvedge-Live"] == "2/3"
        assert stack.answers(f"a.{zone['name']}") == [None, {"198.51.100.1"}, {"198.51.100.1"}]
        assert stack.edge_states(saved) == {"edge-1": "offline", "edge-2": "serving", "edge-3": "serving"}
        assert stack.change(saved)["status"] == "live"
    wait_for(lambda: stack.edge_states(saved)["edge-1"] == "serving", "the edge to catch up")
    assert stack.edges[0].values(f"a.{zone['name']}") == {"198.51.100.1"}


def test_a_frozen_edge_holds_up_no_other_and_is_then_counted_out(stack):
    zone = stack.add_zone()
    with stack.frozen("edge-1"):
        saved = stack.add_record(zone, "a", "198.51.100.1", wait=0)
        served = {"edge-2": "serving", "edge-3": "serving"}
        states = wait_for(lambda: served.items() <= (now := stack.edge_states(saved)).items() and now, "the others")
        assert states["edge-1"] == "waiting"  # the others did not have to wait until it was given up
        wait_for(lambda: stack.edge_states(saved)["edge-1"] == "offline", "the frozen edge to be counted out")
        assert stack.add_record(zone, "b", "198.51.100.2").headers["Selvedge-Live"] == "2/3"
    stack.wait_until_served(f"b.{zone['name']}", "198.51.100.2")
    stack.wait_until_whole()


def test_a_zone_that_cannot_be_compiled_is_marked_and_holds_up_no_other(stack):
    zone, bystander = stack.add_zone(), stack.add_zone()
    record = stack.add_record(zone, "www", "127.0.0.1", proxied=True).json()["result"]
    damage = "UPDATE dns_dnsrecord SET settings = %s WHERE id = %s"
    stack.sql(damage, '{"origin_port": -1}', record["id"])

    broken = stack.add_record(zone, "www", "first", "TXT")
    assert broken.headers["Selvedge-Live"] == "0/3"
    assert all(edge["state"] == "refused" and edge["reason"] for edge in stack.change(broken)["edges"])
    assert stack.answers(record["name"]) == [{"127.0.0.1"}] * 3
    assert stack.add_record(bystander, "a", "198.51.100.1").headers["Selvedge-Live"] == "3/3"

    stack.sql(damage, "{}", record["id"])
    assert stack.add_record(zone, "other", "second", "TXT").headers["Selvedge-Live"] == "3/3"
    assert stack.answers(record["name"], "TXT") == [{'"first"'}] * 3


def test_a_zone_in_a_long_transaction_holds_up_no_other(stack):
    busy, bystander = stack.add_zone(), stack.add_zone()
    with ThreadPoolExecutor(40) as pool:
        with psycopg.connect(stack.environment["SELVEDGE_DATABASE_URL"]) as connection:
            connection.execute("SELECT FROM changes_scope WHERE id = %s FOR NO KEY UPDATE", [busy["id"]])
            queued = [pool.submit(stack.add_record, busy, f"h{number}", "198.51.100.1") for number in range(40)]
            wait_for(lambda: stack.sql("SELECT FROM pg_locks WHERE NOT granted"), "the writes to queue")
            for label in "abcde":
                assert stack.add_record(bystander, label, "198.51.100.2").headers["Selvedge-Live"] == "3/3"
            assert not any(write.done() for write in queued)
        assert {write.result().headers["Selvedge-Live"] for write in queued} == {"3/3"}


def test_a_wait_ends_when_its_time_is_up(stack):
    zone = stack.add_zone()
    with stack.frozen("publish"):
        saved = stack.add_record(zone, "a", "198.51.100.1", wait=1)
        assert saved.headers["Selvedge-Live"] == "0/3"
        assert stack.change(saved)["status"] == "publishing"
    stack.wait_until_served(f"a.{zone['name']}", "198.51.100.1")


def test_200_callers_wait_on_one_api_process_without_a_thread_or_connection_each(stack):
    zones = [stack.add_zone() for _ in range(10)]
    threads = Path(f"/proc/{stack.pids['api']}/task")
    saved = "SELECT FROM dns_dnsrecord WHERE name LIKE 'caller-%'"
    with ThreadPoolExecutor(CALLERS) as pool:
        with stack.frozen("publish"):
            calls = [
                pool.submit(stack.add_record, zones[n % 10], f"caller-{n}", "198.51.100.1") for n in range(CALLERS)
            ]
            wait_for(lambda: stack.sql(saved) == CALLERS, "every write to be saved")
            wait_for(lambda: len(list(threads.iterdir())) < 30, "the API's threads to end")
            assert stack.sql("SELECT FROM pg_stat_activity WHERE datname = current_database()") < 60
            assert stack.api("GET", f"/zones/{zones[0]['id']}")["name"] == zones[0]["name"]
            assert not any(call.done() for call in calls)
        responses = [call.result() for call in calls]
    assert {response.headers["Selvedge-Live"] for response in responses} == {"3/3"}
    assert all(stack.answers(response.json()["result"]["name"]) == [{"198.51.100.1"}] * 3 for response in responses)
