"""A site moves here under steady HTTPS traffic, and no request fails."""

from pathlib import Path

import pytest

from tests.support.moving import live_site
from tests.support.waiting import wait_for


@pytest.fixture
def site(stack):
    with live_site(stack, Path(stack.info["ca"]).read_text()) as visited:
        yield visited


def switch_universal_ssl(site, is_on):
    site.api("PATCH", "/ssl/universal/settings", {"enabled": is_on})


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


def test_name_servers_that_switch_before_the_certificate_lose_no_visitor(site):
    site.add_zone()
    switch_universal_ssl(site, False)
    site.prove()
    site.switch_name_servers()
    site.wait_for_visits(("ours", "origin"))
    switch_universal_ssl(site, True)
    site.wait_for_visits(("ours", "edge"))
    site.wait_until_moved()
    site.wait_for_visits(("ours", "edge"))


def test_a_partial_zone_moves_by_its_cnames_and_can_be_paused(site):
    site.add_zone(type="partial")
    switch_universal_ssl(site, False)
    site.prove()
    site.add_at_old_host("traffic")
    site.wait_for_visits(("ours", "origin"))
    switch_universal_ssl(site, True)
    wait_for(lambda: not site.api("GET")["awaits_certificate"], "the move to end")
    site.wait_for_visits(("ours", "edge"))
    site.api("PATCH", body={"paused": True})
    site.wait_for_visits(("ours", "origin"))
