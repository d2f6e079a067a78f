"""A site moves here under steady HTTPS traffic, with a certificate from Pebble."""

from tests.support.moving import live_site
from tests.support.waiting import wait_for


def test_a_site_gets_its_certificate_through_a_cname_and_then_switches_name_servers(acme_stack):
    def outcomes():
        return {check["id"]: check["status"] for check in site.api("GET", "/readiness")["checks"]}

    with live_site(acme_stack, acme_stack.pebble.root) as site:
        site.add_zone()
        site.prove()
        assert site.api("GET", "/move")["held_names"] == site.hosts
        assert outcomes()["certificate"] == "warning"

        site.add_at_old_host("certificate")
        pack, *_ = wait_for(lambda: site.api("GET", "/ssl/certificate_packs?status=all"), "a pack")
        site.api("PATCH", f"/ssl/certificate_packs/{pack['id']}", {})
        wait_for(lambda: site.api("GET", "/move")["uncertified_count"] == 0, "the certificate")
        assert set(outcomes().values()) == {"passed"}

        site.switch_name_servers()
        site.wait_for_visits(("ours", "edge"))
        site.wait_until_moved()
        site.wait_for_visits(("ours", "edge"))
    site.api("DELETE")
