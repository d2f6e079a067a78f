"""A monitor's verdict moves requests and signed answers on every edge, and comes back through the API."""

import threading

from selvedge.balancing.tests.support import balancer_body, pool_body
from tests.edge.harness import LOOPBACK
from tests.support.validators import unbound
from tests.support.waiting import wait_for
from tests.support.web import serving


def test_a_failing_pool_loses_its_requests_and_its_answers_and_says_why(stack, tmp_path):
    broken, zone = threading.Event(), stack.add_zone()
    apex, site, shared = zone["name"], f"/zones/{zone['id']}", f"/accounts/{stack.account}/load_balancers"

    def first(request):
        is_check = (request.path, request.headers["Host"], request.headers["X-Key"]) == ("/up", apex, "1")
        return 503 if is_check and broken.is_set() else 200, {}, b"first is fine"

    def add(path, body):
        response = stack.call("POST", path, body)
        assert response.headers["Selvedge-Live"] == "3/3", stack.change(response)
        return response.json()["result"]

    def verdicts():
        edges = stack.api("GET", f"{shared}/pools/{pools[0]['id']}/health")["pop_health"].values()
        return [edge["origins"][0]["127.0.0.2"] for edge in edges]

    def wait_for_status(code):
        wait_for(
            lambda: [each["response_code"] for each in verdicts()] == [code] * 3, f"checks to get {code}", pause=0.2
        )

    def served():
        bodies = {edge.fetch_securely(f"{label}.{apex}")[1] for edge in stack.edges for label in ("lb", "www")}
        return bodies, set().union(*stack.answers(apex))

    with serving(first, address="127.0.0.2") as one, serving(lambda _: (200, {}, b"fine"), address="127.0.0.3") as two:
        check = {"path": "/up", "interval": 1, "expected_body": "FINE", "header": {"Host": [apex], "X-Key": ["1"]}}
        monitor = add(f"{shared}/monitors", check)
        origins = ({"address": "127.0.0.2", "port": one}, {"address": "127.0.0.3", "port": two})
        pools = [add(f"{shared}/pools", pool_body(origin, monitor=monitor["id"])) for origin in origins]
        try:
            stack.api("PATCH", f"{site}/settings/ssl", {"value": "flexible"})
            stack.api("PATCH", f"{site}/dnssec", {"status": "active"})
            add(f"{site}/load_balancers", balancer_body("lb", *pools, proxied=True, session_affinity="cookie"))
            add(f"{site}/load_balancers", balancer_body("direct.deep", *pools))
            stack.add_record(zone, "www", f"lb.{apex}", "CNAME")
            stack.add_record(zone, "@", f"direct.deep.{apex}", "CNAME")
            stack.wait_until_secure(f"www.{apex}")
            wait_for_status(200)
            assert served() == ({b"first is fine"}, {"127.0.0.2"})

            broken.set()
            wait_for_status(503)
            assert served() == ({b"fine"}, {"127.0.0.3"})
            assert all("503" in each["failure_reason"] and not each["healthy"] for each in verdicts())
            ds = stack.api("GET", f"{site}/dnssec")["ds"].partition(" DS ")[2]
            with unbound(tmp_path / "unbound", (LOOPBACK, stack.edges[0].dns_port), {apex: ds}) as resolver:
                for name in (apex, f"direct.deep.{apex}", f"deep.{apex}", f"www.{apex}"):
                    assert [resolver.judge(name, kind) for kind in ("A", "AAAA", "TXT")] == ["secure"] * 3, name

            stack.api("PATCH", site, {"paused": True})
            assert stack.answers(f"lb.{apex}") == [{"127.0.0.3"}] * 3
        finally:
            for path in (
                site,
                *(f"{shared}/pools/{pool['id']}" for pool in pools),
                f"{shared}/monitors/{monitor['id']}",
            ):
                stack.call("DELETE", path)
