"""Rules of a zone, of its organization and of the operator reach every edge."""

import httpx
import pytest

from selvedge.firewall.managed import OWASP
from selvedge.rules.tests.rulesets import CUSTOM, MANAGED, RATE_LIMITS, entrypoint, rule
from selvedge_deploy.ports import DEMO_ORIGIN
from tests.support.waiting import wait_for


@pytest.fixture
def zone(stack):
    zone = stack.add_zone()
    stack.add_record(zone, "@", "127.0.0.1", proxied=True, settings={"origin_port": stack.port_base + DEMO_ORIGIN})
    yield zone
    stack.call("DELETE", f"/zones/{zone['id']}")


def save(stack, owner_path, *rules, phase=CUSTOM):
    saved = stack.call("PUT", entrypoint(owner_path, phase), {"rules": rules})
    assert saved.headers["Selvedge-Live"] == "3/3", saved.text
    return f"{owner_path}/rulesets/{saved.json()['result']['id']}"


def answering(status, expression):
    return rule(expression, "block", {"response": {"status_code": status, "content_type": "text/plain", "content": ""}})


def statuses(stack, zone, path="/"):
    return {edge.fetch(zone["name"], path)[0] for edge in stack.edges}


def test_the_operators_rules_come_before_the_organizations_and_those_before_the_zones(stack, zone):
    account, here = f"/accounts/{stack.account}", f'http.host eq "{zone["name"]}"'
    assert statuses(stack, zone) == {200}
    save(stack, f"/zones/{zone['id']}", answering(410, "true"))
    assert statuses(stack, zone) == {410}

    body = {"kind": "custom", "phase": CUSTOM, "rules": [answering(411, "true")]}
    shared = stack.api("POST", f"{account}/rulesets", body)["id"]
    of_account = save(stack, account, rule(here, "execute", {"id": shared}))
    assert statuses(stack, zone) == {411}

    added = stack.manage("operator_rules", "add", here).strip()
    wait_for(lambda: statuses(stack, zone) == {403})
    stack.manage("operator_rules", "remove", added)
    for path in (of_account, f"{account}/rulesets/{shared}"):
        stack.call("DELETE", path)
    wait_for(lambda: statuses(stack, zone) == {410})


def test_a_rule_never_runs_without_the_list_that_it_was_saved_after(stack, zone):
    lists = f"/accounts/{stack.account}/rules/lists"
    staff = stack.api("POST", lists, {"name": "staff_of_one_test", "kind": "ip"})["id"]
    # Enough for the slow queue, so that the zone is published first.
    items = [{"ip": f"127.0.{number // 128}.{number % 128 * 2 + 1}"} for number in range(3000)]
    stack.call("POST", f"{lists}/{staff}/items", items, wait=0)
    save(stack, f"/zones/{zone['id']}", answering(412, "ip.src in $staff_of_one_test"))
    assert statuses(stack, zone) == {412}


def test_trace_and_what_if_judge_by_lists_and_access_rules_as_the_edges_do(stack, zone):
    account, here = f"/accounts/{stack.account}", f"/zones/{zone['id']}"
    listed = stack.api("POST", f"{account}/rules/lists", {"name": "traced_by_one_test", "kind": "ip"})["id"]
    expression = "ip.src in $traced_by_one_test"
    save(stack, here, answering(412, expression))
    stack.call("PUT", f"{account}/rules/lists/{listed}/items", [{"ip": "127.7.1.0/24"}])
    for owner, mode, target, value in (
        (account, "block", "ip_range", "127.7.2.0/24"),
        (here, "whitelist", "ip", "127.7.2.9"),
        (here, "whitelist", "ip", "127.7.1.9"),
    ):
        body = {"mode": mode, "configuration": {"target": target, "value": value}}
        stack.call("POST", f"{owner}/firewall/access_rules/rules", body)

    def fetched(address):
        with httpx.Client(transport=httpx.HTTPTransport(local_address=address), trust_env=False) as visitor:
            return visitor.get(f"http://127.0.0.1:{stack.edges[0].http_port}", headers={"Host": zone["name"]})

    def traced(address):
        request = {"method": "GET", "url": f"http://{zone['name']}/", "context": {"ip": address}}
        return stack.api("POST", f"{account}/request-tracer/trace", request)["status_code"] or 200

    expected = {"127.7.0.1": 200, "127.7.1.1": 412, "127.7.1.9": 200, "127.7.2.1": 403, "127.7.2.9": 200}
    assert {address: fetched(address).status_code for address in expected} == expected
    assert {address: traced(address) for address in expected} == expected

    def replayed():
        draft = {"rules": [rule(f"not {expression}")]}
        result = stack.api("POST", f"{here}/rulesets/phases/{CUSTOM}/what_if", draft)
        return result if result["replayed"] == len(expected) else None

    examples = wait_for(replayed, pause=0.25)["examples"]
    changes = {(each["client_ip"], each["before"], each["after"]) for each in examples}
    assert changes == {("127.7.0.1", "allow", "block"), ("127.7.1.1", "block", "allow")}


def test_rate_limits_count_per_edge_and_managed_rules_block(stack, zone):
    limit = {"characteristics": ["ip.src"], "period": 3600, "requests_per_period": 2}
    save(stack, f"/zones/{zone['id']}", rule('http.request.uri.query eq ""', ratelimit=limit), phase=RATE_LIMITS)
    assert [statuses(stack, zone) for _ in range(3)] == [{200}, {200}, {429}]
    save(stack, f"/zones/{zone['id']}", rule("true", "execute", {"id": OWASP.hex}), phase=MANAGED)
    assert statuses(stack, zone, "/?q=wool") == {200}
    assert statuses(stack, zone, "/?q=%3Cscript%3Ealert(1)%3C/script%3E") == {403}
