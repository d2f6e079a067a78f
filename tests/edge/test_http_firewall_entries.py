"""What the edge accepts of the firewall's entries, and the process that tries them first."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path

import pytest

from selvedge.contract import edge_pb2, managed_pb2, rules_pb2
from selvedge.contract import firewall_pb2 as pb
from tests.bench.hostile_rules import HARD_TO_LOAD
from tests.edge.firewall_scopes import (
    FIREWALL_KEY,
    access_rule,
    address_list,
    answering,
    execute,
    firewall,
    forbidding,
    group,
    id_of,
    managed_set,
    rate_limit,
    rule,
)
from tests.support.conformance import IS_THOROUGH
from tests.support.waiting import wait_for

pytest_plugins = ["tests.edge.firewall_fixtures"]

Result = edge_pb2.Result


def matching(pattern):
    """Whatever the backend would say of the pattern."""
    made = rule('http.host matches "a"', id=id_of("the rule"))
    made.expression.nodes[1].text = pattern
    return made


def offer(site, scope, entries):
    """Leaves the test's own copy of the scope as it was."""
    (result,) = site.edge.offer(deepcopy(scope).delta(entries))
    return result


def faulty_entries():
    late = pb.Rule(id=bytes(16), ruleset_id=bytes(16), action=pb.BLOCK)
    late.expression.CopyFrom(rate_limit("true", 1, counting="http.response.code eq 1").rate_limit.counting_expression)
    unknown = rule("ssl")
    unknown.expression.nodes[0].text = b"cf.tomorrow"
    zone = {
        "it cannot be parsed": {FIREWALL_KEY: b"\xff"},
        "it is larger than 4 MiB": firewall(*[answering("true", bytes(32768))] * 129),
        f"rule {id_of('the rule').hex()}: ": firewall(matching(b"(a\xff")),
        "cf.tomorrow": firewall(unknown),
        "only a counting expression can use": firewall(late),
        "belongs in another phase": firewall(execute(bytes(16))),
        "its action is unknown": firewall(rule("true", 99)),
        "more than 2000 rules": firewall(*[rule("true")] * 2001),
        "a group is inside another": firewall(*group("true", *group("true"))),
        "its group reaches past": firewall(rule("true", pb.GROUP, group_size=1)),
        "does not say what to skip": firewall(rule("true", pb.SKIP)),
        "status is not from 400 to 499": firewall(answering("true", b"", 302)),
        "content type is not printable": firewall(answering("true", b"", 403, "a\r\nSet-Cookie: b")),
        "no limit, or no period": firewall(limits=[rate_limit("true", 0)]),
        "exempt path does not start with a slash": firewall(exempt_paths=["api"]),
        "the key of an access rule is malformed": access_rule("10.0.0.0/8"),
        "its id or its action is not valid": access_rule("10.0.0.0/24", pb.LOG),
        "a list: it is in a zone's scope": address_list("banned"),
        "outside the platform's scope": managed_set(bytes(16), forbidding(["a"])),
    }
    torn = rules_pb2.List(kind=rules_pb2.List.ADDRESSES, narrow_ranges=b"odd").SerializeToString()
    organization = {
        "only a zone has settings": firewall(clearance_seconds=60),
        "a list: ": dict.fromkeys(address_list("banned"), torn),
    }
    platform = {
        "the platform has only custom rules": firewall(limits=[rate_limit("true", 1)]),
        f"a managed set: rule {id_of('a').hex()}": managed_set(bytes(16), forbidding(["a"], [99])),
    }
    return zone, organization, platform


def test_a_faulty_entry_is_refused_with_its_reason_and_the_last_good_one_stays(one_site):
    one_site.set(answering("true", b"the last good one"))
    scopes = (one_site.zone, one_site.organization, one_site.platform.scope)
    for scope, faults in zip(scopes, faulty_entries(), strict=True):
        for reason, entries in faults.items():
            result = offer(one_site, scope, entries)
            assert (result.outcome, reason in result.reason) == (Result.REFUSED, True), (reason, result.reason)
    assert one_site.fetch().body == b"the last good one"


def endless_set():
    """Its patterns are each acceptable, and take many times the vetter's patience to load together."""
    message = managed_pb2.ManagedSet.FromString(forbidding(map(str, range(500))))
    for number, each in enumerate(message.rules):
        first = each.conditions.pop()
        for part in range(4):
            pattern = b"(?i)" + rb"\pL{0}" * 80 + b"%d-%d" % (number, part)
            each.conditions.add(targets=first.targets, comparison="REGEX", argument=pattern)
    return managed_set(bytes(16), message.SerializeToString())


def cpu_ticks(pid):
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]))


@pytest.mark.parametrize("crashes", [True, False], ids=["crash", "overtime"])
def test_an_entry_that_ends_the_vetter_is_refused_and_harms_nothing_else(start_site, crashes):
    site = start_site()
    site.set(answering("true", b"the last good one"))
    before = site.edge.children()
    ticks = cpu_ticks(before["vetter"])
    with ThreadPoolExecutor() as pool:
        offered = pool.submit(offer, site, site.platform.scope, endless_set())
        wait_for(lambda: cpu_ticks(before["vetter"]) > ticks + 2)
        if crashes:
            os.kill(before["vetter"], signal.SIGABRT)
        assert site.fetch().body == b"the last good one"
        result = offered.result()
    assert (result.outcome, "loading it crashed, or took more than 3 seconds" in result.reason) == (
        Result.REFUSED,
        True,
    )
    site.set(answering("true", b"the next"))
    assert site.fetch().body == b"the next"
    assert {name for name, pid in site.edge.children().items() if pid != before[name]} == {"vetter"}


def test_a_vetter_that_dies_between_entries_costs_none(start_site):
    site = start_site()
    site.set(rule("true"))
    os.kill(vetter := site.edge.children()["vetter"], signal.SIGKILL)
    wait_for(lambda: site.edge.children().get("vetter") != vetter)
    site.set(answering("true", b"the next"))
    assert site.fetch().body == b"the next"


@pytest.mark.skipif(not IS_THOROUGH, reason="waits out control's 15 seconds")
def test_a_vetter_that_does_not_answer_fails_the_update_and_its_late_answer_is_not_believed(start_site):
    site = start_site()
    os.kill(vetter := site.edge.children()["vetter"], signal.SIGSTOP)
    result = offer(site, site.zone, firewall(rule("true")))
    assert (result.outcome, "does not answer" in result.reason, site.status()) == (Result.FAILED, True, 200)
    os.kill(vetter, signal.SIGCONT)
    assert offer(site, site.zone, firewall(matching(b"("))).outcome == Result.REFUSED


@pytest.mark.skipif(not IS_THOROUGH, reason="needs a quarter of a core to itself")
def test_an_organization_whose_loads_use_up_its_share_waits_for_more(start_site):
    first = start_site()
    neighbour, zones = first.neighbour(), [first.neighbour(is_sibling=True) for _ in range(30)]
    entry = firewall(*map(rule, HARD_TO_LOAD["patterns that multiply out"]))
    for zone in zones:
        zone.change(entry)
    assert neighbour.status() == 200
    waiting = next(zone for zone in zones if b"waiting to be loaded" in zone.fetch().body)
    neighbour.set(rule("true"))
    assert neighbour.status() == 403
    wait_for(lambda: waiting.status() == 200)


def test_a_restarted_edge_applies_the_rules_in_its_store(start_site):
    site = start_site()
    site.platform.change(managed_set(bytes(16), forbidding(["foo"])))
    site.set(managed=[execute(bytes(16))])
    site.edge.stop()
    site.edge.start()
    assert site.statuses("/?a=foo", "/") == [403, 200]
