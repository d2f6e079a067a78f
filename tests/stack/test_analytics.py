"""From requests on three edges to the totals, the top lists and the live tail."""

import pytest

from selvedge.firewall.phases.names import CUSTOM
from tests.support.waiting import wait_for
from tests.support.web import serving

BODY = bytes(1000)
PATHS = ["/"] * 4 + ["/logo.png"] * 3 + ["/missing"] * 2 + ["/staff"]


@pytest.fixture
def zone(stack):
    def answer(request):
        return 404 if request.path.startswith("/missing") else 200, {"Cache-Control": "max-age=600"}, BODY

    made = stack.add_zone(wait=0)
    with serving(answer) as port:
        stack.add_record(made, "@", "127.0.0.1", proxied=True, settings={"origin_port": port}, wait=0)
        yield made
    stack.call("DELETE", f"/zones/{made['id']}", wait=0)


def test_each_request_counts_once_though_the_worker_dies_and_the_tail_shows_what_was_asked_for(stack, zone):
    path, rules = f"/zones/{zone['id']}", [{"expression": 'http.request.uri.path eq "/staff"', "action": "block"}]
    stack.call("PUT", f"{path}/rulesets/phases/{CUSTOM}/entrypoint", {"rules": rules}, wait=0)
    stack.call("PATCH", f"{path}/settings/visitor_addresses", {"value": "truncated"})

    def get(what, **query):
        return stack.api("GET", f"{path}/analytics/{what}", params=query)

    def visit():
        return sum(len(edge.fetch(zone["name"], target)[1]) for edge in stack.edges for target in PATHS)

    def totals():
        return get("dashboard", since=-30)["totals"]

    sent = visit()
    wait_for(lambda: totals()["requests"]["all"], "the first counts", pause=0.2)
    with stack.down("push"):
        sent += visit()
    stack.wait_until_whole()
    wait_for(lambda: totals()["requests"]["all"] >= 60, "all counts", pause=0.2)
    wait_for(lambda: get("top")["addresses"]["entries"], "the top lists", pause=0.2)
    counted, top = totals(), get("top")
    assert counted["requests"] == {
        "all": 60,
        "cached": 15,
        "uncached": 45,
        "http_status": {"200": 42, "403": 6, "404": 12},
    }
    assert counted["bandwidth"] == {"all": sent, "cached": 15 * len(BODY), "uncached": sent - 15 * len(BODY)}
    assert (counted["threats"]["all"], counted["origin"]["responses"]) == (6, 39)
    assert [top[topic]["entries"][0]["value"] for topic in ("paths", "addresses")] == ["/", "127.0.0.0"]

    cursor = get("tail", status="4xx")["cursor"]

    def tailed():
        for target in ("/", "/missing?token=Zq7vK2xW9mB4"):
            stack.edges[0].fetch(zone["name"], target)
        return get("tail", status="4xx", cursor=cursor)["requests"]

    lines = wait_for(tailed, "lines in the tail", pause=0.2)
    shown = {(line["status"], line["path"], line["query"], line["client_ip"]) for line in lines}
    assert shown == {(404, "/missing", "token=MASKED", "127.0.0.0")}
