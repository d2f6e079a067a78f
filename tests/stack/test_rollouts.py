"""A candidate on real edges, judged by what they report."""

import pytest

from selvedge.changes.scopes import CANDIDATE
from selvedge.rules.tests.rulesets import CUSTOM, entrypoint, rule
from selvedge_deploy.ports import DEMO_ORIGIN
from tests.support.waiting import wait_for

PLAN, RULES = "/operator/rollout_plan", entrypoint("/operator", CUSTOM)
HOLDERS = """
    SELECT edge.name FROM fleet_holding holding JOIN fleet_edge edge ON edge.id = holding.edge_id
    WHERE scope_id = %s AND digest <> %s
"""


@pytest.fixture
def host(stack):
    zone, usual = stack.add_zone(wait=0), stack.api("GET", PLAN)
    stack.add_record(zone, "@", "127.0.0.1", proxied=True, settings={"origin_port": stack.port_base + DEMO_ORIGIN})
    plan = {"canaries": ["edge-2"], "percentages": [], "soak_seconds": 1, "min_requests": 20}
    stack.call("PATCH", PLAN, plan)
    yield zone["name"]
    stack.call("PUT", RULES, {"rules": []}, wait=0)
    for rollout in stack.api("GET", "/operator/rollouts", params={"candidate": "true"}):
        stack.call("POST", f"/operator/rollouts/{rollout['id']}/promote")
    stack.call("PATCH", PLAN, usual)
    stack.call("DELETE", f"/operator/rulesets/{stack.api('GET', RULES)['id']}")
    stack.call("DELETE", f"/zones/{zone['id']}")


def test_a_harmless_rule_reaches_every_edge_and_a_harmful_one_only_the_canary(stack, host):
    def statuses(path):
        return [edge.fetch(host, path)[0] for edge in stack.edges]

    def outcome_of_traffic():
        def ended():
            for _ in range(10):
                assert statuses("/")[::2] == [200, 200]
            newest = stack.api("GET", "/operator/rollouts")[0]
            return newest["ended_on"] and newest

        return wait_for(ended, "the rollout to end", pause=0.2)

    harmless = rule(f'http.host eq "{host}" and http.request.uri.query eq "secret"', "block")
    stack.call("PUT", RULES, {"rules": [harmless]}, wait=0)
    wait_for(lambda: stack.sql(HOLDERS, CANDIDATE.id, bytes(32)) == [("edge-2",)], "the canary to hold it")
    assert statuses("/?secret") == [200, 403, 200]
    assert outcome_of_traffic()["reason"] == "Errors and crashes stayed level in every stage."
    wait_for(lambda: statuses("/?secret") == [403] * 3, "the promotion")

    stack.call("PUT", RULES, {"rules": [rule(f'http.host eq "{host}"', "block")]}, wait=0)
    reverted = outcome_of_traffic()
    assert (reverted["status"], "blocked or challenged" in reverted["reason"]) == ("reverted", True)
    wait_for(lambda: not stack.sql(HOLDERS, CANDIDATE.id, bytes(32)), "the canary to lose it")
    assert (statuses("/"), statuses("/?secret")) == ([200] * 3, [403] * 3)
    assert reverted["reason"] in stack.mail_to(stack.info["email"], "was reverted")
