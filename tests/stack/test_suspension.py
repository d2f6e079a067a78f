import dns.rcode

from selvedge_deploy.ports import DEMO_ORIGIN


def test_a_suspended_zone_is_off_every_edge_by_its_receipt_and_no_zone_above_stands_in(stack):
    above = stack.add_zone()
    stack.add_record(above, "*", "198.51.100.1")
    zone = stack.add_zone(f"shop.{above['name']}")
    stack.add_record(zone, "www", "127.0.0.1", proxied=True, settings={"origin_port": stack.port_base + DEMO_ORIGIN})
    host, suspension = f"www.{zone['name']}", f"/operator/zones/{zone['id']}/suspension"

    def seen():
        return {(edge.ask(host).rcode(), edge.fetch(host)[0] == 200) for edge in stack.edges}

    stack.wait_until_secure(host)
    try:
        assert stack.call("PUT", suspension, {"reason": "Phishing"}).headers["Selvedge-Live"] == "3/3"
        assert seen() == {(dns.rcode.NXDOMAIN, False)}
        assert [edge.certificate(host) for edge in stack.edges] == [None] * 3
        assert [each["receipt"] for each in stack.api("GET", f"/operator/zones?suspended=true&search={host}")] == [
            "live"
        ]
    finally:
        stack.call("DELETE", suspension)
    assert seen() == {(dns.rcode.NOERROR, True)}
    assert stack.edges[0].fetch_securely(host)[0] == 200
