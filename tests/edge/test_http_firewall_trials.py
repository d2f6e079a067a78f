"""`selvedge-edge try`, which must judge as the proxy does."""

import random
import subprocess

import pytest

from selvedge.contract import firewall_pb2 as pb
from selvedge.contract.events_pb2 import Verdict
from selvedge_deploy.programs import edge_binary
from tests.edge.firewall_scopes import (
    access_rule,
    address_list,
    execute,
    firewall,
    forbidding,
    id_of,
    managed_set,
    on,
    rate_limit,
    rule,
    skip,
    trial,
    visit,
)

pytest_plugins = ["tests.edge.firewall_fixtures"]

WORDS = id_of("words")
SECOND = 1_000_000


def test_a_trial_gives_the_verdicts_of_the_proxy(one_site):
    platform = firewall(rule(on("/operator"))) | managed_set(WORDS, forbidding(["foo"]))
    organization = firewall(rule("ip.src in $watched", pb.LOG)) | address_list("watched", "127.0.0.2/32")
    zone = access_rule("127.0.0.3/32", pb.ALLOW) | firewall(
        skip(on("/open"), managed_rules=True),
        rule(f'{on("/staff/")} or http.request.body.raw contains "forbidden"'),
        limits=[rate_limit(on("/signin"), 2)],
        managed=[execute(WORDS)],
        has_access_rules=True,
    )
    one_site.platform.change(platform)
    one_site.change_organization(organization)
    one_site.change(zone)

    chance = random.Random(7)
    pieces = ("open", "staff", "%73taff", "signin", "operator", "..", "staff%2F", "staff;a", "..%2f", "")
    requests = [
        (
            "/" + "/".join(chance.choices(pieces, k=2)) + chance.choice(["", "?a=f%6Fo"]),
            f"127.0.0.{chance.choice([1, 1, 2, 3])}",
            chance.choice([b"", b"", b"permitted", b"forbidden"]),
        )
        for _ in range(120)
    ]
    visits = [visit(target, client=client, body=body, method="POST") for target, client, body in requests]
    report = trial(zone, *visits, organization=organization, platform=platform)
    responses = [one_site.fetch(target, source=client, body=body, method="POST") for target, client, body in requests]
    assert [(outcome.is_stopped, list(outcome.verdicts)) for outcome in report.outcomes] == [
        (response.status != 200, one_site.verdicts(response)) for response in responses
    ]
    passed = [outcome.normalized_target.decode() for outcome in report.outcomes if not outcome.is_stopped]
    assert passed == one_site.origin.targets
    sources = {verdict.source for outcome in report.outcomes for verdict in outcome.verdicts}
    assert sources == set(range(Verdict.OPERATOR, Verdict.WORK_BUDGET)) - {Verdict.SECURITY_LEVEL}


def test_steps_name_each_rule_that_was_tried_and_the_one_that_another_reading_met():
    rules = [rule(on("/a"), pb.LOG), rule(on("/staff/")), rule(on("/b"))]
    report = trial(firewall(*rules), visit("/staff/"), visit("/staff%2F"), wants_steps=True)
    steps = [[(step.rule_id, step.matched) for step in outcome.steps] for outcome in report.outcomes]
    first, second, third = (each.id for each in rules)
    assert steps == [
        [(first, False), (second, True)],
        [(first, False), (second, False), (third, False), (second, True)],
    ]


def test_access_rules_go_by_country_and_as_number():
    zone = firewall(has_access_rules=True) | access_rule("NZ") | access_rule(64500, pb.CHALLENGE)
    visits = (visit(country="NZ"), visit(as_number=64500), visit(as_number=64500, has_clearance=True), visit())
    assert [outcome.is_stopped for outcome in trial(zone, *visits).outcomes] == [True, True, False, False]


def test_rate_limits_go_by_the_visits_own_times():
    zone = firewall(limits=[rate_limit("true", 1, period=10, mitigation_seconds=60)])
    report = trial(zone, *(visit(microseconds=(1000 + second) * SECOND) for second in (0, 11, 12, 71, 73)))
    assert [outcome.is_stopped for outcome in report.outcomes] == [False, False, True, True, False]


def test_a_refusal_says_where_the_fault_is():
    limit = rate_limit("true", 1, by=["ip.src", "lower(http.host)"])
    limit.rate_limit.characteristics[1].nodes[1].text = b"louder"
    refusal = trial(firewall(limits=[limit])).refusal
    assert (refusal.rule_id, refusal.expression, refusal.node) == (limit.id, 2, 2)
    assert "missing" in trial(firewall(managed=[execute(WORDS)]), visit()).refusal.reason


@pytest.mark.parametrize(
    ("arguments", "status", "message"), [([], 1, "the input is not a Trial"), (["now"], 2, "try takes no option")]
)
def test_what_is_no_trial_is_explained(arguments, status, message):
    finished = subprocess.run([edge_binary(), "try", *arguments], input=b"\xff", capture_output=True)
    assert (finished.returncode, finished.stdout, message in finished.stderr.decode()) == (status, b"", True)
