from tests.support.waiting import wait_for

HEALTHY = (200, b"healthy\n")


def test_a_drained_edge_fails_its_health_endpoint_but_takes_changes(stack):
    def healths():
        return [edge.fetch("127.0.0.1", "/cdn-cgi/health") for edge in stack.edges]

    listed = {edge["name"]: edge["id"] for edge in stack.api("GET", "/operator/edges")}
    routing = f"/operator/edges/{listed['edge-2']}/routing"
    wait_for(lambda: healths() == [HEALTHY] * 3 and stack.api("GET", routing)["filled"], "every edge to be filled")
    zone = stack.add_zone()
    try:
        stack.call("PATCH", routing, {"drained": True})
        assert healths() == [HEALTHY, (503, b"draining\n"), HEALTHY]
        stack.add_record(zone, "www", "127.0.0.1", proxied=True)
        assert stack.answers(f"www.{zone['name']}") == [{"127.0.0.1"}] * 3
    finally:
        stack.call("PATCH", routing, {"drained": False})
        stack.call("DELETE", f"/zones/{zone['id']}")
    assert healths() == [HEALTHY] * 3


def test_the_set_up_check_reaches_the_edges(stack):
    findings = stack.api("GET", "/operator/glue/check")["findings"]
    assert {each["subject"]: each["verdict"] for each in findings}["DNS at 127.0.0.1"] == "good"
